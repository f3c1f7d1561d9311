"""The pixels that a secret made as it was typed. They are found again where OCR would miss or misread it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .likeness import may_show_a_piece
from .pixels import Box, common, moved, overlap, size_of
from .reading import DOUBTFUL, OURS, Reading

Grey = NDArray[np.uint8]
_NOISE = 24
_WORD_GAP = 25
_TALLEST = 64
_SHORTEST_PATTERN = 6
"""In heights. A shorter piece is looked for with what stood before it."""
_FEWEST_EDGES = 8
_ALIKE = 0.9
_MOST_ECHOES = 32


@dataclass(frozen=True)
class Echo:
    stand_in: str
    pattern: Grey
    piece: Box
    """From the corner of the pattern."""


class Echoes:
    def __init__(self) -> None:
        self._echoes: deque[Echo] = deque(maxlen=_MOST_ECHOES)

    def note(self, secret: str, stand_in: str, before: Image.Image, after: Reading) -> None:
        grey = _grey(after.frame.image)
        if before.size != after.frame.image.size:
            return
        changed = (cv2.absdiff(_grey(before), grey) > _NOISE).astype(np.uint8)
        for left, top, right, bottom in _pieces(changed, secret, after):
            start = max(0, min(left, right - _SHORTEST_PATTERN * (bottom - top)))
            pattern = grey[top:bottom, start : _before_the_caret(changed, (left, top, right, bottom))]
            if _is_writing(pattern) and not any(np.array_equal(pattern, each.pattern) for each in self._echoes):
                self._echoes.append(Echo(stand_in, pattern.copy(), (left - start, 0, right - start, bottom - top)))

    def places(self, image: Image.Image) -> Iterator[tuple[Box, str]]:
        """Each with its stand-in. Selected text is found too, in its other colours."""
        grey = _grey(image)
        for echo in self._echoes:
            if all(own <= whole for own, whole in zip(echo.pattern.shape, grey.shape, strict=True)):
                likeness = np.abs(cv2.matchTemplate(grey, echo.pattern, cv2.TM_CCOEFF_NORMED))
                for left, top, width, *_ in cv2.connectedComponentsWithStats((likeness > _ALIKE).astype(np.uint8))[2][
                    1:
                ].tolist():
                    box = moved(echo.piece, (left, top))
                    yield (*box[:2], box[2] + width - 1, box[3]), echo.stand_in


def _pieces(changed: Grey, secret: str, after: Reading) -> Iterator[Box]:
    """What has changed, less what is surely read as something else, such as a button that came alive."""
    lines = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((3, _WORD_GAP), np.uint8))
    words = [each for each in after.everything if not each.editable and OURS not in each.looks]
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(lines)[2][1:].tolist():
        box = left, top, left + width, top + height
        inside = [each for each in words if overlap(after.box_of(each), box)]
        telling = [each for each in inside if may_show_a_piece(each.name, secret)]
        unsure = [each for each in inside if DOUBTFUL in each.looks and _is_a_line(after.box_of(each))]
        is_innocent = not (telling or unsure) and any(DOUBTFUL not in each.looks for each in inside)
        if height > _TALLEST:
            yield from (common(box, after.box_of(each)) for each in (*telling, *unsure))
        elif min(width, height) > 3 and not is_innocent:
            yield box


def _is_writing(pattern: Grey) -> bool:
    """A bar, such as that of a password's strength, would be found at every edge of the screen."""
    upright_edges = np.abs(np.diff(pattern.astype(np.int16), axis=1)) > _NOISE
    return int(upright_edges.any(axis=0).sum()) >= _FEWEST_EDGES


def _is_a_line(box: Box) -> bool:
    return size_of(box)[0] > 2 * size_of(box)[1]


def _before_the_caret(changed: Grey, box: Box) -> int:
    """The caret blinks and moves on, so it is no part of the pattern. It is taller than the letters."""
    left, top, right, bottom = box
    start = max(left + 1, right - (bottom - top))
    return start + int(next(iter(np.flatnonzero(changed[top:bottom, start:right].all(axis=0))), right - start))


def _grey(image: Image.Image) -> Grey:
    return np.asarray(image.convert("L"))
