"""Watches the screen at the end of a run that has no check to end on."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from browser_agent.core import control

from .effects import Baseline
from .pixels import Box, Tile, change_between, holds, middle, size_of
from .reading import Reading
from .state import ScreenState

LATE_SECONDS = 2.0
"""After the last input, or after a spinner has stopped, for a program to bring up its complaint."""
BUSY_SECONDS = 10.0
_LOOK_SECONDS = 0.1
_BLINK_SECONDS = 1.2
_CARETS_HIGH = 3
"""A field that is lower than this holds one line."""
_LOOKS, _BUSY_LOOKS = 6, 3
"""A spinner or a progress bar changes at most looks. A clock or a terminal's cursor changes at one or two."""


@dataclass(frozen=True)
class LastAction:
    baseline: Baseline
    sent_at: float
    refusal: str
    is_an_idle_enter: bool
    """Whether it pressed Enter, and nothing changed at once."""


async def is_still_working(state: ScreenState, last: LastAction) -> bool:
    """Returns False once the program has had its time and the screen is at rest."""
    changes: deque[set[Tile]] = deque(maxlen=_LOOKS)
    frame, busy_at = await state.look(), last.sent_at
    while (now := time.monotonic()) - last.sent_at < BUSY_SECONDS or len(changes) < _LOOKS:
        if _is_busy(changes):
            busy_at = now
        elif now - busy_at >= LATE_SECONDS and len(changes) == _LOOKS and not changes[-1]:
            return False
        await control.sleep(_LOOK_SECONDS)
        frame, earlier = await state.look(), frame
        changes.append(change_between(earlier.image, frame.image).tiles)
    return _is_busy(tiles - last.baseline.frame.restless for tiles in changes)  # a video was playing before


def _is_busy(changes: Iterable[set[Tile]]) -> bool:
    return sum(map(bool, changes)) >= _BUSY_LOOKS


async def has_ignored_enter(state: ScreenState, last: LastAction) -> bool:
    """As a dialog with no default button does. In a document, a caret on a new line may be all that Enter brings."""
    before, deadline = last.baseline, time.monotonic() + _BLINK_SECONDS
    if not (last.is_an_idle_enter and before.reading):
        return False
    is_as_before = False
    while time.monotonic() < deadline:
        if before.frame.looks_like(now := await state.look()):  # a flicker is no effect
            carets = change_between(before.frame.image, now.image).carets
            if not all(_is_in_a_line_field(caret, before.reading) for caret in carets):
                return False
            is_as_before = True
        await control.sleep(_LOOK_SECONDS)
    return is_as_before


def _is_in_a_line_field(caret: Box, reading: Reading) -> bool:
    fields = (reading.box_of(each) for each in reading.elements if each.editable)
    return any(holds(box, middle(caret)) and size_of(box)[1] < _CARETS_HIGH * size_of(caret)[1] for box in fields)
