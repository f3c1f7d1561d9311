"""What decides: vision models behind an endpoint, the built-in step model, and a scripted one."""
