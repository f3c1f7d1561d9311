"""Turns the actions of a run into the steps of a recording."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

from browser_agent.core import actions
from browser_agent.core.actions import Action, place_of
from browser_agent.core.addresses import origin_of
from browser_agent.core.evidence import MESSAGES
from browser_agent.core.results import Effect, Outcome
from browser_agent.core.targets import Target

from . import merging, tool_results
from .banners import dismisses_a_banner
from .expectations import request_line, with_outcome
from .messages import FEW, is_error, passages_of, pattern_for
from .patterns import fits, pattern_of
from .recording import Expectation, RecordedStep
from .story import Story
from .templates import NotRecordable, Values


class Recorder:
    def __init__(self, values: Values, earlier: Sequence[RecordedStep] = (), answers: Sequence[str] = ()) -> None:
        self._values = values = copy.copy(values)  # it learns each result only when that comes
        self._steps = list(earlier)
        self._story = Story(values, answers=tuple(answers))
        self._despite: dict[str, None] = {}
        self._brought_up: set[str] = set()
        self._trailing_scrolls: list[RecordedStep] = []
        self._idle_click: RecordedStep | None = None
        self._opened: merging.Opened | None = None
        for step in earlier:
            self._note_entry(step)

    @property
    def steps(self) -> tuple[RecordedStep, ...]:
        return (*self._steps, *self._trailing_scrolls)

    @property
    def despite(self) -> tuple[str, ...]:
        required = {text for step in self.steps for text in (*step.expect.says, *step.expect.requests)}
        return tuple(each for each in self._despite if each and each not in required)

    def add(self, number: int, url: str, done: Sequence[Action], outcomes: Sequence[Outcome]) -> None:
        """One step of the run. Raises `NotRecordable`."""
        for action, outcome in zip(done, outcomes, strict=False):
            try:
                if isinstance(action, actions.CallUser):
                    raise NotRecordable("it needed an answer from a person. Put that answer in a variable or a secret")
                if isinstance(action, actions.CallTool) and outcome.sent:
                    if not outcome.ok:
                        raise NotRecordable("a tool failed in it, which may have decided the steps after it")
                    self._steps.append(tool_results.recorded_call(action, outcome, self._values))
                elif not isinstance(action, actions.Terminal) and outcome.ok and outcome.sent:
                    self._note_background(outcome.effect)
                    self._add(outcome.done_as or action, outcome, url, as_asked=outcome.done_as is None)
                self._values.learn(outcome.kept)
            except NotRecordable as error:
                raise NotRecordable(f"step {number} cannot be replayed, since {error}") from None

    def assign_to(self, number: int) -> None:
        """Says which of the user's steps the last additions carry out."""
        for steps in (self._steps, self._trailing_scrolls):
            steps[:] = [step if step.number else step.model_copy(update={"number": number}) for step in steps]

    def _add(self, action: Any, outcome: Outcome, url: str, *, as_asked: bool) -> None:
        effect = outcome.effect
        stirred = effect.mutated or effect.requested or effect.left_the_page or effect.download
        if isinstance(action, actions.Wait):
            return self._add_wait(action, effect)
        if isinstance(action, actions.Find):
            return self._steps.append(self._template(action, outcome, url, as_asked=True))
        if outcome.in_widget and not stirred:
            return None
        if (
            isinstance(action, actions.Pointing)
            and effect.changed is False
            and _is_inert(outcome.target)
            and not stirred
        ):
            lasts = outcome.target and outcome.target.lasting
            self._idle_click = self._template(action, outcome, url, as_asked=as_asked) if lasts else None
            return None
        if self._opened and (setting := self._opened.as_one_action(action, outcome)):
            del self._steps[self._opened.position :]
            action, outcome, as_asked = *setting, False
            effect = outcome.effect
        action = merging.slider_set_by(action, outcome) or action
        step = self._template(action, outcome, url, as_asked=as_asked)
        self._note_entry(step)
        self._story.worked.add(effect.ref)
        if isinstance(action, actions.Scroll):
            # Replay scrolls to its targets itself, so a scroll counts only if it loads something or ends the task.
            (self._steps if stirred else self._trailing_scrolls).append(step)
            return None
        self._trailing_scrolls = []
        if self._idle_click and step.focus and merging.is_same(place_of(self._idle_click.action), step.focus):
            self._steps.append(self._idle_click)  # it gave the focus to a field that cannot be seen into
        self._idle_click = None
        merging.append(self._steps, self._with_outcome(step, effect, url))
        self._opened = merging.opened_by(action, outcome, len(self._steps) - 1, self._opened)
        return None

    def _with_outcome(self, step: RecordedStep, effect: Effect, url: str) -> RecordedStep:
        story = self._story
        if dismisses_a_banner(step.action, effect) and not self._brought_up & set(effect.vanished):
            gone = pattern_of(max(effect.vanished, key=len), self._values)
            return step.model_copy(update={"expect": Expectation(gone=(gone,)), "optional": True})
        step = with_outcome(step, effect, story, url)
        if not effect.left_the_page:
            self._brought_up |= set(effect.appeared)
        story.said |= {each.text for each in passages_of(effect) if each.is_new and each.kind in MESSAGES}
        aimed = place_of(step.action)
        opens = self._values.varies(aimed.model_dump_json() if aimed else getattr(step.action, "url", None) or "")
        story.subject_varies |= opens or any(map(self._values.varies, step.expect.sends))
        return step

    def _note_entry(self, step: RecordedStep) -> None:
        self._story.has_used_a_variable |= self._values.varies(step.action.model_dump_json())
        if not isinstance(step.action, actions.OpenApp) and (
            entered := (getattr(step.action, "text", None) or getattr(step.action, "option", "")).strip()
        ):
            self._story.entered.append(entered)

    def _note_background(self, effect: Effect) -> None:
        story = self._story
        for field in (*effect.fields_before, *effect.fields_after):
            story.first_held.setdefault(field.ref, field.value)
        for passage in passages_of(effect):
            if is_error(passage, self._values):
                self._despite[pattern_for(passage, story, effect.url or "")] = None
        for request in effect.requests:
            if request.status and (request.writes or not request.accepted):
                self._despite[request_line(request, story) + ("" if request.accepted else f" {request.status}")] = None

    def _add_wait(self, action: actions.Wait, effect: Effect) -> None:
        """A wait's effect runs from the action before it. What it no longer holds, such as "Loading", was passing."""
        if action.check:
            subject = action.subject and self._values.lift_target(action.subject)
            self._steps.append(RecordedStep(action=actions.Wait(), check=action.check, subject=subject))
            return
        if self._steps and isinstance(self._steps[-1].action, actions.Wait) and not self._steps[-1].check:
            self._steps.pop()
        if not self._steps:
            return
        last, news = self._steps[-1], [each for each in passages_of(effect) if each.is_new]
        gone = [text for text in last.expect.says if not any(fits(text, each.text, self._values) for each in news)]
        said = [each for each in news if each.kind in MESSAGES and not (each.by_chance and each.kind != "message")]
        plain = [each for each in news if each.kind in ("heading", "subheading", "plain")]
        late = [pattern_for(each, self._story) for each in said or (plain if len(plain) <= FEW else plain[:1])]
        shows = tuple(dict.fromkeys(text for text in late if text and text not in last.expect.says))
        update: dict[str, object] = {"says": tuple(text for text in last.expect.says if not (shows and text in gone))}
        if effect.url:
            update["url"] = self._values.path_pattern(effect.url, last_varies=False)
        self._steps[-1] = last.model_copy(update={"expect": last.expect.model_copy(update=update)})
        if shows:
            self._steps.append(RecordedStep(action=actions.Wait(), expect=Expectation(shows=shows)))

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
                    f"nothing but a position or a figure tells {target or 'its target'} from others like it. "
                    "It needs a name that they lack, in its own label or in its row"
                )
        for name in ("text", "option"):
            if text := getattr(action, name, None):
                from_page = not as_asked or (name == "option" and "{{" not in text)
                named = tool_results.with_names(text, values)
                update[name] = named if named != text else values.lift(text, from_page=from_page)
        if isinstance(action, actions.Upload):
            update["files"] = tuple(values.lift(name, from_page=False) for name in action.files)
        if address := getattr(action, "url", None):
            portable = values.without_sites(values.lift(address, from_page=False))
            update["url"] = (
                portable.removeprefix(origin_of(url)) or "/" if origin_of(portable) == origin_of(url) else portable
            )
        takes_keys = isinstance(action, actions.Hotkey | actions.Type) and place_of(action) is None
        focus = values.lift_target(outcome.target) if takes_keys and outcome.target and outcome.target.lasting else None
        step = RecordedStep(action=action.model_copy(update=update), focus=focus)
        tool_results.check_traced(step, values)
        return step


def _is_inert(target: Target | None) -> bool:
    return target is None or target.role in ("generic", "heading", "img")
