"""The `browser-agent` command. `commands` declares each one, and a file of its name carries it out."""

from .commands import app, main

__all__ = ["app", "main"]
