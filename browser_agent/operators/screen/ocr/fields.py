"""Finds text fields by their look: a flat box beside or below a label, or with a faint hint in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from browser_agent.operators.screen.pixels import Box, Pixel, area, holds, ink_in, is_a_caret, middle, size_of, union

from .labels import Label
from .model import Picture

_BORDER = 10
_HINT = 150
_CARET = 2
"""At the very start of a field, it looks like more of the border."""


@dataclass(frozen=True)
class Field:
    name: Label
    box: Box
    contents: tuple[Label, ...]
    is_empty: bool


def find_fields(surfaces: Surfaces, labels: Sequence[Label]) -> list[Field]:
    labels = [label for label in labels if label.text]
    fields = []
    for box, flat_pixels in surfaces.wells:
        height = size_of(box)[1]
        inside = tuple(label for label in labels if holds(box, middle(label.box)))
        is_a_line = all(label.box[1] < middle(box)[1] + 2 < label.box[3] + 4 for label in inside) and height < 100
        is_a_button = inside and abs(middle(inside[0].box)[0] - middle(box)[0]) < 12 < inside[0].box[0] - box[0]
        if is_a_button:
            continue
        hint = inside[0] if is_a_line and inside and _is_a_hint(inside[0], box, surfaces) else None
        is_flat = area(box) - flat_pixels < 5 * min(height, 40)  # but for a caret and round corners
        outside = [label for label in labels if label.is_sure and label not in inside]
        beside = _beside(box, outside, surfaces) if is_a_line else None
        for name in filter(None, [beside or _above(box, outside, surfaces, is_a_line), hint]):
            is_empty = bool(hint) or (is_flat and surfaces.holds_no_letter(box, size_of(name.box)[1]))
            fields.append(Field(name, box, () if hint else inside, is_empty))
    return fields


def _is_a_hint(label: Label, box: Box, surfaces: Surfaces) -> bool:
    """Selected text may be faint too, but lies on a colour of its own."""
    is_at_the_start = label.box[0] - box[0] < 2 * size_of(box)[1]
    row = middle(box)[1]
    return (
        label.contrast < _HINT
        and is_at_the_start
        and surfaces.are_one((label.box[2] + 2, row), (middle(box)[0], box[1] + 1))
    )


def _beside(box: Box, labels: Sequence[Label], surfaces: Surfaces) -> Label | None:
    level = [each for each in labels if box[1] < middle(each.box)[1] < box[3] and each.box[2] <= box[0]]
    label = max(level, key=lambda each: each.box[2], default=None)
    if label and box[0] - label.box[2] < 8 * size_of(box)[1]:
        row, outside = middle(box)[1], box[0] - surfaces.reach(box)
        if any(surfaces.are_one((label.box[2] + 2, row), (column, row)) for column in (outside, outside - _CARET)):
            return label
    return None


def _above(box: Box, labels: Sequence[Label], surfaces: Surfaces, is_a_line: bool) -> Label | None:
    for label in labels:
        height = size_of(label.box)[1]
        is_near = abs(label.box[0] - box[0]) <= height and 0 < box[1] - label.box[3] < 2 * height
        is_a_caption = label.text.endswith((":", "："))
        if is_near and is_a_caption and box[1] - label.box[3] <= _outside(box) + 1:  # too close for an edge between
            return label
        if is_near and (is_a_line or is_a_caption):
            column = middle(label.box)[0]
            over_the_box = column, box[1] - surfaces.reach(box) + 1
            return label if surfaces.are_one((column, label.box[1] - 3), over_the_box) else None
    return None


def _are_cells(one: Box, other: Box) -> bool:
    """In a table, one rule parts them. Fields have a border each."""
    is_one_column = abs(one[0] - other[0]) <= 1 and abs(one[2] - other[2]) <= 1
    return is_one_column and 0 <= max(other[1] - one[3], one[1] - other[3]) <= 2


def _outside(box: Box) -> int:
    """How far a border and a focus ring reach, which grows with the screen's scale."""
    return 5 if size_of(box)[1] < 40 else 8


class Surfaces:
    """The areas of a picture that no edge crosses."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        flat = cv2.morphologyEx(self._grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) <= _BORDER
        _, self._numbers, self._sizes, _ = cv2.connectedComponentsWithStats(flat.astype(np.uint8), connectivity=4)
        self.wells = [(box, pixels) for box, pixels in self._boxes() if self._is_a_well(box)]
        """The boxes that look like fields, each with the number of its flat pixels."""

    def holds_no_letter(self, box: Box, letter_height: int) -> bool:
        """A caret is taller than a letter."""
        ink = ink_in(Image.fromarray(self._grey[box[1] : box[3], box[0] : box[2]]))
        return ink is None or (is_a_caret(ink) and size_of(ink)[1] > letter_height)

    def _boxes(self) -> list[tuple[Box, int]]:
        rows, columns = self._grey.shape
        parts: list[tuple[Box, int]] = []
        for left, top, width, height, pixels in sorted(self._sizes[1:][self._sizes[1:, 3] >= 14].tolist()):
            box = left, top, left + width, top + height
            if before := next((part for part in parts if self._caret_parts(part[0], box)), None):
                parts.remove(before)
                box, pixels = union([before[0], box]), pixels + before[1]
            parts.append((box, pixels))
        return [
            (box, pixels)
            for box, pixels in parts
            if size_of(box)[0] >= max(36, 1.4 * size_of(box)[1]) and pixels > 0.4 * area(box)
            if min(box[:2]) > _outside(box) and box[2] < columns and box[3] < rows
            if not any(_are_cells(box, other) for other, _ in parts)
        ]

    def _caret_parts(self, one: Box, other: Box) -> bool:
        """In some toolkits it is as tall as its field. Unlike a table's rule, it is as strong as ink."""
        if not (one[1::2] == other[1::2] and 0 < other[0] - one[2] <= 4):
            return False
        return bool(np.ptp(self._grey[one[1], one[2] - 1 : other[0] + 1]) > 200)

    def _is_a_well(self, box: Box) -> bool:
        """A field is of one colour, and white or unlike what is around it. A drop-down is shaded, or like a button."""
        upper, lower = (float(np.median(self._grey[row, box[0] : box[2]])) for row in (box[1] + 2, box[3] - 2))
        outside = float(np.median(self._grey[box[1] - _outside(box), box[0] : box[2]]))
        blue, green, red = colour = np.median(self._picture[box[1] + 2, box[0] : box[2]], axis=0)
        is_marked_wrong = red > green >= 120 and abs(green - blue) < 20
        is_a_highlight = np.ptp(colour) > 80 and not is_marked_wrong
        is_long_and_light = upper >= 245 and size_of(box)[0] >= 6 * size_of(box)[1]
        stands_out = upper >= 253 or abs(upper - outside) >= 5 or is_long_and_light
        return not is_a_highlight and abs(upper - lower) <= 2 and stands_out

    def reach(self, box: Box) -> int:
        """Of its border, with the black ring that Motif draws around the focus."""
        ring, paper = self._grey[[box[1] - _outside(box) + 1, box[1] + 2], box[2] - 3]
        is_ringed = ring < 30 and paper > 130
        return _outside(box) + 3 * int(is_ringed)

    def are_one(self, one: Pixel, other: Pixel) -> bool:
        rows, columns = self._grey.shape
        first, second = (self._numbers[min(rows - 1, max(0, y)), min(columns - 1, max(0, x))] for x, y in (one, other))
        return bool(first and first == second)
