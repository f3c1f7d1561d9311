"""Follows a screen's pixels: when they have come to rest, and which of them move by themselves."""

from __future__ import annotations

import time
from dataclasses import dataclass

from PIL import Image

from .devices.device import Device
from .pixels import Box, Tile, around, change_between, tiles_of

LONGEST_SETTLE = 2.0
QUIET_SECONDS = 0.05
_POLL_SECONDS = 0.01
_LATEST_REACTION = 1.5
_LONGEST_TRANSITION = 0.8
_CLOCK_TILES = 12
_RESTLESS_SECONDS = 2.5
_ANOTHER_THING = 48
"""A difference in colour beyond that of a hover effect."""


@dataclass(frozen=True)
class Frame:
    image: Image.Image
    restless: frozenset[Tile]
    """Where a clock, a spinner or a video was known to be when it was taken."""

    def looks_like(self, other: Frame) -> bool:
        return change_between(self.image, other.image).tiles <= self.restless | other.restless

    def shows_the_same_at(self, box: Box, later: Frame) -> bool:
        return not (change_between(self.image, later.image, _ANOTHER_THING).tiles - self.restless) & tiles_of(box)


class Watch:
    """Its methods block, and run in the device's thread."""

    def __init__(self) -> None:
        self.last: Frame | None = None
        self.changes = 0
        """Counts the looks that found something new."""
        self.awaits_a_window = False
        """Whether the last input was of a kind that may open one."""
        self.looked_at = self.changed_at = self._sent_at = -1e9
        self._moved_at: dict[Tile, float] = {}
        self._unprompted: dict[Tile, tuple[float, int]] = {}
        """For each tile that has changed since the last input was answered: when it first did, and how often."""
        self._restless: set[Tile] = set()

    def look(self, device: Device, *, is_reaction: bool = False) -> Frame:
        device.guard()
        image, now = device.capture(), time.monotonic()
        self.looked_at = now
        tiles = change_between(self.last.image, image).tiles if self.last else set()
        self._moved_at |= dict.fromkeys(tiles, now)
        if not is_reaction:
            self._learn(tiles, now)
        self._restless = {tile for tile in self._restless if now - self._moved_at[tile] < _RESTLESS_SECONDS}
        self.last = Frame(image, frozenset(around(self._restless)))
        if not tiles <= self.last.restless:
            self.changes, self.changed_at = self.changes + 1, now
        return self.last

    def note_input(self) -> None:
        self._sent_at = time.monotonic()
        self._unprompted.clear()

    def await_answer(self, device: Device, *, reaction: float, quiet: float) -> Frame:
        """To an input that has just been sent."""
        self.note_input()
        return self.settle(device, reaction=reaction, quiet=quiet)

    def settle(self, device: Device, *, reaction: float, quiet: float) -> Frame:
        """Until nothing has changed for `quiet` seconds, or for `reaction` seconds if nothing has yet."""
        started = time.monotonic()
        while True:
            asked = time.monotonic()
            frame = self.look(device, is_reaction=True)
            if asked >= (self.changed_at + quiet if self.changed_at >= started else started + reaction):
                return frame
            if asked - started >= LONGEST_SETTLE:  # what still moves will not stop
                self._restless |= {tile for tile, at in self._moved_at.items() if asked - at < LONGEST_SETTLE / 4}
                return frame
            time.sleep(_POLL_SECONDS)

    def _learn(self, tiles: set[Tile], now: float) -> None:
        """A late answer to an input comes once. What keeps changing, or ticks long after one, is restless."""
        is_a_tick = len(tiles) <= _CLOCK_TILES and now - self._sent_at > _LATEST_REACTION
        for tile in tiles:
            since, times = self._unprompted.get(tile, (now, 0))
            self._unprompted[tile] = since, times + 1
            if is_a_tick or (times >= 2 and now - since > _LONGEST_TRANSITION):
                self._restless.add(tile)
