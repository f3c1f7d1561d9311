"""Keeps the labels of a screen up to date, reading again only what has changed."""

from __future__ import annotations

import threading
from collections.abc import Sequence

import numpy as np
from PIL import Image

from browser_agent.operators.screen import pixels
from browser_agent.operators.screen.pixels import CORNER, Box, grown, holds, middle, overlap, size_of, union

from .crowded import with_crowded_lines
from .fields import Field, Surfaces, find_fields
from .ink import edges
from .labels import Label, labels_in
from .model import Picture, find_lines
from .strays import with_strays

_REACH = 32
"""How far along its line a change may join or part labels."""
_CONTEXT = 16


class Scanner:
    def __init__(self) -> None:
        self._image: Image.Image | None = None
        self._labels: list[Label] = []
        self._turn = threading.Lock()

    def scan(self, image: Image.Image) -> tuple[list[Label], list[Field]]:
        with self._turn:
            picture = np.ascontiguousarray(np.asarray(image)[:, :, ::-1])
            labels = self._labels if self._image and self._image.size == image.size else []
            for region in self._regions(image):
                labels = [each for each in labels if not holds(region, middle(each.box))] + _read(picture, region)
                labels = with_crowded_lines(picture, region, with_strays(picture, region, labels))
            surfaces = Surfaces(picture)
            for box, _ in surfaces.wells:
                labels = _parted_at(picture, box, surfaces.reach(box), labels)
            for field in find_fields(surfaces, labels):
                labels = _with_field_read(picture, field, labels)
            self._image, self._labels = image, in_reading_order(labels)
            return self._labels, find_fields(surfaces, self._labels)

    def _regions(self, image: Image.Image) -> list[Box]:
        """Each holds whole the labels that it touches."""
        if self._image is None:
            return [(0, 0, *image.size)]
        change = pixels.change_between(self._image, image)
        waiting = [grown(box, _REACH, 0, image.size) for box in map(pixels.box_of, pixels.clusters(change.tiles))]
        waiting += [grown(box, _REACH, 0, image.size) for box in change.carets]
        regions: list[Box] = []
        while waiting:
            region = waiting.pop()
            touched = [each for each in regions if overlap(each, region)]
            whole = union([region, *touched, *(each.box for each in self._labels if overlap(each.box, region))])
            regions = [each for each in regions if each not in touched]
            (regions if whole == region else waiting).append(whole)
        return regions


def _read(picture: Picture, region: Box) -> list[Label]:
    size = picture.shape[1], picture.shape[0]
    left, top, right, bottom = grown(region, _CONTEXT, _CONTEXT, size)
    lines = _rejoined([pixels.moved(line, (left, top)) for line in find_lines(picture[top:bottom, left:right])])
    labels = [
        label for line in lines if min(size_of(line)) > 4 for label in labels_in(picture, grown(line, 2, 0, size))
    ]
    whole = [label for label in labels if not any(_is_part_of(label, other) for other in labels)]
    return [label for label in dict.fromkeys(whole) if holds(region, middle(label.box))]


def _parted_at(picture: Picture, well: Box, border: int, labels: list[Label]) -> list[Label]:
    """The model may read a field's label and its text as one line."""
    left, top, _, bottom = well
    if edges(picture[top + CORNER : bottom - CORNER, left - CORNER : left], axis=0).any():  # letters, and no border
        return labels
    for label in labels:
        is_level = pixels.share_a_line(label.box, well) and bottom - top < 4 * size_of(label.box)[1]
        if is_level and label.box[0] + _CONTEXT < left < label.box[2] - 2:
            others = [each for each in labels if each != label and not holds(well, middle(each.box))]
            before = max(0, label.box[0] - 1), top, left - border + 1, bottom
            return [*others, *labels_in(picture, before), *labels_in(picture, well)]
    return labels


def _with_field_read(picture: Picture, field: Field, labels: list[Label]) -> list[Label]:
    """A field's box is a better line than the model's, which may take in the border, stop short or miss a letter."""
    line = field.contents[0].box if field.contents else field.name.box
    is_one_line = all(pixels.share_a_line(line, each.box) for each in field.contents)
    if field.is_empty or not (is_one_line and size_of(field.box)[1] < 4 * size_of(line)[1]):
        return labels
    contents = list(labels_in(picture, field.box))
    return [each for each in labels if not holds(field.box, middle(each.box))] + contents if contents else labels


def _is_part_of(label: Label, other: Label) -> bool:
    """The boxes of two lines may overlap, so that each has read some of the other."""
    return holds(other.box, middle(label.box)) and pixels.area(other.box) > pixels.area(label.box)


def _rejoined(lines: Sequence[Box]) -> list[Box]:
    """The model may part "Save As" at its space, and "Save" must not be found in it."""
    joined: list[Box] = []
    for line in sorted(lines):
        before = [
            each for each in joined if pixels.share_a_line(each, line) and line[0] - each[2] < size_of(line)[1] / 2
        ]
        joined = [*(each for each in joined if each not in before), union([line, *before])]
    return joined


def in_reading_order(labels: Sequence[Label]) -> list[Label]:
    lines: list[list[Label]] = []
    for label in sorted(labels, key=lambda each: middle(each.box)[1]):
        if lines and pixels.share_a_line(lines[-1][0].box, label.box):
            lines[-1].append(label)
        else:
            lines.append([label])
    return [label for line in lines for label in sorted(line, key=lambda each: each.box)]
