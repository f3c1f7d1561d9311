"""The API for asyncio programs."""

from . import public
from .agent import GUIAgent
from .browser.operator import BrowserOperator
from .public import *  # noqa: F403

__all__ = ["BrowserOperator", "GUIAgent"]
__all__ += public.__all__
