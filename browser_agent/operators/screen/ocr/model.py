"""RapidOCR's two models: one finds lines, and one reads a line."""

from __future__ import annotations

import functools
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidocr import RapidOCR

from browser_agent.operators.screen.pixels import Box

Picture = NDArray[np.uint8]
"""Rows of blue, green and red."""
_GRID = 32
_SETTINGS = {
    "Global.log_level": "error",
    "Global.use_cls": False,
    "Global.use_preprocess_img": False,
    "Global.use_vertical_padding": False,
    # The defaults enlarge a small picture and pad a short line, which costs more than reading them.
    "Det.limit_type": "max",
    "Det.limit_side_len": 2560,
    "Rec.rec_img_shape": [3, 48, 48],
}
_turn = threading.Lock()


@functools.cache
def _engine() -> Any:
    return RapidOCR(params=_SETTINGS)


def find_lines(picture: Picture) -> list[Box]:
    height, width = picture.shape[:2]
    padded = np.pad(picture, ((0, -height % _GRID), (0, -width % _GRID), (0, 0)), mode="edge")  # or it is stretched
    with _turn:
        corners = getattr(_engine()(padded, use_det=True, use_rec=False), "boxes", None)
    boxes = [(*each.min(axis=0), *each.max(axis=0)) for each in (() if corners is None else corners)]
    return [
        (int(left), int(top), min(width, int(right) + 1), min(height, int(bottom) + 1))
        for left, top, right, bottom in boxes
    ]


def read_line(picture: Picture) -> tuple[str, float]:
    """The text, and the model's confidence in its least certain letter or digit."""
    return _read(picture.tobytes(), picture.shape)


@functools.lru_cache(maxsize=2048)
def _read(data: bytes, shape: tuple[int, ...]) -> tuple[str, float]:
    with _turn:
        found = _engine()(
            np.frombuffer(data, np.uint8).reshape(shape), use_det=False, use_rec=True, return_word_box=True
        )
    if not (found.txts and found.txts[0].strip()):
        return "", 0
    scores = zip(found.txts[0], found.word_results[0].confs, strict=False)
    return found.txts[0].strip(), min((score for char, score in scores if char.isalnum()), default=found.scores[0])
