"""Finds the lines, or the ends of lines, that the model misses where they stand close to each other or to a border."""

from __future__ import annotations

import re

import cv2
import numpy as np

from browser_agent.operators.screen.pixels import Box, common, grown, holds, middle, size_of, union

from .labels import Label, labels_in, unsure_label
from .model import Picture
from .strays import TALLEST, are_letters, edges_in, lines_of, small_parts

_HEIGHTS = range(5, 16)


def with_crowded_lines(picture: Picture, region: Box, labels: list[Label]) -> list[Label]:
    size = picture.shape[1], picture.shape[0]
    for box in _lines(picture, grown(region, TALLEST, TALLEST, size)):
        known = [each for each in labels if _is_on(box, each.box)]
        if not holds(region, middle(box)) or (known and _is_spanned(box, union(each.box for each in known))):
            continue
        found = _words(picture, grown(box, 2, 1, size))
        if all(any(_completes(new, old) for new in found) for old in known):
            labels = [each for each in labels if each not in known] + found
    return labels


def _lines(picture: Picture, region: Box) -> list[Box]:
    """Rules are taken out first, since the letters that touch one would be dropped with it."""
    edges = edges_in(picture, region).astype(np.uint8)
    rules = cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones((TALLEST + 1, 1), np.uint8))
    return [box for box in lines_of(small_parts(edges > rules), region, rows=1) if size_of(box)[1] in _HEIGHTS]


def _is_on(line: Box, label: Box) -> bool:
    """With more than its descenders."""
    width, height = size_of(common(line, label))
    return width > 0 and height > size_of(line)[1] / 2


def _is_spanned(line: Box, read: Box) -> bool:
    return max(read[0] - line[0], line[2] - read[2]) < size_of(line)[1] / 2


def _words(picture: Picture, line: Box) -> list[Label]:
    patch, (width, height) = picture[line[1] : line[3], line[0] : line[2]], size_of(line)
    strength = np.abs(patch - np.median(patch.reshape(-1, 3), axis=0)).max(axis=2)
    found = list(labels_in(picture, line))
    if width >= 2 * height and are_letters(strength > strength.max() / 3):
        return found or [unsure_label(picture, line)]
    return [each for each in found if re.search("[A-Za-z0-9]{2}", each.text)]  # one letter is mostly an icon


def _completes(new: Label, old: Label) -> bool:
    """By more than a letter, which may be an icon or the cross of a tab."""
    known = old.text.strip(" ([|")  # half a letter is read as a bracket
    return new.is_sure and known in new.text and bool(re.search(r"\d|\w\w", new.text.replace(known, " ", 1)))
