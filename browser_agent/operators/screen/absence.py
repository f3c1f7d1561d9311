"""That OCR did not read some words does not prove that they are not there."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Sequence

from browser_agent.core.seeing import shows
from browser_agent.core.text import fold, quote

from .likeness import can_be_read, may_be_misread, shows_most_of, skeleton
from .pixels import share_a_line, size_of
from .reading import ENTERED, Reading

_BLINK_SECONDS = 0.9
_NARROWEST_LETTER, _WIDEST_SPACE = 0.25, 4
"""In heights of the line."""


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
        *(row for row in _rows(reading) if not (was_read or reading.shows(text)) and _shows_in_pieces(row, text)),
        *(line for line in (*paragraphs, *in_boxes) if shows(line, text) and not reading.shows(text)),
    ]
    if alike:
        return f"{quote(alike[0])} cannot be told from {quote(text)} with certainty"
    if was_read:
        return ""
    if len(skeleton(text)) < 1 + text.isascii() or not can_be_read(text):
        return f"OCR cannot be relied on to read {quote(text)}"
    for line in reading.unread:
        width, height = size_of(box := reading.box_of(line))
        if not line.name and width >= _NARROWEST_LETTER * height * len(text):
            return f"the writing at {box[0]}, {box[1]} cannot be read, and may be {quote(text)}"
    return ""


def _rows(reading: Reading) -> list[str]:
    """With the pieces of a line put together, which wide spaces may have parted."""
    rows: list[str] = []
    last = (0, 0, 0, 0)
    for element in (each for each in reading.elements if not each.editable):
        box = reading.box_of(element)
        goes_on = share_a_line(last, box) and box[0] - last[2] < _WIDEST_SPACE * size_of(box)[1]
        rows.append(f"{rows.pop()} {element.name}" if goes_on else element.name)
        last = box
    return rows


def _shows_in_pieces(row: str, text: str) -> bool:
    """OCR may miss a digit or a letter that stands by itself."""
    words = [word for word in text.split() if len(word) > 1]
    has_only_those = len(words) > 1 and fold(row) == fold(" ".join(words))
    return has_only_those or shows(row, text)
