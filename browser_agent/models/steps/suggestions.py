"""Near misses and twins, in words that can be pasted into a step."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from browser_agent.core.names import fit
from browser_agent.core.targets import Element
from browser_agent.core.text import fold, mentions, quote

from .phrases import ORDINALS, Reading

MOST_SHOWN = 5
_LONGEST = 200
_LANDMARKS = ("dialog", "navigation", "header", "footer", "sidebar", "menu", "form", "table")
_KINDS = (
    "button",
    "link",
    "tab",
    "checkbox",
    "switch",
    "radio",
    "textbox",
    "searchbox",
    "spinbutton",
    "combobox",
    "listbox",
    "slider",
    "menuitem",
    "treeitem",
    "option",
    "heading",
)


def nearest(readings: Sequence[Reading], page: Sequence[Element]) -> list[Element]:
    """Similarity only ranks suggestions. It never chooses a target."""

    def likeness(element: Element) -> float:
        return max((_likeness(reading, element) for reading in readings), default=0)

    return sorted(page, key=likeness, reverse=True)


def _likeness(reading: Reading, element: Element) -> float:
    of_name = (
        _alike(reading.name, element.name) if reading.name else float(bool(reading.kind and reading.kind(element)))
    )
    place = reading.where.text if reading.where else ""
    texts = (*element.cells, *element.sections) if place else ()
    return of_name + max((_alike(place, text) for text in texts), default=0) / 2


def _alike(wanted: str, text: str) -> float:
    return mentions(text, wanted) / 2 + difflib.SequenceMatcher(None, fold(wanted), fold(text[:80])).ratio()


def listing(elements: Sequence[Element], page: Sequence[Element]) -> str:
    """`page` holds all their twins, in the page's order."""
    more = ", …" if len(elements) > MOST_SHOWN else ""
    return ", ".join(wording(element, page) for element in elements[:MOST_SHOWN]) + more


def wording(element: Element, page: Sequence[Element]) -> str:
    kind = element.role if element.role in _KINDS else "element" if element.control else "text"
    words = f"{kind} {_quoted(element.name)}" if element.name else kind
    same_kind = [other for other in page if other.role == element.role and other.control == element.control]
    family = [
        other for other in same_kind if not element.name or fit(other, element.name) >= fit(element, element.name)
    ]
    twins = [other for other in family if other.ref != element.ref]
    if not twins:
        return words
    for text in (*filter(None, [element.row_title]), *element.cells, *element.sections):
        if len(text) <= 60 and not any(fold(text) in map(fold, (*twin.cells, *twin.sections)) for twin in twins):
            return f"{words} in {_quoted(text)}"
    for landmark in _LANDMARKS:
        if landmark in element.landmarks and not any(landmark in twin.landmarks for twin in twins):
            return f"{words} in the {landmark}"
    number = [other.ref for other in family].index(element.ref)
    return f"the {ORDINALS[number] if number < len(ORDINALS) else f'{number + 1}th'} {words}"


def _quoted(text: str) -> str:
    """In a step, a backslash stands for itself."""
    return quote(text, _LONGEST).replace("\\\\", "\\")
