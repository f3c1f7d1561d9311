"""Stand-ins for the browser's own pop-ups and shortcuts, which Playwright's input cannot reach."""
