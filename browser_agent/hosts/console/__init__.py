"""`browser-agent ui`: give a task, watch the browser, take over and hand back."""
