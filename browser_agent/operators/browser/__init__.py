"""`BrowserOperator`: a browser's page as a screen with a mouse and a keyboard."""
