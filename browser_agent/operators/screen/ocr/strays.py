"""Finds the writing that the model passes over or mistakes: a lone sign or digit, a faint line, or a tiny one."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from browser_agent.operators.screen.pixels import Box, grown, holds, middle, moved, overlap, size_of

from .ink import Flags, patches, runs
from .labels import Label, labels_in, unsure_label
from .model import Picture
from .signs import Strength, sign_of

_FAINTEST = 8
TALLEST = 48
_WORD_GAP = 9
_WIDEST_SIGN = 24
_FEWEST_LETTERS = 3
_HEIGHTS_OF_LETTERS = range(6, 16)


def with_strays(picture: Picture, region: Box, labels: list[Label]) -> list[Label]:
    size = picture.shape[1], picture.shape[0]
    for box in _marks(picture, grown(region, TALLEST, TALLEST, size)):
        line = grown(box, 4, 3, size)
        near = [each for each in labels if overlap(line, each.box)]
        if not holds(region, middle(box)) or any(len(each.text) > 1 for each in near):
            continue
        strength = _on_bare_paper(picture, grown(box, 2, 2, size))
        if strength is None:
            continue
        width, height = size_of(box)
        if max(width, height) <= _WIDEST_SIGN and (sign := sign_of(strength)):
            if _on_bare_paper(picture, grown(box, 5, 3, size)) is not None:
                labels = [*(each for each in labels if each not in near), Label(sign, box, True, float(strength.max()))]
        elif not near and width >= 2 * height >= 8 and are_letters(strength > strength.max() / 3):
            labels = labels + (list(labels_in(picture, line)) or [unsure_label(picture, line)])
        elif not near and height >= _HEIGHTS_OF_LETTERS[0]:
            labels = labels + _short_words(picture, line)
    return labels


def _short_words(picture: Picture, box: Box) -> list[Label]:
    """One letter by itself may as well be an icon."""
    return [
        replace(each, is_sure=each.is_sure and len(each.text) > 1)
        for each in labels_in(picture, box)
        if each.text.isascii() and each.text.isalnum() and size_of(each.box)[1] in _HEIGHTS_OF_LETTERS
    ]


def _marks(picture: Picture, region: Box) -> list[Box]:
    small = small_parts(edges_in(picture, region))
    return [box for box in lines_of(small, region, rows=5) if size_of(box)[1] < TALLEST]


def edges_in(picture: Picture, region: Box) -> Flags:
    grey = cv2.cvtColor(picture[region[1] : region[3], region[0] : region[2]], cv2.COLOR_BGR2GRAY)
    edges: Flags = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > _FAINTEST
    return edges


def small_parts(edges: Flags) -> Flags:
    """Without borders and pictures."""
    _, numbers, sizes, _ = cv2.connectedComponentsWithStats(edges.astype(np.uint8))
    is_a_frame = (sizes[:, 3] > 16) & (sizes[:, 4] < 0.3 * sizes[:, 2] * sizes[:, 3])
    small: Flags = edges & ~((sizes[:, 3] > TALLEST) | is_a_frame)[numbers.astype(np.intp)]
    return small


def lines_of(edges: Flags, region: Box, *, rows: int) -> list[Box]:
    """Joined along their line, and over a gap of fewer than so many rows."""
    boxes = [(left, top, right - 1, bottom - 1) for left, top, right, bottom in patches(edges, (rows, _WORD_GAP))]
    return [moved(box, region[:2]) for box in boxes if min(size_of(box)) > 0]


def _on_bare_paper(picture: Picture, box: Box) -> Strength | None:
    """How far each pixel is from the colour around the box, if that is one colour."""
    patch = picture[box[1] : box[3], box[0] : box[2]].astype(np.int16)
    rim = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
    strength: Strength = np.abs(patch - np.median(rim, axis=0)).max(axis=2)
    return strength if np.ptp(rim, axis=0).max() < strength.max() / 3 else None


def are_letters(inked: Flags) -> bool:
    """A rule has none, and the dots of a password or a grip are all alike."""
    shapes = {inked[:, start:end].any(axis=1).tobytes() for start, end in runs(inked.sum(axis=0) > 0)}
    outlines = {column.tobytes() for column in inked.T}
    are_joined = len(shapes) < _FEWEST_LETTERS and len(outlines) > 2 * len(inked)
    return len(shapes) >= _FEWEST_LETTERS or are_joined
