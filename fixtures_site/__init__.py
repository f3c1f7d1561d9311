"""An offline shop and back office to run browser automation against, with server state that tests can read."""

from .server import FixtureSite

__all__ = ["FixtureSite"]
