"""Several actions on one control become one step, which says what value it was given."""

from __future__ import annotations

from dataclasses import dataclass

from browser_agent.core import actions
from browser_agent.core.actions import Operation, place_of
from browser_agent.core.evidence import FieldValue
from browser_agent.core.field_formats import dates_in
from browser_agent.core.keys import selects_all
from browser_agent.core.names import fit_of_texts
from browser_agent.core.results import Outcome
from browser_agent.core.targets import Target

from .expectations import own_writes
from .recording import Expectation, RecordedStep

_NOTHING = Expectation()
_FIELDS = ("textbox", "searchbox", "combobox", "spinbutton")


@dataclass(frozen=True)
class Opened:
    """A list or a date field that was clicked, and in whose pop-up the following actions may be."""

    position: int
    """Of its step."""
    target: Target
    field: FieldValue
    kind: str

    def as_one_action(self, action: Operation, outcome: Outcome) -> tuple[Operation, Outcome] | None:
        """If this click has set the control."""
        now = next((each.value for each in outcome.effect.fields_after if each.ref == self.field.ref), None)
        if not (isinstance(action, actions.Click) and outcome.target and isinstance(now, str)):
            return None
        before, entry = str(self.field.value), outcome.target.name
        setting: Operation
        if self.field.holds == "choice" and _lists(now, entry) and not _lists(before, entry):
            setting = actions.Select(at=self.target, option=entry)
        elif now != before and len(days := dates_in(now)) == 1 and entry and outcome.effect.ref != self.field.ref:
            setting = actions.Type(at=self.target, text=days.pop().isoformat(), replace=True)
            if self.kind and self.field.holds == "text":  # it takes typed text, in its own format
                setting = setting.model_copy(update={"text": now})
        else:
            return None
        update = {"value": now, "checked": None, "state": "", "field": self.kind, "ref": self.field.ref}
        effect = outcome.effect.model_copy(update=update)
        return setting, outcome.model_copy(update={"target": self.target, "effect": effect})


def _lists(value: str, entry: str) -> bool:
    return bool(entry and fit_of_texts([value, *value.split(", ")], entry))


def opened_by(action: Operation, outcome: Outcome, position: int, before: Opened | None) -> Opened | None:
    effect, target = outcome.effect, outcome.target
    if effect.left_the_page or own_writes(effect):
        return None
    field = next((each for each in effect.fields_before if each.ref == effect.ref), None)
    if isinstance(action, actions.Click) and field and field.holds in ("choice", "date", "text") and target:
        return Opened(position, target, field, effect.field) if target.lasting else None
    is_searching = isinstance(action, actions.Type) and place_of(action) is None and not action.text.endswith("\n")
    turns_a_page = isinstance(action, actions.Click) and before and before.field.holds != "choice" and not field
    now = next((each.value for each in effect.fields_after if before and each.ref == before.field.ref), None)
    if before and before.field.holds == "choice" and is_searching:
        return before
    return before if before and turns_a_page and now == before.field.value and effect.in_overlay else None


def slider_set_by(action: Operation, outcome: Outcome) -> Operation | None:
    """Where a drag ends depends on the layout. The value that it set does not."""
    target, value = outcome.target, outcome.effect.value
    if isinstance(action, actions.Drag) and target and target.role == "slider" and value is not None:
        return actions.Type(at=target, text=value, replace=True)
    return None


def is_same(place: object, target: Target) -> bool:
    left_out = {"offset", "pixels"}
    return isinstance(place, Target) and place.model_dump(exclude=left_out) == target.model_dump(exclude=left_out)


def append(steps: list[RecordedStep], step: RecordedStep) -> None:
    if isinstance(step.action, actions.Type) and step.focus and step.focus.role != "generic":
        step = _with_its_click(steps, step, step.action, step.focus)
    place = place_of(step.action)
    if step.expect != _NOTHING and not (isinstance(place, Target) and place.role in _FIELDS):
        # A click that had no effect is now being retried.
        steps[:] = [
            each
            for each in steps
            if not (isinstance(each.action, actions.Click) and each.action == step.action and each.expect == _NOTHING)
        ]
    steps.append(step)


def _with_its_click(steps: list[RecordedStep], step: RecordedStep, typing: actions.Type, field: Target) -> RecordedStep:
    """Click, select all and type become one step, which does not depend on where the caret was."""
    selected = bool(steps) and isinstance(last := steps[-1].action, actions.Hotkey) and selects_all(last.keys)
    before = steps[: len(steps) - selected]
    clicked = bool(before) and before[-1].action == actions.Click(at=field) and before[-1].expect == _NOTHING
    whole = step.expect.value == typing.text
    if not (clicked or whole):
        return step
    del steps[len(before) - clicked :]
    return step.model_copy(
        update={"action": typing.model_copy(update={"at": field, "replace": whole or selected}), "focus": None}
    )
