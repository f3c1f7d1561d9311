"""The API for asyncio programs."""

from . import public
from .agent import GUIAgent
from .batch.running import run_batch
from .operators.browser.operator import BrowserOperator
from .operators.screen.operator import AndroidOperator, DesktopOperator, VNCOperator
from .public import *  # noqa: F403
from .web_search.search import search

__all__ = ["AndroidOperator", "BrowserOperator", "DesktopOperator", "GUIAgent", "VNCOperator", "run_batch", "search"]
__all__ += public.__all__
