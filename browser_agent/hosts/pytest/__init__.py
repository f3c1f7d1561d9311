"""The `gui_agent` fixture."""
