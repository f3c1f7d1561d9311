"""Whether a replayed step had the recorded outcome."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from browser_agent.core.evidence import MESSAGES, Passage, Request
from browser_agent.core.results import Effect
from browser_agent.core.text import fold, quote

from . import version_1
from .expectations import carries, own_writes
from .messages import is_error, passages_of
from .patterns import fits
from .recording import RecordedStep, Recording
from .story import is_the_value, repeats
from .templates import Values, path_expression, path_of

_SHORTEST_PAGE = 10


@dataclass
class Comparison:
    recording: Recording
    step: RecordedStep
    values: Values
    url: str
    """The address before the step."""

    def harm(self, effect: Effect) -> str | None:
        """What was expected in place of something that waiting will not undo."""
        if self.step.version_1:
            return None
        return self._refusal(effect) or self._stray_write(effect) or self._new_error(effect)

    def shortfall(self, effect: Effect) -> str | None:
        """What was expected and has not happened yet, if anything."""
        if lack := self._of_the_browser(effect) or self._of_the_control(effect):
            return lack
        if self.step.version_1:
            return self.step.version_1.shortfall(effect, self.values)
        return self._of_requests(effect) or self._of_texts(effect)

    def shortfall_on(self, page: Sequence[Passage]) -> str | None:
        expected, values = self.step.expect, self.values
        for pattern in self.applying(expected.shows):
            if not any(self._shows(pattern, each.text) for each in page):
                return f"{quote(values.fill(pattern))} to be shown"
        rows = defaultdict(list)
        for each in page:
            rows[each.row_number].append(each)
        messages = [each.text for each in page if each.kind in MESSAGES]
        is_confirmed = any(fits(pattern, text, values) for text in messages for pattern in expected.says)
        for name, texts in expected.rows.items():
            named = [cells for cells in rows.values() if cells[0].row and fits(name, cells[0].row, values)]
            lacks = [
                [text for text in self.applying(texts) if not any(self._shows(text, each.text) for each in cells)]
                for cells in named
            ]
            if not named and not (is_confirmed and len(rows) > _SHORTEST_PAGE):  # or it may be on another page
                return f"a row with {quote(values.fill(name))}"
            if named and all(lacks):
                return f"the row with {quote(values.fill(name))} to show {quote(values.fill(min(lacks, key=len)[0]))}"
        return None

    def _shows(self, pattern: str, text: str) -> bool:
        return fits(pattern, text, self.values) or repeats(text, self.values.fill(pattern))

    def applying(self, names: Iterable[str]) -> list[str]:
        return [each for each in names if self.values.as_recorded or each not in self.step.only_with_recorded_values]

    def _of_the_browser(self, effect: Effect) -> str | None:
        expected, url = self.step.expect, self.url
        if expected.tab != effect.tab:
            return f"a tab to be {expected.tab}" if expected.tab else "to stay in the tab"
        if expected.dialog is None and effect.dialog:
            return "no dialog"
        says = version_1.fits_line if self.step.version_1 else fits
        if expected.dialog is not None and not (
            effect.dialog and (not expected.dialog or says(expected.dialog, effect.dialog.message, self.values))
        ):
            return f"a dialog that says {quote(self.values.fill(expected.dialog))}"
        if expected.url and not (
            effect.left_the_page and re.fullmatch(path_expression(expected.url), path_of(effect.url or url))
        ):
            return f"to arrive at {expected.url}"
        if not expected.url and effect.url and path_of(effect.url) != path_of(url):
            return "to stay on the page"
        if expected.reloaded and not (effect.reloaded or effect.url or effect.appeared):
            return "the page to load again"
        if (expected.url or expected.reloaded) and effect.status >= 400 and not expected.error_page:
            return "a page, not an error"
        return "a download" if expected.download and not effect.download else None

    def _of_the_control(self, effect: Effect) -> str | None:
        expected = self.step.expect
        if expected.value is not None:
            wanted = self.values.fill(expected.value)
            if effect.value is None or not is_the_value(wanted, effect.value):
                return f"the value {quote(wanted)}"
        if expected.checked is not None and effect.checked != expected.checked:
            return "it to be checked" if expected.checked else "it to be unchecked"
        return f"it to be {expected.state}" if expected.state and effect.state not in ("", expected.state) else None

    def _of_requests(self, effect: Effect) -> str | None:
        if waiting := next((each for each in own_writes(effect) if each.status is None), None):
            return f"an answer to {_line(waiting)}"
        for line, count in Counter(self.step.expect.requests).items():
            if sum(_is_as_recorded(line, each) for each in effect.requests) < count:
                return f"{line} to be sent and {'accepted' if _status_in(line) is None else 'refused'}"
        for value in map(self.values.fill, self.step.expect.sends):
            if not carries(effect.requests, value):
                return f"{quote(value)} to be sent"
        return None

    def _of_texts(self, effect: Effect) -> str | None:
        expected, values = self.step.expect, self.values
        again = (each.text for each in passages_of(effect) if each.rewritten and each.kind in MESSAGES)
        news = [*(each.text for each in passages_of(effect) if each.is_new), *again, *effect.flashes]
        for patterns, texts, verb in ((expected.says, news, "appear"), (expected.gone, effect.vanished, "go")):
            for pattern in self.applying(patterns):
                if not any(fits(pattern, text, values) for text in texts):
                    return f"{quote(values.fill(pattern), 200)} to {verb}"
        if missing := [each for each in expected.restyles if each not in effect.restyled]:
            return f"the class {quote(missing[0][1:])} to be {'added' if missing[0][0] == '+' else 'removed'}"
        return "the page to change" if expected.changes and not effect.mutated else None

    def _refusal(self, effect: Effect) -> str | None:
        own = [each for each in effect.requests if not each.unprompted]
        for at, request in enumerate(own):
            is_retried = any(_line(later) == _line(request) and later.status != request.status for later in own[at:])
            is_known = any(
                _is_as_recorded(line, request) for line in (*self._recorded_requests, *self.recording.despite)
            )
            if request.status is not None and not (request.accepted or is_known or is_retried):
                return f"{_line(request)} to be accepted"
        return None

    def _stray_write(self, effect: Effect) -> str | None:
        """A late write may fall into another step than when it was recorded."""
        writes = [each for each in own_writes(effect) if each.accepted]
        for write in writes:
            if any(_goes_to(line, write) for line in self.recording.despite):
                continue
            known = [line for line in self._recorded_requests if _goes_to(line, write)]
            if not known:
                return f"no {_line(write)}"
            times = sum(_line(each) == _line(write) for each in writes)
            if times > len(known) and write.method == "POST" and self.step.action.kind != "type":
                return f"{_line(write)} to be sent no more than {len(known)} times".replace("1 times", "once")
        return None

    def _new_error(self, effect: Effect) -> str | None:
        known = [*self.recording.despite, *(text for step in self.recording.steps for text in step.expect.says)]
        answers = bool(own_writes(effect)) or not (effect.url or effect.tab)
        for each in passages_of(effect):
            if each.is_new and not each.by_chance and is_error(each, self.values, answers_the_step=answers):
                is_known = any(fits(pattern, each.text, self.values) for pattern in known)
                if not (is_known or fold(each.text) in fold(self.values.fill(self.recording.task))):
                    return f"no error such as {quote(each.text, 200)}"
        return None

    @property
    def _recorded_requests(self) -> list[str]:
        return [line for step in self.recording.steps for line in step.expect.requests]


def account_of(effect: Effect) -> str:
    said = [f"now at {path_of(effect.url)}"] if effect.url else []
    said += [f"a dialog that says {quote(effect.dialog.message)}"] if effect.dialog else []
    refused = [each for each in effect.requests if each.status is not None and not (each.accepted or each.unprompted)]
    said += [f"the site answered {_line(each)} with {each.status or 'nothing'}" for each in refused[:2]]
    said += ["the site answered with an error"] if (effect.refused or effect.status >= 400) and not refused else []
    said += [f"the value {quote(effect.value)}"] if effect.value is not None else []
    news = sorted((each for each in passages_of(effect) if each.is_new), key=_weight)
    said += [f"{quote(each.text, 200)} appeared" for each in news[:3]]
    return ", ".join(said) or ("some other change" if effect.changed else "nothing happened")


def _weight(passage: Passage) -> int:
    return (
        0 if passage.kind in MESSAGES else ("heading", "subheading", "plain", "data", "control").index(passage.kind) + 1
    )


def _line(request: Request) -> str:
    return f"{request.method} {path_of(request.url)}"


def _status_in(line: str) -> int | None:
    found = re.search(r" (\d{3})$", line)
    return int(found[1]) if found else None


def _goes_to(line: str, request: Request) -> bool:
    method, _, path = re.sub(r" \d{3}$", "", line).partition(" ")
    return method == request.method and re.fullmatch(path_expression(path), path_of(request.url)) is not None


def _is_as_recorded(line: str, request: Request) -> bool:
    status = _status_in(line)
    return _goes_to(line, request) and (request.accepted if status is None else request.status == status)
