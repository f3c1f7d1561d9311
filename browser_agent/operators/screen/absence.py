"""That OCR did not read some words does not prove that they are not there."""

from __future__ import annotations

from collections.abc import Iterable

from browser_agent.core.seeing import shows
from browser_agent.core.text import quote

from .likeness import can_be_read, may_be_misread, shows_most_of, skeleton
from .pixels import size_of
from .reading import ENTERED, Reading

_NARROWEST_LETTER = 0.25
"""In heights of its line."""


def doubt_about(text: str, reading: Reading, read_before: Iterable[str]) -> str:
    """Why `text` may be on the screen although it was not read there, if it may."""
    # What was read before can be read, so that only a line very like it may be it.
    was_read = shows("\n".join(read_before), text)
    paragraphs = ["\n".join(line.name for line in lines) for lines in reading.paragraphs]
    alike = [line for line in reading.doubtful_lines if shows(line, text) or shows_most_of(line, text)]
    alike += [line for line in (*reading.lines, *paragraphs) if may_be_misread(text, line, roughly=not was_read)]
    alike += [each for each in paragraphs if shows(each, text) and not any(shows(line, text) for line in reading.lines)]
    alike += [
        each.name for each in reading.sure if ENTERED in each.looks and shows(each.name, text)
    ]  # it may be a cell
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
