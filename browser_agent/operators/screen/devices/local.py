"""What the back ends for this computer share: a monitor among several, and a mouse that a person has too."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence

from browser_agent.core.errors import SettingsError
from browser_agent.core.text import counted
from browser_agent.operators.screen.pixels import Box, Pixel

from .computer import Computer

_TREMOR = 3


def chosen(monitors: Sequence[Box], number: int) -> Box:
    if not 1 <= number <= len(monitors):
        raise SettingsError(f"There is no monitor {number}. This desktop has {counted(len(monitors), 'monitor')}.")
    return monitors[number - 1]


class Local(Computer):
    area: Box
    """The monitor, in the units of the pointer."""
    size: Pixel
    """Of its picture, which on a Retina display is larger."""
    _left_at: Pixel | None = None

    @abstractmethod
    def pointer(self) -> Pixel: ...

    @abstractmethod
    def put_pointer(self, at: Pixel) -> None: ...

    def move(self, to: Pixel) -> None:
        self.guard()
        left, top, right, bottom = self.area
        self._left_at = left + to[0] * (right - left) // self.size[0], top + to[1] * (bottom - top) // self.size[1]
        self.put_pointer(self._left_at)

    def person_moved(self) -> bool:
        now = self.pointer()
        moved = self._left_at is not None and math.dist(now, self._left_at) > _TREMOR
        if moved or self._left_at is None:
            self._left_at = now
        return moved
