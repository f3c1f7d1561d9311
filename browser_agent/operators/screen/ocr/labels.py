"""Cuts a line into the labels that a person sees in it. The model reads a menu bar, icons and all, as one."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from browser_agent.operators.screen.pixels import Box, moved

from .ink import Ink, Run, band, blobs, compartments, edges, joined, stacked_lines
from .model import Picture, read_line
from .signs import could_be_a_one

SURE = 0.6
_COLOURED = 60
_WIDE_GAP = 1.75
"""In letters. A space is about 0.7 of one, and up to 1.6 where all letters are equally wide."""
_SMALLEST_KANJI = 10
_WIDEST_LETTER = 1.3
"""In heights of the line. Beyond it, letters were dropped, as happens where one is repeated many times."""


@dataclass(frozen=True)
class Label:
    text: str
    """Empty for writing that cannot be read."""
    box: Box
    is_sure: bool
    contrast: float
    """Between its ink and its paper, up to 255."""
    is_red: bool = False


def labels_in(picture: Picture, box: Box) -> Iterator[Label]:
    for top, bottom in stacked_lines(picture[box[1] : box[3], box[0] : box[2]]):
        yield from _labels_of_line(picture, (box[0], box[1] + top, box[2], box[1] + bottom))


def unsure_label(picture: Picture, box: Box) -> Label:
    """For a line that is too faint or too strange to be cut into labels."""
    patch = picture[box[1] : box[3], box[0] : box[2]]
    stretched = (patch - patch.min()) * (255 / max(1, int(np.ptp(patch))))
    return Label(read_line(stretched.astype(np.uint8))[0], box, is_sure=False, contrast=0)


def _labels_of_line(picture: Picture, line: Box) -> Iterator[Label]:
    for left, patch in compartments(picture[line[1] : line[3], line[0] : line[2]]):
        for start, end in _spans(patch) if patch.shape[1] > 4 else ():
            if (ink := Ink.of(patch, (start, end))) and (read := _reading_of(ink))[0]:
                # What another window cuts off may go on, as Save does in Save As.
                is_cut = end >= patch.shape[1] and line[0] + left + end < line[2]
                box = moved((start, ink.rows[0], end, ink.rows[1]), (line[0] + left, line[1]))
                yield Label(read[0], box, read[1] >= SURE and not is_cut, float(ink.strength.max()), ink.is_red)


def _reading_of(ink: Ink) -> tuple[str, float]:
    text, score = read_line(ink.for_the_model())
    if text in ("米", "家") and ink.height < _SMALLEST_KANJI:
        return "*", 1
    if text == "1" and not could_be_a_one(ink.strength):
        return "|", 0
    return text, score * (ink.picture.shape[1] - 2 <= _WIDEST_LETTER * ink.height * max(3, len(text)))


def _spans(patch: Picture) -> list[Run]:
    if not (rows := band(edges(patch, axis=1))):
        return []
    height = rows[1] - rows[0]
    words = joined(_without_near_icon(patch, blobs(patch, rows)), height / 4)
    if len(words) > 1 and words[0][0] == 0 and words[0][1] < height / 2:  # the edge of an icon
        del words[0]
    if len(words) < 2 or not (text := "".join(_read(patch, (words[0][0], words[-1][1]))[0].split())):
        return words
    letter = sum(end - start for start, end in words) / sum(
        1 + (unicodedata.east_asian_width(char) == "W") for char in text
    )
    spans = []
    for start, end in joined(words, _WIDE_GAP * letter):
        first, *others = [word for word in words if start <= word[0] < end]
        if others and _is_an_icon(patch, first, (others[0][0], end), letter):
            first, *others = others
        if others and others[-1][0] - [first, *others][-2][1] > letter and _read(patch, others[-1])[0] in "xX×✕":
            del others[-1]  # the cross that closes a tab
        spans.append((first[0], [first, *others][-1][1]))
    return spans


def _without_near_icon(patch: Picture, parts: list[Run]) -> list[Run]:
    """One that stands nearer than a space. It is square, and reaches above and below all the letters."""
    if len(parts) < 3 or parts[1][0] - parts[0][1] < 2 * (parts[2][0] - parts[1][1]):
        return parts
    own, rest = Ink.of(patch, parts[0]), Ink.of(patch, (parts[1][0], parts[-1][1]))
    is_square = own and abs(parts[0][1] - parts[0][0] - own.height) <= own.height / 5
    is_icon = is_square and own and rest and own.rows[0] < rest.rows[0] and own.rows[1] > rest.rows[1] + 1
    return parts[1:] if is_icon and not _read(patch, parts[0])[0].startswith(("Q", "@")) else parts


def _is_an_icon(patch: Picture, first: Run, rest: Run, letter: float) -> bool:
    """About square and wider than a letter, no word itself, and unlike the words after it."""
    own, others = Ink.of(patch, first), Ink.of(patch, rest)
    if not (own and others and 1.3 * letter <= first[1] - first[0] <= 1.5 * own.height):
        return False
    text, score = _read(patch, first)
    if score >= SURE and sum(map(str.isalnum, text)) > 1:
        return False
    stands_out = own.rows[0] < others.rows[0] or rest[0] - first[1] > letter or own.tint > others.tint + _COLOURED
    return stands_out or not (score >= SURE and text.isalnum())


def _read(patch: Picture, columns: Run) -> tuple[str, float]:
    return read_line(ink.for_the_model()) if (ink := Ink.of(patch, columns)) else ("", 0)
