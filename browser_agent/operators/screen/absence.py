"""That OCR did not read some words does not prove that they are not there."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Sequence

from browser_agent.core.seeing import shows
from browser_agent.core.text import quote

from .likeness import can_be_read, may_be_misread, shows_most_of, skeleton
from .pixels import size_of
from .reading import ENTERED, Reading

_BLINK_SECONDS = 0.9
_NARROWEST_LETTER = 0.25
"""In heights of its line."""


async def doubt_about(
    texts: Sequence[str], first: Reading, read_anew: Callable[[], Awaitable[Reading]], read_before: Collection[str]
) -> str:
    """Why a text that `first` lacks may be there. A caret spoils the letters that it touches, so it must blink."""
    reading, deadline = first, time.monotonic() + _BLINK_SECONDS
    while reading.is_by_ocr:
        for text in texts:
            if reading.shows(text) and not first.shows(text):
                return f"{quote(text)} is there at times"
            if doubt := _doubt_in(reading, text, was_read=shows("\n".join(read_before), text)):
                return doubt
        if time.monotonic() > deadline:
            break
        await asyncio.sleep(_BLINK_SECONDS / 8)
        reading = await read_anew()
    return ""


def _doubt_in(reading: Reading, text: str, *, was_read: bool) -> str:
    """What was read before can be read, so that only a line very like it may be it."""
    paragraphs = ["\n".join(line.name for line in lines) for lines in reading.paragraphs]
    in_boxes = [each.name for each in reading.sure if ENTERED in each.looks]  # a cell may have passed for a field
    alike = [
        *(line for line in reading.doubtful_lines if shows(line, text) or shows_most_of(line, text)),
        *(line for line in (*reading.lines, *paragraphs) if may_be_misread(text, line, roughly=not was_read)),
        *(line for line in (*paragraphs, *in_boxes) if shows(line, text) and not reading.shows(text)),
    ]
    if alike:
        return f"{quote(alike[0])} cannot be told from {quote(text)} with certainty"
    if was_read:
        return ""
    if not (skeleton(text) and can_be_read(text)):
        return f"OCR cannot be relied on to read {quote(text)}"
    for line in reading.unread:
        width, height = size_of(box := reading.box_of(line))
        if not line.name and width >= _NARROWEST_LETTER * height * len(text):
            return f"the writing at {box[0]}, {box[1]} cannot be read, and may be {quote(text)}"
    return ""
