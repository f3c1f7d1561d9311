"""Knows a lone sign by its shape. With no letters beside it, the model reads a bracket as 1, and a dash not at all."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .ink import runs

Strength = NDArray[np.float64]
"""How far each pixel is from the colour of the paper."""
_LARGEST_DOT = 4


def sign_of(strength: Strength) -> str | None:
    """Of one character. None if it is no such sign."""
    inked = strength > strength.max() / 3
    rows, columns = runs(inked.any(axis=1)), runs(inked.any(axis=0))
    if len(columns) != 1:
        return None
    shape = inked[rows[0][0] : rows[-1][1], columns[0][0] : columns[0][1]]
    height, width = shape.shape
    if len(rows) == 1 and max(height, width) <= _LARGEST_DOT and abs(height - width) <= 1:
        return "."
    if all(2 * (bottom - top) <= width for top, bottom in rows) and shape[shape.any(axis=1)].mean() > 0.85:
        return {1: "-", 2: "="}.get(len(rows))
    arms = shape.all(axis=1)[:, None] | shape.all(axis=0)
    if abs(height - width) <= 1 and (shape == arms).all() and not shape[:: height - 1, :: width - 1].any():
        return "+"
    is_one_stroke = len(rows) == 1 and height >= max(8, 1.5 * width) and all(len(runs(row)) == 1 for row in shape)
    return _stroke(strength[rows[0][0] : rows[0][1]]) if is_one_stroke else None


def _stroke(strength: Strength) -> str | None:
    widths = strength.sum(axis=1)
    if widths.max() > 1.4 * np.median(widths):  # a flag, a foot or a bar
        return None
    middles = strength @ np.arange(strength.shape[1]) / widths
    top, upper, waist, lower, bottom = np.interp(np.linspace(0, len(middles) - 1, 5), range(len(middles)), middles)
    least = len(middles) / 40
    for sign, side in (("(", 1), (")", -1)):
        if min(side * (top - waist), side * (bottom - waist)) > 2 * least:
            return sign
    slopes = np.diff([top, upper, lower, bottom])
    return "/" if (slopes < -least).all() else "\\" if (slopes > least).all() else None


def could_be_a_one(strength: Strength) -> bool:
    """It has a flag to the left, and a foot to both sides or none. The model reads any upright stroke as 1."""
    inked = strength > strength.max() / 3
    shape = inked[inked.any(axis=1)]
    third = max(1, len(shape) // 3)
    stem, head, foot = (
        np.flatnonzero(rows.any(axis=0)) for rows in (shape[len(shape) // 2 :][:1], shape[:third], shape[-third:])
    )
    return bool(head[0] < stem[0] and head[-1] <= stem[-1] and (foot[0] < stem[0]) == (foot[-1] > stem[-1]))
