"""How a call into the browser can fail, and helpers for calls that may."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable
from typing import TypeVar

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Request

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
    line, _, more = str(error).strip().partition("\n")
    if more.startswith("Message: "):  # as a stock Firefox says it
        return more.partition("\n")[0].removeprefix("Message: ").removeprefix("Error: ")
    method, colon, rest = line.partition(": ")
    return rest if colon and "." in method and " " not in method else line


def was_aborted(failure: str | None) -> bool:
    """Whether the browser itself gave a request up, as for a download. In Chromium's, Firefox's and WebKit's words."""
    return bool(
        re.search("ERR_ABORTED|NS_BINDING_ABORTED|NS_ERROR_ABORT|cancell?ed|Frame load interrupted", failure or "")
    )


def frame_of(request: Request) -> Frame | None:
    """None for the first request of a tab that is still opening."""
    try:
        return request.frame
    except PlaywrightError:
        return None


async def attempt(awaitable: Awaitable[T], seconds: float = 3) -> T | None:
    """For calls whose failure changes nothing, such as those of clean-up."""
    with contextlib.suppress(*TROUBLE, TimeoutError):
        async with asyncio.timeout(seconds):
            return await awaitable
    return None
