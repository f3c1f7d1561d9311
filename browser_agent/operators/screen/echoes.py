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
from .ocr.ink import patches
from .pixels import Box, common, moved, overlap, size_of, union
from .reading import DOUBTFUL, ENTERED, OURS, Reading

Grey = NDArray[np.uint8]
_NOISE = 24
_WORD_GAP = 25
_TALLEST = 64
_SHORTEST_PATTERN = 6
"""In heights. A shorter piece is looked for with what stood before it."""
_FEWEST_EDGES = 8
_ALIKE, _SAME_SHAPE = 0.9, 0.7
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
        earlier, grey = _grey(before), _grey(after.frame.image)
        if earlier.shape != grey.shape:
            return
        for box in _pieces(earlier, grey, secret, after):
            left, top, right, bottom = box
            end, shortest = _before_the_caret(earlier, grey, box), _SHORTEST_PATTERN * (bottom - top)
            self._keep(stand_in, grey, (max(0, min(left, right - shortest)), top, end, bottom), box)
            if end - left > shortest:  # a cell shows only the start of a long text
                head = left, top, left + shortest // 2, bottom
                self._keep(stand_in, grey, head, head)

    def _keep(self, stand_in: str, grey: Grey, known_by: Box, piece: Box) -> None:
        pattern = _cut(grey, known_by).copy()
        if _is_writing(pattern) and not any(np.array_equal(pattern, each.pattern) for each in self._echoes):
            self._echoes.append(Echo(stand_in, pattern, moved(piece, (-known_by[0], -known_by[1]))))

    def places(self, image: Image.Image) -> Iterator[tuple[Box, str]]:
        """Each with its stand-in. Selected text is found too, in its other colours."""
        grey = _grey(image)
        for echo in self._echoes:
            if all(own <= whole for own, whole in zip(echo.pattern.shape, grey.shape, strict=True)):
                likeness = np.abs(cv2.matchTemplate(grey, echo.pattern, cv2.TM_CCOEFF_NORMED))
                for left, top, right, _ in patches(likeness > _ALIKE):
                    yield union(moved(echo.piece, (x, top)) for x in (left, right - 1)), echo.stand_in


def _pieces(before: Grey, grey: Grey, secret: str, after: Reading) -> Iterator[Box]:
    """What has changed, less what is surely read as something else, such as a button that came alive."""
    words = [each for each in after.everything if not each.editable and OURS not in each.looks]
    for box in patches(cv2.absdiff(before, grey) > _NOISE, (3, _WORD_GAP)):
        width, height = size_of(box)
        inside = [each for each in words if overlap(after.box_of(each), box)]
        telling = [each for each in inside if may_show_a_piece(each.name, secret)]
        unsure = [each for each in inside if DOUBTFUL in each.looks and _is_a_line(after.box_of(each))]
        is_entered = any(ENTERED in each.looks for each in inside)  # a field may keep only some of its letters
        is_innocent = not (telling or unsure or is_entered) and any(DOUBTFUL not in each.looks for each in inside)
        if not any(len(each.name) > 3 for each in telling) and _is_recoloured(_cut(before, box), _cut(grey, box)):
            continue
        if height > _TALLEST:
            yield from (common(box, after.box_of(each)) for each in (*telling, *unsure))
        elif min(width, height) > 3 and not is_innocent:
            yield box


def _is_recoloured(before: Grey, after: Grey) -> bool:
    """As are the icons of a toolbar that is greyed out while one types."""
    return bool(before.std() and after.std() and abs(np.corrcoef(before.ravel(), after.ravel())[0, 1]) > _SAME_SHAPE)


def _is_writing(pattern: Grey) -> bool:
    """A bar, such as that of a password's strength, would be found at every edge of the screen."""
    upright_edges = np.abs(np.diff(pattern.astype(np.int16), axis=1)) > _NOISE
    return int(upright_edges.any(axis=0).sum()) >= _FEWEST_EDGES


def _is_a_line(box: Box) -> bool:
    return size_of(box)[0] > 2 * size_of(box)[1]


def _before_the_caret(before: Grey, after: Grey, box: Box) -> int:
    """The caret blinks and moves on, so it is no part of the pattern. It is taller than the letters."""
    left, top, right, bottom = box
    last = max(left + 1, right - (bottom - top)), top, right, bottom
    is_full = (cv2.absdiff(_cut(before, last), _cut(after, last)) > _NOISE).all(axis=0)
    return last[0] + int(next(iter(np.flatnonzero(is_full)), right - last[0]))


def _cut(grey: Grey, box: Box) -> Grey:
    return grey[box[1] : box[3], box[0] : box[2]]


def _grey(image: Image.Image) -> Grey:
    return np.asarray(image.convert("L"))
