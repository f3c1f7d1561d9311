"""Turns the steps of a finished run into the steps of a recording."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from browser_agent.core import actions
from browser_agent.core.actions import Operation, place_of
from browser_agent.core.addresses import origin_of
from browser_agent.core.keys import selects_all
from browser_agent.core.placeholders import PLACEHOLDER, names_in
from browser_agent.core.results import Outcome, Step
from browser_agent.core.targets import Target
from browser_agent.core.text import mentions

from .expectations import dismisses_a_banner, expectation_of, telling_lines
from .recording import Expectation, RecordedStep
from .templates import SHORTEST_TELLING_VALUE, NotRecordable, Values

_NOTHING = Expectation()
_AGAIN = re.compile(r"confirm|repeat|again|verify|re-?(enter|type)", re.IGNORECASE)
_FIELDS = ("textbox", "searchbox", "combobox", "spinbutton")


class Recorder:
    def __init__(self, values: Values, earlier: Sequence[RecordedStep] = ()) -> None:
        self._values = values
        self._steps = list(earlier)
        self._brought_up: set[str] = set()
        self._trailing_scrolls: list[RecordedStep] = []

    def steps_of(self, steps: Sequence[Step]) -> tuple[RecordedStep, ...]:
        """Raises `NotRecordable`."""
        for step in steps:
            for action, outcome in zip(step.decision.actions, step.outcomes, strict=False):
                if isinstance(action, actions.CallUser):
                    raise NotRecordable("it needed an answer from a person, which a replay would not have")
                if not isinstance(action, actions.Terminal) and outcome.ok and outcome.sent:
                    self._add(outcome.done_as or action, outcome, step.url, as_asked=outcome.done_as is None)
        return (*self._steps, *self._trailing_scrolls)

    def _add(self, action: Any, outcome: Outcome, url: str, *, as_asked: bool) -> None:
        effect = outcome.effect
        stirred = effect.mutated or effect.requested or effect.left_the_page or effect.download
        if isinstance(action, actions.Wait):
            return self._add_wait(action, outcome)
        missed = isinstance(action, actions.Pointing) and effect.changed is False and _is_inert(outcome.target)
        if (outcome.in_widget or missed) and not stirred:
            return None
        step = self._template(action, outcome, url, as_asked=as_asked)
        varying = any(self._values.varies(each.action.model_dump_json()) for each in (*self._steps, step))
        target = place_of(step.action)
        expect = expectation_of(
            step.action, target if isinstance(target, Target) else None, effect, self._values, varying=varying
        )
        optional = dismisses_a_banner(step.action, effect) and not self._brought_up & set(effect.vanished)
        if optional:
            expect = Expectation(vanishes=(self._values.line_pattern(max(effect.vanished, key=len)),))
        if not effect.left_the_page:
            self._brought_up |= set(effect.appeared)
        if isinstance(action, actions.Scroll):
            # Replay scrolls to its targets itself, so a scroll counts only if it loads something or ends the task.
            (self._steps if stirred else self._trailing_scrolls).append(step)
            return None
        self._trailing_scrolls = []
        if isinstance(action, actions.Hover):
            expect = Expectation(shows=expect.appears[:1])  # the pointer may be there already
        self._append(step.model_copy(update={"expect": expect, "optional": optional}))
        return None

    def _add_wait(self, action: actions.Wait, outcome: Outcome) -> None:
        """A wait's effect runs from the action before it. What it no longer holds, such as "Loading", was passing."""
        effect = outcome.effect
        shows = (
            (action.until,) if action.until else telling_lines(effect, self._values, varying=bool(self._values.used))
        )
        if self._steps and isinstance(self._steps[-1].action, actions.Wait) and not action.until:
            self._steps.pop()
        if self._steps and not action.until:
            last = self._steps[-1]
            lasting = [
                each
                for each in last.expect.appears
                if any(self._values.fits_line(each, line) for line in effect.appeared)
            ]
            update: dict[str, object] = {
                "appears": tuple(lasting),
                "changes": last.expect.changes or len(lasting) < len(last.expect.appears),
            }
            if effect.url:
                update["url"] = self._values.path_pattern(effect.url, last_varies=False)
            self._steps[-1] = last.model_copy(update={"expect": last.expect.model_copy(update=update)})
            shows = tuple(each for each in shows if each not in lasting)
        if shows:
            self._steps.append(RecordedStep(action=actions.Wait(), expect=Expectation(shows=shows)))

    def _append(self, step: RecordedStep) -> None:
        if isinstance(step.action, actions.Type) and step.focus:
            step = self._with_its_click(step, step.action, step.focus)
        tried = [each for each in self._steps if each.expect == _NOTHING and isinstance(each.action, actions.Click)]
        for earlier in tried:  # it had no effect, and is now being retried
            if earlier.action == step.action and step.expect != _NOTHING and not _is_field(place_of(step.action)):
                self._steps.remove(earlier)
        self._steps.append(step)

    def _with_its_click(self, step: RecordedStep, typing: actions.Type, field: Target) -> RecordedStep:
        """Click, select all and type become one step, which does not depend on where the caret was."""
        selected = bool(self._steps) and _selects_all(self._steps[-1])
        before = self._steps[: len(self._steps) - selected]
        clicked = bool(before) and before[-1].action == actions.Click(at=field) and before[-1].expect == _NOTHING
        whole = step.expect.value == typing.text
        if not (clicked or whole):
            return step
        self._steps = before[: len(before) - clicked]
        return step.model_copy(
            update={"action": typing.model_copy(update={"at": field, "replace": whole or selected}), "focus": None}
        )

    def _template(self, action: Any, outcome: Outcome, url: str, *, as_asked: bool) -> RecordedStep:
        values = self._values
        update: dict[str, Any] = {}
        for name, target in (("at", outcome.target), ("to", outcome.end_target)):
            if place_of(action, name) is None:
                continue
            if target and target.lasting:
                update[name] = values.lift_target(target)
            elif isinstance(action, actions.Scroll):
                update[name] = None
            else:
                raise NotRecordable(
                    f"only its position tells {target or 'a target'} from others. Give it a name or a label"
                )
        for name in ("text", "option"):
            if text := getattr(action, name, None):
                update[name] = values.lift(text, from_page=not as_asked or (name == "option" and "{{" not in text))
        if isinstance(action, actions.Upload):
            update["files"] = tuple(values.lift(name, from_page=False) for name in action.files)
        if address := getattr(action, "url", None):
            portable = values.without_sites(values.lift(address, from_page=False))
            update["url"] = (
                portable.removeprefix(origin_of(url)) or "/" if origin_of(portable) == origin_of(url) else portable
            )
        takes_keys = isinstance(action, actions.Hotkey | actions.Type) and place_of(action) is None
        focus = values.lift_target(outcome.target) if takes_keys and outcome.target and outcome.target.lasting else None
        return RecordedStep(action=action.model_copy(update=update), focus=focus)


def may_be_chance(name: str, value: str, task: str, steps: Sequence[RecordedStep]) -> bool:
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


def _is_inert(target: Target | None) -> bool:
    return target is None or target.role in ("generic", "heading", "img")


def _is_field(place: object) -> bool:
    return isinstance(place, Target) and place.role in _FIELDS


def _selects_all(step: RecordedStep) -> bool:
    action: Operation = step.action
    return isinstance(action, actions.Hotkey) and selects_all(action.keys)
