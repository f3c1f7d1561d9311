"""When a recording holds only for the values that it was made with."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from browser_agent.core.actions import Click, Select, Type, place_of
from browser_agent.core.placeholders import PLACEHOLDER, names_in, placeholder
from browser_agent.core.targets import Target
from browser_agent.core.text import fold, mentions
from browser_agent.core.values import same_value

from .recording import Answer, RecordedStep
from .templates import SHORTEST_TELLING_VALUE, Values, digest

_AGAIN = re.compile(r"confirm|repeat|again|verify|re-?(enter|type)", re.IGNORECASE)
_FILLERS = {"a", "an", "the", "it", "is", "was", "of", "for", "to", "and", "in", "on", "my", "this"}


def ties_of(steps: Sequence[RecordedStep], answer: Answer | None, values: Values) -> dict[str, str]:
    aims = [[step.action.model_dump(mode="json"), step.check, step.focus and step.focus.model_dump()] for step in steps]
    places = [place.model_dump() for place in answer.places.values()] if answer else []
    written = json.dumps([aims, places], ensure_ascii=False)
    derives = any(is_derived(text, values) for step in steps if (text := entered_by(step)))
    return {
        name: digest(name, value)
        for name, value in values.given.items()
        if derives or placeholder(name) not in written or _may_be_chance(name, value, values.task, steps)
    }


def entered_by(step: RecordedStep) -> str:
    action = step.action
    if isinstance(action, Click) and isinstance(action.at, Target) and action.at.role in ("option", "radio"):
        return action.at.name
    return action.text if isinstance(action, Type) else action.option if isinstance(action, Select) else ""


def is_derived(template: str, values: Values) -> bool:
    """The model made it up, or worked it out, as Paris from France."""
    rest = PLACEHOLDER.sub(" ", template).strip()
    own_words = PLACEHOLDER.sub(" ", values.task)
    if mentions(own_words, rest) or any(same_value(each, rest) for each in re.findall(r"\d[\d.,/-]*\d|\d", own_words)):
        return False
    words = set(re.findall(r"\w+", fold(rest)))
    return any(not mentions(own_words, word) for word in (words - _FILLERS if names_in(template) else words))


def _may_be_chance(name: str, value: str, task: str, steps: Sequence[RecordedStep]) -> bool:
    """Whether a value went to more places than the task gives it, as the name Washington does to the city."""
    places: list[Target] = []
    for step in steps:
        target = place_of(step.action) or step.focus
        entered = getattr(step.action, "text", None) or getattr(step.action, "option", None) or ""
        if isinstance(target, Target) and target not in places:
            clicked = len(value) < SHORTEST_TELLING_VALUE and name in names_in(target.name)
            repeats = _AGAIN.search(target.name) and any(mentions(target.name, each.name) for each in places)
            if (name in names_in(entered) or clicked) and not repeats:
                places.append(target)
    return len(places) > PLACEHOLDER.findall(task).count(name)
