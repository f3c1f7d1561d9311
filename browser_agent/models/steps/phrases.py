"""The ways to read a target such as: the second "Edit" link in the row with "Kettle"."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from browser_agent.core.targets import Element
from browser_agent.core.text import mentions

from .words import OPEN, QUOTED, Words

Test = Callable[[Element], bool]


def _role(*roles: str, looks: str = "") -> Test:
    return lambda element: element.role in roles or looks in element.looks


def _is_field(element: Element) -> bool:
    return element.editable or element.kind == "file" or element.holds not in ("", "tick")


def _is_search(element: Element) -> bool:
    says_so = any(mentions(name, "search") for name in (element.name, *element.aliases))
    return element.role == "searchbox" or (element.editable and (says_so or "search" in element.landmarks))


def _is_entry(element: Element) -> bool:
    listed = {"choices", "menu"} & set(element.landmarks) or ("list" in element.landmarks and element.role != "button")
    return bool(listed) or element.role in ("option", "treeitem", "radio") or element.role.startswith("menuitem")


def _is_plain(element: Element) -> bool:
    return element.role not in ("button", "link", "tab") and not element.holds


_SEARCH_BOX = "search ?(?:box|field)"
_KIND_TESTS: dict[str, Test] = {
    "radio button|radio": _role("radio", "menuitemradio"),
    "check ?box|tick ?box": _role("checkbox", "menuitemcheckbox"),
    "switch|toggle": lambda element: element.role == "switch" or (element.role == "button" and element.holds == "tick"),
    _SEARCH_BOX: _is_search,
    "password (?:field|box)": lambda element: element.kind == "password",
    "text ?area": lambda element: element.kind == "textarea" or element.holds == "editor",
    "spin ?button": _role("spinbutton"),
    "text ?(?:field|box|input)": lambda element: element.editable or element.holds in ("text", "editor", "date"),
    "input(?: field| box)?|field": _is_field,
    "(?:code |text )?editor": lambda element: element.holds == "editor",
    "box": lambda element: element.editable or element.checked is not None,
    "drop-? ?down(?: list| menu)?|combo ?box|list ?box|list|select(?: box)?|picker": lambda element: element.holds in ("choice", "date") or element.role == "combobox" or "menu" in element.looks,
    "menu ?item|tree ?item|menu option|option|item|entry": _is_entry,
    "button": _role("button", looks="button"),
    "link": _role("link", looks="link"),
    "tab": _role("tab", looks="tab"),
    "slider": lambda element: element.holds == "range" or element.role == "slider",
    "column(?: header| heading| title)?": lambda element: "table" in element.landmarks and not element.row_number,
    "heading": _role("heading"),
    "image|picture|logo": lambda element: element.role == "img" or (element.role == "link" and "icon" in element.looks),
    "icon": _role("img", looks="icon"),
    "menu": _role("menu", "menuitem", looks="menu"),
    "cell": lambda element: "cell" in element.looks or element.holds == "editor",
    "text|label|area|zone": _is_plain,
    "card": lambda element: _is_plain(element) or bool(element.segments),
    "element": lambda element: True,
}  # fmt: skip
_KINDS = "|".join(_KIND_TESTS)
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
ORDINAL = rf"{'|'.join(ORDINALS)}|last|[1-9]\d*(?:st|nd|rd|th)"
_BOXES = "row|line|card|tag|chip|item|entry|section|form|panel|group|fieldset|dialog|modal|pop-?up|frame|iframe|list|table|area|box|column|filter|menu|drop-?down"
_LANDMARKS = {
    "dialog": "dialog|modal|pop-?up", "navigation": "nav|navigation|nav ?bar|navigation bar", "header": "header|top bar",
    "footer": "footer", "sidebar": "side ?bar", "menu": "menu", "form": "form", "table": "table", "main": "main content",
    "list": "list",
}  # fmt: skip
_CONTAINING = "(?:containing|that contains)"
_PREPOSITION = re.compile(r" (?:in|inside|within|on|of|for|from|under|next to|beside|near) ", re.IGNORECASE)


@dataclass(frozen=True)
class Where:
    text: str = ""
    landmark: str = ""
    row_number: int = 0
    containing: bool = False


@dataclass(frozen=True)
class Reading:
    name: str
    kind: Callable[[Element], bool] | None = None
    ordinal: int | None = None
    """Counted from 1; -1 is the last."""
    where: Where | None = None
    containing: bool = False
    """Whether `name` may be a part of the element's."""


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
    # "Edit" for "Kettle" may be one control that is called "Edit Kettle".
    joined = [
        replace(each, name=form.format(each.name, each.where.text), where=None)
        for each in found
        if each.name and each.where and each.where.text
        for form in ("{} {}", "{} for {}", "{} '{}'", "{} for '{}'", '{} "{}"')
    ]
    return [*found[:32], *joined[:15], *(replace(cross, name="Close") for cross in crosses)]


def _things(phrase: Words) -> Iterator[Reading]:
    shapes = [phrase.shape, re.sub("(?i)^(?:the|an?) ", "", phrase.shape)]
    counted: list[tuple[str, int | None]] = [(shape, None) for shape in dict.fromkeys(shapes)]
    if found := re.fullmatch(f"(?i)({ORDINAL}) (.+)", shapes[1]):
        counted.append((found[2], ordinal_number(found[1])))
    for shape, ordinal in counted:
        if _is_name(shape):
            yield Reading(phrase.part(shape).text, None, ordinal)
        if re.fullmatch(_SEARCH_BOX, shape, re.IGNORECASE):  # one that is called so, before any that filters
            yield Reading("search", _is_field, ordinal)
        if re.fullmatch("password (?:field|box)", shape, re.IGNORECASE):
            yield Reading("password", _is_field, ordinal)
        partial = re.fullmatch(f"(?i)(?:(?P<kind>{_KINDS}) )?{_CONTAINING} (?P<name>.+)", shape)
        if partial and _is_name(partial["name"]):
            yield Reading(
                phrase.part(partial["name"]).text, _kind(partial["kind"] or "element"), ordinal, containing=True
            )
        forms = (
            f"(?:(?P<name>.+?) )??(?P<kind>{_KINDS})",
            f"(?P<kind>{_KINDS}) (?:(?:named|called|labell?ed|titled|that says|with(?: the)?(?: text| label)?) )?(?P<name>.+)",
        )
        for form in forms:
            found = re.fullmatch(form, shape, re.IGNORECASE)
            if found and _is_name(name := found["name"] or "") and name.lower() not in ("the", "a", "an"):
                yield Reading(phrase.part(name).text, _kind(found["kind"]), ordinal)
                # A switch is often a checkbox in a switch's dress, so with a name either word will do.
                if name and re.fullmatch("(?i)check ?box|tick ?box|switch|toggle", found["kind"]):
                    yield Reading(
                        phrase.part(name).text, lambda each: each.holds == "tick" and each.role != "radio", ordinal
                    )


def _kind(word: str) -> Test:
    return next(test for words, test in _KIND_TESTS.items() if re.fullmatch(words, word, re.IGNORECASE))


def _wheres(phrase: Words) -> Iterator[Where]:
    shape = re.sub("(?i)^the ", "", phrase.shape)
    if found := re.fullmatch(rf"(?i)({ORDINAL}) row|row (\d+)", shape):
        yield Where(landmark="row", row_number=ordinal_number(found[1] or found[2]))
    for landmark, words in _LANDMARKS.items():
        if re.fullmatch(words, shape, re.IGNORECASE):
            yield Where(landmark=landmark)
    if (found := re.fullmatch(f"(?i)(?:{_BOXES}) {_CONTAINING} (.+)", shape)) and _is_name(found[1]):
        yield Where(text=phrase.part(found[1]).text, containing=True)
        return
    link = "with|for|of|that (?:has|says|shows)|named|called|titled|labell?ed"
    # The whole comes first, since "Item 3" and "Contact form" are names too.
    for form in ("(.+)", f"(?:{_BOXES}) (?:(?:{link}) )?(.+)", f"(.+?)(?:'s)? (?:{_BOXES})"):
        if (found := re.fullmatch(form, shape, re.IGNORECASE)) and _is_name(found[1]):
            yield Where(text=phrase.part(found[1]).text)


def _is_name(shape: str) -> bool:
    """A quotation is a whole name, never part of one."""
    return OPEN not in shape or re.fullmatch(QUOTED, shape) is not None


def ordinal_number(word: str) -> int:
    word = word.lower()
    return -1 if word == "last" else ORDINALS.index(word) + 1 if word in ORDINALS else int(word.rstrip("stndrh"))
