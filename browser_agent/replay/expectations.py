"""What to remember of a step's effect."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from browser_agent.core.actions import Hover, Operation, Select, Type, place_of
from browser_agent.core.evidence import MESSAGES, Passage, Request
from browser_agent.core.identity import is_volatile
from browser_agent.core.results import Effect
from browser_agent.core.seeing import shows
from browser_agent.core.targets import Target
from browser_agent.core.text import fold

from . import forms
from .messages import news_of, passages_of, pattern_for, telling
from .patterns import pattern_of
from .recording import Expectation, RecordedStep
from .story import Story, is_the_value, repeats
from .templates import path_of

_SPECIAL_FIELDS = {"password", "date", "time", "datetime-local", "month", "week", "color"}
_FIELDS = ("textbox", "searchbox", "combobox", "spinbutton", "listbox")
_PASSING_CLASS = re.compile(r"\d|focus|hover|ripple|press|wave|touch|enter|leav|anim|transition|loading|busy", re.I)
_MOST_ECHOES = 4


def with_outcome(step: RecordedStep, effect: Effect, story: Story, url: str) -> RecordedStep:
    """`step` is already a template, and `url` the address before it."""
    return _Outcome(step, effect, story, url).recorded()


def own_writes(effect: Effect) -> list[Request]:
    return [each for each in effect.requests if each.writes and not each.unprompted]


def request_line(request: Request, story: Story) -> str:
    return f"{request.method} {story.values.path_pattern(request.url, last_varies=False)}"


def carries(requests: Iterable[Request], value: str) -> bool:
    return any(
        is_the_value(value, sent) or (len(value) > 2 and shows(sent, value))
        for each in requests
        for sent in each.values
    )


@dataclass
class _Outcome:
    step: RecordedStep
    effect: Effect
    story: Story
    url: str

    def __post_init__(self) -> None:
        place = place_of(self.step.action) or self.step.focus
        self.target = place if isinstance(place, Target) else Target(role="")
        self.values = self.story.values
        self.writes = [each for each in own_writes(self.effect) if each.status]
        self.aimed_by_value = self.values.varies(f"{self.target.name} {' '.join(self.target.within)}")
        self.same_path = not self.effect.tab and path_of(self.effect.url or self.url) == path_of(self.url)
        self.varying: list[str] = []

    def recorded(self) -> RecordedStep:
        action, effect = self.step.action, self.effect
        expect = self._of_the_control().model_copy(update=self._of_requests(self.writes or self._searches()))
        fills_in = self._fills_in(action)
        if isinstance(action, Hover):  # the pointer may be there already
            expect = Expectation(shows=self._patterns(news_of(effect, self.story)[:1]))
        elif effect.tab in ("closed", "switched"):  # what that tab says is no news
            pass
        elif self.writes or effect.left_the_page or not fills_in:
            expect = expect.model_copy(update=self._of_the_page())
            expect = expect if expect != Expectation() else expect.model_copy(update=self._last_resort())
        elif not isinstance(action, Type):
            notices = [each for each in news_of(effect, self.story) if each.kind == "toast"]
            expect = expect.model_copy(update={"says": self._patterns(notices)})
        form, varying = forms.form_of(effect, self.story) if not fills_in and self._sends(expect) else ({}, [])
        if isinstance(action, Type):  # it is filled by this very step
            form.pop(pattern_of(self.target.name, self.values), None)
        update = {
            "form": {name: value for name, value in form.items() if name not in varying},
            "form_with_recorded_values": {name: value for name, value in form.items() if name in varying},
            "only_with_recorded_values": tuple(dict.fromkeys(self.varying)) if self.values.used else (),
        }
        return self.step.model_copy(update={"expect": expect, **update})

    def _fills_in(self, action: Operation) -> bool:
        if isinstance(action, Type):
            return not action.text.endswith("\n")
        is_a_value = self.effect.checked is not None or self.target.role == "slider"
        return isinstance(action, Select) or is_a_value or (self.target.role in _FIELDS and action.kind == "click")

    def _sends(self, expect: Expectation) -> bool:
        effect = self.effect
        if self.step.action.kind not in ("click", "double_click", "hotkey", "type"):
            return False
        if self.writes or expect.sends or effect.dialog:
            return True
        answered = effect.left_the_page or effect.requested or expect.says or expect.gone
        is_a_button = self.target.role not in ("link", "tab", "option", "treeitem") and not expect.state
        return bool(answered and is_a_button)

    def _of_the_control(self) -> Expectation:
        action, effect, values = self.step.action, self.effect, self.values
        is_typing = isinstance(action, Type) and not action.text.endswith("\n")
        special = effect.field if isinstance(action, Select) or (is_typing and effect.field in _SPECIAL_FIELDS) else ""
        return Expectation(
            url=effect.url and values.path_pattern(effect.url, last_varies=self.aimed_by_value),
            tab=effect.tab,
            reloaded=effect.reloaded,
            dialog=effect.dialog and pattern_of(effect.dialog.message, values),
            download=effect.download is not None,
            value=self._value(),
            verbatim=is_typing and isinstance(action, Type) and effect.value == values.fill(action.text),
            field=special,
            checked=effect.checked,
            state=effect.state if action.kind == "click" and self.target.role not in _FIELDS else "",
            error_page=effect.status >= 400,
        )

    def _value(self) -> str | None:
        action, held = self.step.action, self.effect.value
        entered = action.text if isinstance(action, Type) else action.option if isinstance(action, Select) else None
        if held is not None and entered is None and self.target.role == "slider":
            return self.values.lift(held)
        if entered is None or held is None or entered.endswith("\n"):
            return None
        if is_the_value(self.values.fill(entered), held):
            return entered
        return None if self.values.varies(entered) else self.values.lift(held)

    def _searches(self) -> list[Request]:
        """A form may send its values in an address."""
        if self._fills_in(self.step.action) or self.target.role == "link":
            return []
        asked = [each for each in self.effect.requests if each.status and not each.unprompted]
        return [each for each in asked if any(carries([each], self.values.fill(text)) for text in self.story.entered)][
            :1
        ]

    def _of_requests(self, requests: Sequence[Request]) -> dict[str, object]:
        # One that succeeds when it is tried again, as after a token's renewal, was not refused.
        accepted = {request_line(each, self.story) for each in requests if each.accepted}
        lines = [
            line if each.accepted else f"{line} {each.status}"
            for each in requests
            if (line := request_line(each, self.story)) not in accepted or each.accepted
        ]
        sends = [text for text in self.story.entered if carries(requests, self.values.fill(text))]
        if isinstance(self.step.action, Type):  # how many there are depends on the pace of typing
            lines = list(dict.fromkeys(lines))
        return {"requests": tuple(lines), "sends": tuple(dict.fromkeys(sends))}

    def _of_the_page(self) -> dict[str, object]:
        effect, story = self.effect, self.story
        by_button = self.target.role != "link"
        told = telling(effect, story, wrote=bool(self.writes), by_button=by_button, same_path=self.same_path)
        has_message = any(each.kind in MESSAGES for each in told)
        sends = bool(self.writes or self._searches())
        echoes = self._echoes() if sends else []
        holds, varying = forms.changes_of(effect, story, sent=bool(self.writes))
        self.varying += varying
        shown = self._patterns([each for each in echoes if each not in told])
        says = self._patterns(told)
        return {
            "says": says,
            "shows": shown,
            "rows": self._rows() if sends else {},
            "gone": self._gone(),
            "holds": holds,
            "among_other_text": tuple(
                pattern
                for each in (*told, *echoes)
                if not each.fills_its_element and (pattern := self._pattern(each)) in (*says, *shown)
            ),
        } | ({} if has_message or says or effect.left_the_page else {"says": self._patterns(self._small_news())})

    def _echoes(self) -> list[Passage]:
        """Where the page repeats a value that was entered, outside its rows."""
        news = [each for each in news_of(self.effect, self.story) if not each.row and each.kind != "control"]
        return [each for each in news if len(each.text) > 2 and self.story.entry_for(each.text)][:_MOST_ECHOES]

    def _rows(self) -> dict[str, tuple[str, ...]]:
        """The row that shows the most entered values. Of one that the step has added, its other words count too."""
        story, by_number = self.story, defaultdict(list)
        for each in passages_of(self.effect):
            by_number[each.row_number].append(each)
        candidates = []
        for cells in (cells for cells in by_number.values() if cells[0].row):
            name = cells[0].row
            is_new = any(each.is_new and story.echoes(each.text) for each in cells)
            echoed = [
                text for text in story.entered if any(repeats(each.text, self.values.fill(text)) for each in cells)
            ]
            is_own = story.entry_for(name) or self.values.task_says(name)
            is_renamed = self.writes and story.echoes(name) and (is_new or not self.effect.left_the_page)
            if echoed and (is_own or is_renamed or (self.writes and is_new and len(echoed) > 1)):
                candidates.append((len(echoed), is_new, name, echoed, cells))
        if not candidates:
            return {}
        _, is_new, name, echoed, cells = max(candidates, key=lambda candidate: candidate[:2])
        words = [
            each.text for each in cells if not (is_volatile(each.text) or story.echoes(each.text) or each.text == name)
        ]
        others = [pattern_of(text, self.values) for text in words if self.writes and is_new and len(words) <= 6]
        self.varying += others
        key = pattern_of(name, self.values)
        return {key: tuple(dict.fromkeys(text for text in (*echoed, *others) if text not in ("", key)))} if key else {}

    def _small_news(self) -> list[Passage]:
        """A changed label, or an entry that has moved to another list."""
        news = news_of(self.effect, self.story)
        name = self.values.fill(self.target.name)
        named = [
            each
            for each in news
            if each.kind == "data" and (self.values.task_says(each.text) or fold(each.text).endswith(fold(f": {name}")))
        ]
        labels = [each for each in news if each.kind == "control"]
        return named[:2] or (labels if len(labels) <= 2 else [])

    def _gone(self) -> tuple[str, ...]:
        effect = self.effect
        if not self.same_path:
            return ()
        own_row = [text for text in effect.vanished if text in map(self.values.fill, self.target.within)]
        named = [text for text in effect.vanished_rows if self.writes and self.values.task_says(text)]
        return tuple(filter(None, (pattern_of(text, self.values) for text in (own_row or named)[:1])))

    def _last_resort(self) -> dict[str, object]:
        effect = self.effect
        if asked := [each for each in effect.requests if each.accepted and not each.unprompted]:
            return self._of_requests(asked[:1])
        gone = [text for text in effect.vanished if self.values.fill(self.target.name) == text] or effect.vanished
        if gone and not effect.appeared and (pattern := pattern_of(gone[0], self.values)):
            self.varying += [pattern] if self.story.has_used_a_variable and gone is effect.vanished else []
            return {"gone": (pattern,)}
        classes = [] if effect.appeared else [each for each in effect.restyled if not _PASSING_CLASS.search(each)]
        return {"restyles": tuple(classes[:2]), "changes": effect.mutated and not classes}

    def _pattern(self, passage: Passage) -> str:
        return pattern_for(passage, self.story, self.effect.url or "")

    def _patterns(self, passages: Sequence[Passage]) -> tuple[str, ...]:
        """Also notes those that may be about the variable's subject."""
        looks_up = self.story.has_used_a_variable and bool(self.story.answers)
        for each in passages:
            opens = not self.writes and (self.aimed_by_value or (self.effect.url and self.story.subject_varies))
            is_content = each.kind not in MESSAGES and (looks_up or (opens and self.target.role != "button"))
            if is_content and not self.values.varies(self._pattern(each)):
                self.varying.append(self._pattern(each))
        return tuple(dict.fromkeys(filter(None, map(self._pattern, passages))))
