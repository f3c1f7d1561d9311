"""Web search, through several engines."""
