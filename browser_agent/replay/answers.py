"""An answer that stood on the page is recorded by its place, and read from there again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from browser_agent.core.evidence import Passage
from browser_agent.core.identity import is_volatile
from browser_agent.core.names import undecorated
from browser_agent.core.text import MOMENT, fold, mentions
from browser_agent.core.values import same_value

from .patterns import fits, pattern_of
from .recording import Answer, AnswerPlace
from .templates import Values

SLOT = "<answer>"
_NUMBER = r"-?\d+(?:[.,]\d+)*"
_ASKS = re.compile(
    r"[?？]|\b(what|which|who|when|where|how|whether|find|get|read|report|tell|return|look up|extract|give|list|count"
    r"|answer|say)\b|多少|什么|哪|查",
    re.IGNORECASE,
)
# The answer to such a question moves to another place when the data change.
_COMPARES = re.compile(
    r"\b(\w{3,}est|best|worst|most|least|last|first|top|max\w*|min\w*|sum"
    r"|average|more|less|fewer|cheaper|how many|count)\b"
)
_NO_SUPERLATIVES = {"request", "interest", "guest", "suggest", "contest", "manifest", "digest", "forest", "harvest"}
_FILLERS = {"the", "a", "an", "is", "are", "was", "of", "for", "it", "its", "s", "has", "costs", "in", "at", "answer"}


def is_remark(said: str, task: str) -> bool:
    """Such as "I have placed the order", for a task that asks nothing."""
    reads_so = len(said.split()) >= 3 or re.match(r"(?i)\W*(done|ok|finished|success|complete|task)|已|完成|任务", said)
    return bool(reads_so and not _ASKS.search(re.sub(r'"[^"]*"|\S+://\S+', "", task)))


def places_of(value: Any, page: Sequence[Passage], values: Values) -> dict[str, AnswerPlace]:
    """Empty unless every part of the answer has exactly one place."""
    if isinstance(value, dict):
        found = {key: _place_of(part, page, values, key.replace("_", " ")) for key, part in value.items()}
    elif place := _place_of(value, page, values):
        found = {"": place}
    else:
        found = {part: _place_of(part, page, values) for part in _parts_of_sentence(value, page, values)}
    return {key: place for key, place in found.items() if place} if all(found.values()) else {}


def texts_of(answer: Answer | None) -> list[str]:
    if answer is None or answer.is_remark:
        return []
    parts = answer.value.values() if isinstance(answer.value, dict) else [*filter(None, answer.places), answer.value]
    return [str(part) for part in parts if str(part).strip()]


def read(answer: Answer, page: Sequence[Passage], values: Values) -> Any:
    """None unless each place is there exactly once."""
    recorded = answer.value
    parts = recorded if isinstance(recorded, dict) else {key: key or recorded for key in answer.places}
    now = {key: _read(place, parts.get(key), page, values) for key, place in answer.places.items()}
    if not now or None in now.values():
        return None
    if isinstance(recorded, dict) or "" in now:
        return now.get("", now)
    known = "|".join(map(re.escape, sorted(now, key=len, reverse=True)))
    return "".join(str(now[part]) if part in now else values.fill(part) for part in re.split(f"({known})", recorded))


def _parts_of_sentence(sentence: Any, page: Sequence[Passage], values: Values) -> list[str]:
    """The figures of "The total is 88.16", if its other words claim nothing."""
    if not isinstance(sentence, str) or len(sentence) > 300:
        return []
    rest, parts = values.lift(sentence), []
    texts = sorted({each.text for each in page if mentions(sentence, each.text)}, key=len, reverse=True)
    for part in (*texts, *re.findall(rf"[$€£¥]?{_NUMBER}", sentence)):
        if part in rest and not (values.task_says(part) or values.task_alludes_to(part)):
            parts.append(part)
            rest = rest.replace(part, " ")
    words = set(re.findall(r"\w+", fold(re.sub(r"\{\{.*?\}\}", "", rest)))) - _FILLERS
    return parts if all(map(values.task_says, words)) else []


def _place_of(value: Any, page: Sequence[Passage], values: Values, key: str = "") -> AnswerPlace | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
        return None
    places = []
    for at, passage in enumerate(page):
        for start, end in _spans(value, passage.text):
            text = passage.text
            around = [pattern_of(part, values) if part.strip() else part for part in (text[:start], text[end:])]
            place = _anchored(AnswerPlace(text=SLOT.join(around)), at, page, values, key)
            if place and _read(place, value, page, values) == value and place not in places:
                places.append(place)
    return places[0] if len(places) == 1 else None


def _spans(value: str | int | float, text: str) -> list[tuple[int, int]]:
    if isinstance(value, str):
        return [found.span() for found in re.finditer(rf"(?<![\w.,-]){re.escape(value)}(?!\w|[.,]\d)", text)]
    return [found.span() for found in re.finditer(_NUMBER, text) if same_value(str(value), found[0])]


def _anchored(place: AnswerPlace, at: int, page: Sequence[Passage], values: Values, key: str) -> AnswerPlace | None:
    """Only by words that the task asks for, or by a label. A neighbour that merely happens to be there will not do."""
    passage, before = page[at], page[at - 1] if at else Passage(text="")
    own_words = place.text.replace(SLOT, "")
    label = passage.column or (own_words if re.search(r"[^\W\d]{3}", place.text.partition(SLOT)[0]) else before.text)
    compared = set(_COMPARES.findall(fold(values.task))) - _NO_SUPERLATIVES
    is_asked_for = values.task_alludes_to(label) or values.task_says(label) or mentions(label, key)
    if any(not (mentions(label, word) or (word in ("how many", "count") and is_asked_for)) for word in compared):
        return None
    if passage.row_number:
        cells = [each.text for each in page if each.row_number == passage.row_number and each is not passage]
        names = [text for text in cells if len(text) > 1 and values.task_says(text)]
        names = names or [text for text in cells if values.task_alludes_to(text) and not is_volatile(text)]
        is_alone = len({each.row_number for each in page if each.column == passage.column and each.row_number}) == 1
        if not (names or (passage.column and is_alone)):
            return None
        place = place.model_copy(
            update={"row": pattern_of(names[0], values) if names else "", "column": passage.column}
        )
        if passage.column or label == own_words or place.text != SLOT:
            return place
        return place.model_copy(update={"after": pattern_of(before.text, values)})
    if label == own_words:
        return place
    if (is_asked_for or label.endswith(":")) and not MOMENT.search(label):
        return place.model_copy(update={"after": pattern_of(label, values)})
    return None


def _read(place: AnswerPlace, recorded: Any, page: Sequence[Passage], values: Values) -> Any:
    rows = {each.row_number for each in page if each.row_number and place.row and fits(place.row, each.text, values)}
    found = []
    for before, passage in zip((Passage(text=""), *page), page, strict=False):
        if (place.row and passage.row_number not in rows) or undecorated(passage.column) != undecorated(place.column):
            continue
        if place.column and not passage.row_number:
            continue
        if not place.after or fits(place.after, before.text, values):
            found += _slots(place, recorded, passage.text, values)
    return found[0] if len(found) == 1 and len(rows) <= 1 else None


def _slots(place: AnswerPlace, recorded: Any, text: str, values: Values) -> list[Any]:
    """What stands in the slot, if it is of the recorded sort: "Not found" is no price."""
    start, _, end = place.text.partition(SLOT)
    edges = [
        0,
        *(found.end() for found in re.finditer(r"\W(?<![.,])|[.,](?!\d)|(?=\W)(?![.,]\d)", text[:500])),
        len(text),
    ]
    starts = [at for at in dict.fromkeys(edges) if fits(start, text[:at], values)]
    ends = [at for at in dict.fromkeys(edges) if fits(end, text[at:], values)] if starts else []
    slot = text[starts[0] : ends[-1]].strip() if ends else ""
    if not slot or _sort_of(slot) != _sort_of(str(recorded)):
        return []
    if isinstance(recorded, str):
        return [slot]
    readings = (slot.replace(",", ""), slot.replace(".", "").replace(",", "."))
    number = next((each for each in readings if each.count(".") < 2 and same_value(each, slot)), None)
    return [float(number) if "." in number else int(number)] if number else []


def _sort_of(text: str) -> str:
    return "number" if re.fullmatch(_NUMBER, text) else "figure" if re.search(r"\d", text) else "words"
