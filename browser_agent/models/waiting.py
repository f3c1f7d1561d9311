"""Waiting for a page's text."""

import time

from ..core.protocols import PageReader
from ..core.text import mentions

SECONDS = 5.0


async def await_text(reader: PageReader, text: str, *, present: bool, seconds: float | None = None) -> bool:
    """Whether the page came to show `text`, or no longer to show it, in time. What we typed is no evidence."""
    deadline = time.monotonic() + (SECONDS if seconds is None else seconds)
    while mentions(await reader.text(entries=False), text) != present:
        if time.monotonic() >= deadline:
            return False
        await reader.wait_for_change(0.25)
    return True
