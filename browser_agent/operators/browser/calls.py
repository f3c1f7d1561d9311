"""How a call into the browser can fail, and helpers for calls that may."""

import asyncio
import contextlib
from collections.abc import Awaitable
from typing import TypeVar

from playwright.async_api import Error as PlaywrightError

T = TypeVar("T")
CALL_SECONDS = 8.0
SILENCE_SECONDS = 20.0
"""How long a page may be too busy to answer before its script counts as endless."""


class Interrupted(Exception):
    """A call was given up because a dialog opened, or the document or the tab went away."""


class Unresponsive(Exception):
    """A call passed its deadline."""


TROUBLE = (Interrupted, Unresponsive, PlaywrightError)


def brief(error: BaseException) -> str:
    """Playwright's message without its call log and the name of the method."""
    line = str(error).strip().partition("\n")[0]
    method, colon, rest = line.partition(": ")
    return rest if colon and "." in method and " " not in method else line


async def attempt(awaitable: Awaitable[T], seconds: float = 3) -> T | None:
    """For calls whose failure changes nothing, such as those of clean-up."""
    with contextlib.suppress(*TROUBLE, TimeoutError):
        return await asyncio.wait_for(awaitable, seconds)
    return None
