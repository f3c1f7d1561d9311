"""Follows a tool's result into the steps after it, so that a replay uses the new one."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from browser_agent.core.actions import CallTool, place_of
from browser_agent.core.placeholders import PLACEHOLDER, names_in, placeholder
from browser_agent.core.redactor import map_text
from browser_agent.core.results import Outcome
from browser_agent.core.targets import Target
from browser_agent.core.text import mentions, quote

from .recording import RecordedStep
from .templates import SHORTEST_TELLING_VALUE, NotRecordable, Values, digest
from .ties import entered_by, is_derived


def with_names(text: str, values: Values) -> str:
    """An entered text that is one value of a result, as that value's name."""
    typed = text.removesuffix("\n")
    names = [name for name, value in values.results.items() if value == typed]
    if not (typed and names) or mentions(values.task, typed) or typed in values.given.values():
        return text
    if len(names) > 1:
        raise NotRecordable(f"{' and '.join(names[:2])} have the same value, so it cannot be told which was used")
    return placeholder(names[0]) + text[len(typed) :]


def recorded_call(action: CallTool, outcome: Outcome, values: Values) -> RecordedStep:
    def lift(text: str) -> str:
        for name, file in values.results.items():
            if name.startswith("download") and re.split(r"[/\\]", text)[-1] == file:
                return text.removesuffix(file) + placeholder(name)
        template = values.lift(with_names(text, values), from_page=False)
        _check_entry(template, values)
        return template

    def lift_number(value: Any) -> Any:
        if isinstance(value, list | dict):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            if any(lift_number(item) != item for _, item in items):
                raise NotRecordable("a number inside a tool's argument may have come from a result")
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return template if is_number and names_in(template := lift(str(value))) else value

    if not outcome.kept:
        raise NotRecordable(f"the result of {action.name} is too large to follow, or holds a secret")
    arguments = map_text(action.arguments, lift, ours=False)
    update = {
        "arguments": {name: lift_number(value) for name, value in arguments.items()},
        "keep_as": next(iter(outcome.kept)).partition(".")[0],
    }
    return RecordedStep(action=action.model_copy(update=update), returned=digests_of(outcome.kept))


def check_traced(step: RecordedStep, values: Values) -> None:
    """Raises `NotRecordable` if a step holds something that may have come out of a result, in some other form."""
    _check_entry(entered_by(step), values)
    target = place_of(step.action)
    texts = [target.name, *target.within] if isinstance(target, Target) else []
    texts += re.split("[/?&=#]", getattr(step.action, "url", None) or "")
    results = _of_tools(values)
    for text in (PLACEHOLDER.sub(" ", each).strip() for each in texts):
        is_telling = len(text) >= SHORTEST_TELLING_VALUE or text.isdigit()
        if is_telling and not mentions(values.task, text) and any(mentions(each, text) for each in results):
            raise NotRecordable(_untraced(text))


def digests_of(kept: Mapping[str, str]) -> dict[str, str]:
    return {name: digest(value) for name, value in kept.items()}


def objection(step: RecordedStep, later: Sequence[RecordedStep], now: Mapping[str, str]) -> str:
    """Why the steps that a model chose for the recorded result may be wrong for this one."""
    assert isinstance(step.action, CallTool)
    if now.keys() != step.returned.keys():
        return "its result has other parts than the recorded one, such as more rows"
    texts = _texts_in([each.action.model_dump(mode="json", exclude_defaults=True) for each in later])
    used = names_in(" ".join(texts))
    changed = [name for name in now if now[name] != step.returned[name] and name not in used] if later else []
    if changed and step.action.keep_as not in {name.partition(".")[0] for name in used}:
        return "its result differs from the recorded one, and no step uses it, so it may have decided the steps"
    # A yes or no, or a value that the steps spell out, was not followed.
    fixed = {digest(text.strip()) for text in ("true", "false", *texts)}
    name = next((name for name in changed if step.returned[name] in fixed), None)
    return f"{name} differs from the recorded one, and may have decided the steps" if name else ""


def _texts_in(data: Any) -> list[str]:
    if isinstance(data, dict | list):
        items = [*data, *data.values()] if isinstance(data, dict) else data
        return [text for item in items for text in _texts_in(item)]
    return [data if isinstance(data, str) else json.dumps(data)]


def _check_entry(template: str, values: Values) -> None:
    if template and _of_tools(values) and is_derived(template, values):
        raise NotRecordable(_untraced(template))


def _of_tools(values: Values) -> list[str]:
    """Of JSON only the values, since its keys are often the names of the page's fields too."""
    wholes = {name.partition(".")[0] for name in values.results if "." in name}
    return [value for name, value in values.results.items() if name not in wholes and not name.startswith("download")]


def _untraced(text: str) -> str:
    return (
        f"{quote(text)} cannot be traced to the task or to one value of a tool's result. Let the tool return it as one"
    )
