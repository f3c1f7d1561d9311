"""Works out a model's coordinate space from where it says known targets are."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from .families.family import Coordinates, Picture
from .images import CELL, Size

CLOSE_ENOUGH = 20
"""Pixels of the page. Half of a typical button's height."""
Pair = tuple[float, float]


@dataclass(frozen=True)
class Sample:
    truth: Pair
    """Fractions of the screenshot."""
    said: Pair | None


@dataclass(frozen=True)
class Space:
    coordinates: Coordinates
    error: float
    """In pixels of the page, at the worst target but one."""
    resized_to: Size | None = None
    """What the server shows the model, if not what was sent."""

    @property
    def longest_side(self) -> int | None:
        # One cell of slack, since the size is estimated.
        return (max(self.resized_to) - CELL // 2) // CELL * CELL if self.resized_to else None


def error_in(space: Coordinates, samples: Sequence[Sample], sent: Size, page: Size) -> float:
    return _error(samples, Picture(sent, space).extent, page, swapped=space.endswith("-yx"))


def best_space(samples: Sequence[Sample], sent: Size, page: Size) -> Space | None:
    """None if no space explains the answers."""
    plain = [Space(space, error_in(space, samples, sent, page)) for space in get_args(Coordinates)]
    if (best := min(plain, key=lambda space: space.error)).error <= CLOSE_ENOUGH:
        return best
    spaces: tuple[Coordinates, ...] = ("pixels", "pixels-yx")
    for space in spaces:
        swapped = space.endswith("-yx")
        answers = [(sample.truth, sample.said[::-1] if swapped else sample.said) for sample in samples if sample.said]
        if not answers:
            return None
        width, height = (
            round(statistics.median(said[axis] / truth[axis] for truth, said in answers)) for axis in (0, 1)
        )
        keeps_shape = width > 0 < height and abs(width / height / (sent[0] / sent[1]) - 1) < 0.12
        if keeps_shape and (error := _error(samples, (width, height), page, swapped=swapped)) <= CLOSE_ENOUGH:
            return Space(space, error, (width, height))
    return None


def _error(samples: Sequence[Sample], extent: Size, page: Size, *, swapped: bool) -> float:
    def miss(sample: Sample) -> float:
        if sample.said is None:
            return math.inf
        said = sample.said[::-1] if swapped else sample.said
        return math.hypot(*((said[axis] / extent[axis] - sample.truth[axis]) * page[axis] for axis in (0, 1)))

    return sorted(map(miss, samples))[-2]  # even a good model fumbles one
