"""The ways to read a target such as: the second "Edit" link in the row with "Kettle"."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from browser_agent.core.targets import Element

from .grammar import OPEN, QUOTED, Words


def _role(*roles: str) -> Callable[[Element], bool]:
    return lambda element: element.role in roles


_KIND_TESTS: dict[str, Callable[[Element], bool]] = {
    "radio button|radio": _role("radio", "menuitemradio"),
    "check ?box|tick ?box|switch|toggle": lambda element: element.checked is not None and element.role != "radio",
    "text ?(?:field|box|area|input)|input(?: field| box)?|field|editor": lambda element: element.editable or element.kind in ("select", "file"),
    "box": lambda element: element.editable or element.checked is not None,
    "drop-? ?down(?: list| menu)?|combo ?box|list ?box|list|select(?: box)?|picker": _role("combobox", "listbox", "button"),
    "menu item|menu option|option": _role("option", "menuitem", "menuitemradio", "menuitemcheckbox", "radio", "link"),
    "button": _role("button"),
    "link": _role("link"),
    "tab": _role("tab"),
    "slider": _role("slider"),
    "column (?:header|heading|title)": lambda element: "table" in element.landmarks and not element.row_number,
    "heading": _role("heading"),
    "image|picture|logo": _role("img"),
    "icon|menu|item|entry|element|text|label|card|column|area|zone|cell": lambda element: True,
}  # fmt: skip
_KINDS = "|".join(_KIND_TESTS)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_ORDINAL = rf"{'|'.join(_ORDINALS)}|last|[1-9]\d*(?:st|nd|rd|th)"
_BOXES = "row|line|card|item|entry|section|form|panel|group|fieldset|dialog|modal|pop-?up|frame|iframe|list|table|area|box|column|filter|menu|drop-?down"
_LANDMARKS = {
    "dialog": "dialog|modal|pop-?up", "navigation": "nav|navigation|nav ?bar|navigation bar", "header": "header|top bar",
    "footer": "footer", "sidebar": "side ?bar", "menu": "menu", "form": "form", "table": "table", "main": "main content",
    "list": "list",
}  # fmt: skip
_PREPOSITION = re.compile(r" (?:in|inside|within|on|of|for|from|under|next to|beside|near) ", re.IGNORECASE)


@dataclass(frozen=True)
class Where:
    text: str = ""
    landmark: str = ""
    row_number: int = 0


@dataclass(frozen=True)
class Reading:
    name: str
    kind: Callable[[Element], bool] | None = None
    ordinal: int | None = None
    """Counted from 1; -1 is the last."""
    where: Where | None = None
    quoted: bool = False


def readings(phrase: Words) -> list[Reading]:
    """Most literal first, since "Sign in", "First name" and "Radio button" are names too."""
    found = list(_things(phrase))
    for split in reversed(list(_PREPOSITION.finditer(phrase.shape))):
        for where in _wheres(phrase.part(phrase.shape[split.end() :])):
            found += [replace(reading, where=where) for reading in _things(phrase.part(phrase.shape[: split.start()]))]
    if owned := re.fullmatch("(.+?)['’]s (.+)", phrase.shape):
        for where in _wheres(phrase.part(owned[1])):
            found += [replace(reading, where=where) for reading in _things(phrase.part(owned[2]))]
    # A cross is drawn, and named for what it does.
    crosses = [each for each in found if each.name in ("×", "✕") or (each.kind and each.name in ("x", "X"))]
    return [*found[:24], *(replace(cross, name="Close") for cross in crosses)]


def _things(phrase: Words) -> Iterator[Reading]:
    shapes = [phrase.shape, re.sub("(?i)^(?:the|an?) ", "", phrase.shape)]
    counted: list[tuple[str, int | None]] = [(shape, None) for shape in dict.fromkeys(shapes)]
    if found := re.fullmatch(f"(?i)({_ORDINAL}) (.+)", shapes[1]):
        counted.append((found[2], _number(found[1])))
    for shape, ordinal in counted:
        if _is_name(shape):
            yield Reading(phrase.part(shape).text, None, ordinal, quoted=OPEN in shape)
        forms = (
            f"(?:(?P<name>.+?) )??(?P<kind>{_KINDS})",
            f"(?P<kind>{_KINDS}) (?:(?:named|called|labell?ed|titled|that says|with(?: the)?(?: text| label)?) )?(?P<name>.+)",
        )
        for form in forms:
            found = re.fullmatch(form, shape, re.IGNORECASE)
            if found and _is_name(name := found["name"] or "") and name.lower() not in ("the", "a", "an"):
                test = next(test for words, test in _KIND_TESTS.items() if re.fullmatch(words, found["kind"], re.I))
                yield Reading(phrase.part(name).text, test, ordinal, quoted=OPEN in name)


def _wheres(phrase: Words) -> Iterator[Where]:
    shape = re.sub("(?i)^the ", "", phrase.shape)
    if found := re.fullmatch(rf"(?i)({_ORDINAL}) row|row (\d+)", shape):
        yield Where(landmark="row", row_number=_number(found[1] or found[2]))
    for landmark, words in _LANDMARKS.items():
        if re.fullmatch(words, shape, re.IGNORECASE):
            yield Where(landmark=landmark)
    link = "with|for|of|containing|that (?:has|contains|says|shows)|named|called|titled|labell?ed"
    for form in (f"(?:{_BOXES}) (?:(?:{link}) )?(.+)", f"(.+?)(?:'s)? (?:{_BOXES})", "(.+)"):
        if (found := re.fullmatch(form, shape, re.IGNORECASE)) and _is_name(found[1]):
            yield Where(text=phrase.part(found[1]).text)
            return


def _is_name(shape: str) -> bool:
    """A quotation is a whole name, never part of one."""
    return OPEN not in shape or re.fullmatch(QUOTED, shape) is not None


def _number(word: str) -> int:
    word = word.lower()
    return -1 if word == "last" else _ORDINALS.index(word) + 1 if word in _ORDINALS else int(word.rstrip("stndrh"))
