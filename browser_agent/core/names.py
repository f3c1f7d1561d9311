"""When some words name a thing. They match in full, apart from decoration, or not at all."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache

from .targets import Element
from .text import fold, mentions

_KEY = r"(?:(?:ctrl|cmd|alt|shift|option|meta)\s*[+-]\s*|[⌘⌥⇧⌃]\s*\+?\s*)+(?:\w+|\S)"
_SHORTCUT = re.compile(rf"\s+{_KEY}$|\s*[(\[]{_KEY}[)\]]$")
_COUNT = re.compile(r"\s*\([x×]?\d[\d.,]*[k+]?\)$")
_NECESSITY = re.compile(r"\s*\((?:optional|required)\)$")
# A sign belongs to a number, and the pluses of "C++" to a name.
_LEADING = re.compile(r"^(?:[\s*‹«←▸▹►▶•\0]|[+<](?=\s*[^\W\d])|[×✕] )+")
_TRAILING = re.compile(r"(?:[\s*:›»→↗↑↓▾▼▴▲▸►⌄.?!,\0]|(?<=[^\d\s]) ?>+| ?[×✕])+$")
_BETWEEN_HAN = re.compile(r"(?<=[\u2e80-\ud7af]) (?=[\u2e80-\ud7af])")
_SEPARATOR = re.compile(r"\s*[|·•]\s*|\s+[-–—/›»>]\s+")


class Fit(IntEnum):
    NONE = 0
    PART = 1
    """Only for a phrase with "containing"."""
    SEGMENT = 2
    ALIAS = 3
    NAME = 4


@lru_cache(maxsize=4096)
def undecorated(name: str) -> str:
    """Without icons, arrows, asterisks, a final colon or ellipsis, a shortcut, and the space in "确 定"."""
    text = _SHORTCUT.sub("", fold(name).replace("( ", "(").replace(" )", ")"))
    marked = "".join("\0" if _is_icon(char) else char for char in text)
    start, end = _LEADING.match(marked), _TRAILING.search(marked)
    text = text[start.end() if start else 0 : end.start() if end else None]
    return _BETWEEN_HAN.sub("", _NECESSITY.sub("", text)) or fold(name)


def _is_icon(char: str) -> bool:
    return not char.isascii() and char != "°" and (unicodedata.category(char) in ("So", "Co") or char in "\ufe0f\u200d")


@lru_cache(maxsize=4096)
def reads_as(name: str, wanted: str) -> bool:
    """A count in `name` may be left out. One that `wanted` gives must be there."""
    plain = undecorated(name)
    return undecorated(wanted) in (plain, undecorated(_COUNT.sub("", plain)))


def fit_of_texts(texts: Sequence[str], wanted: str, *, containing: bool = False) -> Fit:
    if any(reads_as(text, wanted) for text in texts):
        return Fit.NAME
    if any(reads_as(segment, wanted) for text in texts for segment in _segments(text)):
        return Fit.SEGMENT
    return Fit.PART if containing and any(mentions(text, wanted) for text in texts) else Fit.NONE


def fit(element: Element, wanted: str, *, containing: bool = False) -> Fit:
    # An icon's own name is no part of the name of a control that has words.
    own = [element.name, element.plain_name]
    if any(name and reads_as(name, wanted) for name in own):
        return Fit.NAME
    if any(reads_as(alias, wanted) for alias in (*element.aliases, element.spoken_name) if alias):
        return Fit.ALIAS
    return min(Fit.SEGMENT, fit_of_texts([*element.segments, *own, *element.aliases], wanted, containing=containing))


def best_named(elements: Iterable[Element], wanted: str, *, containing: bool = False) -> list[Element]:
    """All that fit equally well."""
    fits = [(element, fit(element, wanted, containing=containing)) for element in elements]
    best = max((each for _, each in fits), default=Fit.NONE)
    found = [element for element, each in fits if each == best != Fit.NONE]
    if undecorated(wanted) != fold(wanted):  # "Save…" was asked for, and not "Save"
        found = [element for element in found if fold(element.name) == fold(wanted)] or found
    return found


def _segments(text: str) -> list[str]:
    parts = _SEPARATOR.split(text)
    return list(filter(None, parts)) if len(parts) > 1 else []
