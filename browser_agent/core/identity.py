"""The one describer and the one resolver: from an element to a lasting `Target`, and back."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .errors import TargetError
from .targets import Element, Target
from .text import MOMENT, fold, mentions

_COUNT_BADGE = re.compile(r" ?\(\d+\)$")
_GENERATED = re.compile(r"\d{4}|\bnow\b")
_AMOUNT = re.compile(r"[$€£¥] ?\d|\d ?[€%]|^[\d.,]+ \w+")
_FIGURE = re.compile(r"[-+−(]? ?(?:[$€£¥₹]|[A-Z]{3} )? ?\d[\d.,' ]*(?: ?[€%$£¥]| [A-Za-z]{1,3})?\)?")
_COMMON_WORDS = {"the", "and", "for", "with", "from", "you", "your", "this", "that", "all", "new", "com"}
_FIELDS = {"textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"}


def lasting_name(role: str, name: str) -> str:
    """A link stays the same link when its count changes, as in "Cart (2)". A button does not: "Delete (200)"."""
    return _COUNT_BADGE.sub("", name) if role in ("link", "tab") else name


def is_twin(target: Target, element: Element) -> bool:
    names = [fold(lasting_name(element.role, name)) for name in (element.name, *filter(None, [element.spoken_name]))]
    return (
        element.role == target.role
        and fold(lasting_name(target.role, target.name)) in names
        and element.frame == target.frame
    )


def identify(element: Element, page: Sequence[Element], task: str = "") -> Target:
    """Describes `element` so that it differs from its twins in `page`, and from rows that may come later."""
    target = Target(role=element.role, name=element.name, frame=element.frame, found_by=element.found_by)
    twins = [other for other in page if is_twin(target, other) and other.ref != element.ref and not other.covered]
    twins = [twin for twin in twins if not (element.does and twin.does == element.does)]
    context = list(dict.fromkeys([*element.row, *element.sections]))

    def rivals(texts: set[str]) -> list[Element]:
        return [twin for twin in twins if _lies_within(twin, [text for text in context if text in texts])]

    chosen = _natural_key(element, twins, task)
    for text in sorted(context, key=is_volatile):
        if not (_is_row_number(element, text) or _is_a_figure(element, text)) and len(rivals(chosen | {text})) < len(
            rivals(chosen)
        ):
            chosen.add(text)
    within = tuple(text for text in context if text in chosen)
    container = element.row_role if within and chosen <= set(element.row) else ""
    target = target.model_copy(update={"within": within, "container": container})

    left = rivals(chosen)
    if element.key and (left or not element.name):
        target = target.model_copy(update={"key": element.key})
        left = [twin for twin in left if twin.key == element.key]
    if left and element.editable:
        boxes = [other.ref for other in matching(target, page) if not other.covered]
        if element.ref in boxes:
            target = target.model_copy(update={"ordinal": (boxes.index(element.ref) + 1, len(boxes))})
    return target


def matching(target: Target, page: Sequence[Element]) -> list[Element]:
    return [
        element
        for element in page
        if is_twin(target, element) and _lies_within(element, target.within) and target.key in ("", element.key)
    ]


def resolve(target: Target, page: Sequence[Element]) -> Element:
    """The one element of `page` that `target` describes."""
    found = matching(target, page)
    found = [element for element in found if not element.covered] or found
    if not found:
        raise TargetError(f"there is no {target}{nearest(page)}")
    if target.ordinal:
        which, count = target.ordinal
        if len(found) != count:
            raise TargetError(f"there were {count} of {target}, and now there are {len(found)}")
        return found[which - 1]
    if len(found) > 1 and not (found[0].does and all(other.does == found[0].does for other in found)):
        raise TargetError(f"{len(found)} elements fit {target}")
    return found[0]


def nearest(elements: Sequence[Element]) -> str:
    return "; found " + ", ".join(str(element.target) for element in elements[:5]) if elements else ""


def _natural_key(element: Element, twins: Sequence[Element], task: str) -> set[str]:
    """What names the element's row or section even while it has no twin, since a later page may show another."""
    texts = [text for text in element.row if not _is_row_number(element, text)]
    named = {text for text in texts if len(text) > 1 and mentions(task, text)}
    named |= {text for text in texts if not element.row_title and is_alluded_to(text, task, element.name)}
    in_a_row = (
        twins
        or "row" in element.landmarks
        or not (element.role in _FIELDS or (element.role == "link" and not element.row_role))
    )
    if texts and in_a_row:
        steady = [text for text in texts if not (is_volatile(text) or _is_a_figure(element, text))]
        if element.row_title and "dialog" not in element.landmarks:
            return {element.row_title, *named}
        if named & set(steady[:1]):  # the task calls the row by its name, which outlasts its id and its status
            return named
        own = [text for text in steady if not any(text in twin.row for twin in twins)]
        leading_id = [text for text in texts[:1] if re.fullmatch(r"#?\d+", text)]
        return {*leading_id, *steady[:1], *own[:2], *named}
    if element.sections and element.role not in _FIELDS and not named and "navigation" not in element.landmarks:
        title = element.sections[0]
        is_steady = element.local_section and not (_GENERATED.search(title) or MOMENT.search(title) or len(title) > 60)
        if is_steady or mentions(task, title) or is_alluded_to(title, task, element.name):
            return {title}
    return named if element.role not in _FIELDS else set()


def is_alluded_to(text: str, task: str, own_name: str = "") -> bool:
    """Whether the task uses a word of a short text, as "Ann's order" does of "Ann Lee"."""
    words = re.findall(r"[^\W_]+", fold(text))
    telling = [word for word in words if len(word) >= 3 and word not in _COMMON_WORDS and not mentions(own_name, word)]
    return (
        len(words) <= 4
        and not (MOMENT.search(text) or _AMOUNT.search(text))
        and any(mentions(task, word) for word in telling)
    )


def _lies_within(element: Element, texts: Sequence[str]) -> bool:
    # In order, so that "from Ann, to Bob" is not "from Bob, to Ann".
    context = (fold(text) for text in (*element.row, *element.sections))
    return all(fold(text) in context for text in texts)


def is_volatile(text: str) -> bool:
    """Dates, prices and counts change while the row stays the same row."""
    return not any(char.isalpha() for char in MOMENT.sub("", text)) or bool(_AMOUNT.search(text))


def _is_row_number(element: Element, text: str) -> bool:
    return text.strip("#.") == str(element.row_number)


def _is_a_figure(element: Element, text: str) -> bool:
    """A price or a count may pass to another row. A number at the start of a row is its id."""
    is_id = element.row[:1] == (text,) and re.fullmatch(r"#?\d+", text)
    return bool(not is_id and _FIGURE.fullmatch(text))
