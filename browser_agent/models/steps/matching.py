"""Which of a page's elements one reading of a phrase means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from browser_agent.core.names import Fit, best_named, fit, fit_of_texts
from browser_agent.core.targets import Element
from browser_agent.core.text import fold

from .phrases import Reading, Test, Where


@dataclass(frozen=True)
class Need:
    """What a verb asks of its target."""

    noun: str = ""
    requires: Test = lambda element: True
    prefers: Sequence[Test] = ()
    must_be_enabled: bool = True


def _has_own_name(element: Element) -> bool:
    """An unlabelled checkbox borrows the words beside it, and those may be a target themselves."""
    return element.checked is None or element.found_by != "beside"


CLICKABLE = Need(
    prefers=(
        lambda element: _has_own_name(element) or "row" not in element.landmarks,
        lambda element: element.control,
        _has_own_name,
        lambda element: element.role != "generic" or bool(element.holds),
        lambda element: not element.editable,
    )
)
ANYTHING = Need(prefers=(_has_own_name, *CLICKABLE.prefers), must_be_enabled=False)
TYPEABLE = Need("field ", lambda element: element.editable or element.holds not in ("", "tick"))
TICKABLE = Need("checkbox ", lambda each: each.checked is not None or each.holds == "tick", must_be_enabled=False)


def fitting(reading: Reading, page: Sequence[Element], need: Need, url: str = "") -> list[Element]:
    """Before its ordinal is applied."""
    if not (reading.name or reading.kind):
        return []
    found = [each for each in page if need.requires(each) and (reading.kind is None or reading.kind(each))]
    if reading.name:
        found = [each for each in found if fit(each, reading.name, containing=reading.containing)]
    if reading.where:
        found = _placed(found, reading.where)
    if reading.name and any(fit(each, reading.name) == Fit.NAME for each in found):
        # The middle of a clickable box may be on another of its texts.
        found = [each for each in found if each.role != "generic" or fit(each, reading.name) != Fit.SEGMENT]
    for preferred in need.prefers:
        found = [element for element in found if preferred(element)] or found
    if not reading.name:
        return found
    found = best_named(found, reading.name, containing=reading.containing)
    if reading.ordinal is None:
        spelt_alike = [element for element in found if fold(element.name) == fold(reading.name)]
        if len(spelt_alike) == len(found):  # they differ in letter case alone
            found = [element for element in found if element.name == reading.name] or found
        found = [element for element in found if "icon" not in element.looks] or found  # words on show beat a tooltip
        found = [element for element in found if element.does != url] or found  # a link to the page that is open
    return found


def do_the_same(elements: Sequence[Element]) -> bool:
    if sorted(each.holds for each in elements) == ["range", "text"]:  # a slider and the box that shows its number
        return elements[0].value == elements[1].value and elements[0].name == elements[1].name
    return len(elements) == 1 or (bool(elements[0].does) and all(each.does == elements[0].does for each in elements))


def _placed(found: list[Element], where: Where) -> list[Element]:
    if where.landmark:
        return [element for element in found if where.landmark in element.landmarks]
    ranks = [_rank_of_place(element, where) for element in found]
    best = max(ranks, default=None)
    return [element for element, rank in zip(found, ranks, strict=True) if rank == best and rank[0]]


def _rank_of_place(element: Element, where: Where) -> tuple[Fit, bool, bool]:
    # A row leaves out the words that a control took for its name, but the control is still next to them.
    own_label = [element.name] if element.checked is not None or element.found_by == "beside" else []
    frames = [label.partition("=")[2] for label in element.frame]
    texts = [*(element.cells or element.row), *element.sections, *frames, *own_label]
    return (
        fit_of_texts(texts, where.text, containing=where.containing),
        fold(element.row_title) == fold(where.text),
        fold(where.text) in map(fold, texts),
    )
