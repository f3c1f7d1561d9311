"""Watches the screen at the end of a run that has no check to end on."""

from __future__ import annotations

import time
from collections import deque
from dataclasses import dataclass

from browser_agent.core import control

from .effects import Baseline
from .pixels import change_between
from .state import ScreenState

LATE_SECONDS = 2.0
"""After the last input, for a program to bring up its complaint."""
BUSY_SECONDS = 10.0
_LOOK_SECONDS = 0.1
_LOOKS, _BUSY_LOOKS = 6, 3
"""A spinner or a progress bar changes at most looks. A clock or a terminal's cursor changes at one or two."""


@dataclass(frozen=True)
class LastAction:
    baseline: Baseline
    sent_at: float
    refusal: str


async def is_still_working(state: ScreenState, last: LastAction) -> bool:
    """Returns False once the program has had its time and the screen is at rest."""
    moved: deque[bool] = deque(maxlen=_LOOKS)
    frame = await state.look()
    while (waited := time.monotonic() - last.sent_at) < BUSY_SECONDS or len(moved) < _LOOKS:
        if waited >= LATE_SECONDS and len(moved) == _LOOKS and sum(moved) < _BUSY_LOOKS and not moved[-1]:
            return False
        await control.sleep(_LOOK_SECONDS)
        frame, earlier = await state.look(), frame
        moved.append(bool(change_between(earlier.image, frame.image).tiles - last.baseline.frame.restless))
    return sum(moved) >= _BUSY_LOOKS
