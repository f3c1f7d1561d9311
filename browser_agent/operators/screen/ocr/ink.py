"""The ink of one line of text, apart from the borders, carets and underlines around it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from browser_agent.operators.screen.pixels import Box

from .model import Picture

Run = tuple[int, int]
Flags = NDArray[np.bool_]
_EDGE, _PALE = 24, 100
_CLEAR = 3
"""The pixels between a border and the words beside it."""


@dataclass(frozen=True)
class Ink:
    """Cut to its rows, with one to spare on each side."""

    picture: Picture
    rows: Run
    paper: NDArray[np.float64]

    @classmethod
    def of(cls, patch: Picture, columns: Run) -> Ink | None:
        part = patch[:, max(0, columns[0] - 1) : columns[1] + 1]
        if not (rows := band(edges(part, axis=1))) or rows[1] - rows[0] < 4:
            return None
        picture = part[max(0, rows[0] - 1) : rows[1] + 1]
        return cls(picture, rows, np.median([*picture[0], *picture[-1], *picture[:, 0], *picture[:, -1]], axis=0))

    @property
    def height(self) -> int:
        return self.rows[1] - self.rows[0]

    @property
    def strength(self) -> NDArray[np.float64]:
        strength: NDArray[np.float64] = np.abs(self.picture - self.paper).max(axis=2)
        return strength

    @property
    def tint(self) -> float:
        strength = self.strength
        return float(np.ptp(self.picture[strength >= strength.max() / 2].mean(axis=0)))

    @property
    def is_red(self) -> bool:
        """In its ink or its paper."""
        strength = self.strength
        ink = self.picture[strength >= 0.6 * strength.max()].mean(axis=0)
        return any(
            red > 1.6 * max(blue, green) + 30 and abs(green - blue) < 70 for blue, green, red in (ink, self.paper)
        )

    def for_the_model(self) -> Picture:
        """With an even margin, so that a label reads the same wherever it stands."""
        margin, (rows, columns, _) = max(2, round(self.height / 4)), self.picture.shape
        padded = np.full((rows + 2 * margin, columns + 4 * margin, 3), self.paper, np.uint8)
        padded[margin:-margin, 2 * margin : -2 * margin] = self._without_access_key()
        return padded

    def _without_access_key(self) -> Picture:
        """Its underline turns an F into an E. An underscore has no letter over it."""
        inked, picture = self.strength > self.strength.max() / 4, self.picture.copy()
        last = int(np.flatnonzero(inked.any(axis=1))[-1])
        if len(runs(inked[last])) == 1 and len(runs(inked[last - 1])) > 2:  # it touches the feet of its letter
            inked[last - 1] = False
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(inked.astype(np.uint8))[2][1:].tolist():
            above = inked[:top, left : left + width]
            is_a_low_dash = height <= max(1, self.height / 8) and width >= 3 and top > 0.7 * self.height
            if is_a_low_dash and above.any(axis=1).sum() > self.height / 3 and above.any(axis=0).mean() > 0.3:
                picture[top : top + height, max(0, left - 1) : left + width + 1] = self.paper
        return picture


def stacked_lines(patch: Picture) -> list[Run]:
    """The model takes short lines that stand close above each other, such as a column of numbers, for one."""
    steps = edges(patch, axis=1)
    inked = runs(steps[:, steps.mean(axis=0) <= 0.85].sum(axis=1) > 0)
    whole = [(top, bottom) for top, bottom in inked if bottom - top >= 7]
    return (
        [(max(0, top - 2), min(len(patch), bottom + 2)) for top, bottom in whole]
        if len(whole) > 1
        else [(0, len(patch))]
    )


def compartments(patch: Picture) -> Iterator[tuple[int, Picture]]:
    """The parts between borders and changes of background, each with its first column. A caret is wiped out."""
    for start, part in _parted(patch):  # and once more, since each part has letters of its own height
        yield from ((start + more, piece) for more, piece in _parted(part))


def _parted(patch: Picture) -> Iterator[tuple[int, Picture]]:
    steps = edges(patch, axis=1)
    bars, rows = _bars(steps)
    patch, start = patch.copy(), 0
    for left, right in joined([(x, x + 1) for x in bars], _CLEAR):
        sides = patch[:, max(0, left - _CLEAR) : left + 1], patch[:, right : right + _CLEAR + 1]
        before, after = (np.median(side.reshape(-1, 3), axis=0) for side in sides)
        stands_clear = not any(edges(side[rows[0] : rows[1]], axis=1).any() for side in sides)
        ends = np.abs(patch[[0, -1], left + 1 : right] - before).max(axis=(1, 2), initial=0)
        is_a_rule = all(_EDGE < end < _PALE for end in ends)  # a caret is as strong as ink
        if stands_clear or is_a_rule or np.abs(before - after).max() > _EDGE:
            yield start, patch[:, start : left + 1]
            start = right
        else:
            patch[:, left + 1 : right] = before
    yield start, patch[:, start:]


def blobs(patch: Picture, rows: Run) -> list[Run]:
    """The stretches of columns that hold ink. A rule that runs along the line is none."""
    steps = edges(patch[max(0, rows[0] - 1) : rows[1] + 1], axis=0).astype(np.uint8)
    rules = cv2.morphologyEx(steps, cv2.MORPH_OPEN, np.ones((1, 2 * (rows[1] - rows[0]) + 1), np.uint8))
    return runs((steps > rules).sum(axis=0) > 0)


def _bars(steps: Flags) -> tuple[list[int], Run]:
    """The columns with an upright edge that is taller than all the letters, and the rows of those."""
    long = max(10, len(steps) / 3)
    longest = {
        int(x): max(runs(steps[:, x]), key=lambda run: run[1] - run[0])
        for x in np.flatnonzero(steps.sum(axis=0) >= long)
    }
    tall = {x: run for x, run in longest.items() if run[1] - run[0] >= long}
    for x, (top, bottom) in list(tall.items()):  # a letter that touches a caret breaks its other edge
        others = range(max(0, x - 2), min(steps.shape[1], x + 3))
        tall |= {other: (top, bottom) for other in others if steps[top, other] and steps[bottom - 1, other]}
    if not (rows := band(np.delete(steps, list(tall), axis=1))):
        return [], (0, 0)
    sticks_out = {x for x, (top, bottom) in tall.items() if top < rows[0] and bottom > rows[1]}
    crosses = {x for x, (top, bottom) in tall.items() if bottom == len(steps) and bottom - top > rows[1] - rows[0]}
    return sorted(sticks_out | crosses), rows


def edges(patch: Picture, axis: int) -> Flags:
    steps: Flags = np.abs(np.diff(patch.astype(np.int16), axis=axis)).max(axis=2, initial=0) > _EDGE
    return steps


def band(steps: Flags) -> Run | None:
    """The rows of the line itself, with its accents, and without the borders that cross it."""
    counts = steps[:, steps.mean(axis=0) <= 0.85].sum(axis=1)
    return max(joined(runs(counts > 0), 3), key=lambda rows: int(counts[rows[0] : rows[1]].sum()), default=None)


def patches(flags: Flags, gaps: tuple[int, int] = (1, 1)) -> list[Box]:
    """The boxes of what hangs together, over so many rows and columns."""
    closed = cv2.morphologyEx(flags.astype(np.uint8), cv2.MORPH_CLOSE, np.ones(gaps, np.uint8))
    sizes = cv2.connectedComponentsWithStats(closed)[2][1:].tolist()
    return [(left, top, left + width, top + height) for left, top, width, height, _ in sizes]


def runs(flags: Flags) -> list[Run]:
    turns = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(turns[::2], turns[1::2], strict=True))


def joined(parts: list[Run], gap: float) -> list[Run]:
    whole: list[Run] = []
    for start, end in parts:
        whole.append((whole.pop()[0] if whole and start - whole[-1][1] < gap else start, end))
    return whole
