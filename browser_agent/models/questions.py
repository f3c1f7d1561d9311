"""Questions about a page: typed data from it, a verdict on it, an element in it."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import TypeVar

from browser_agent.core.actions import Click, Operation, Scroll, Terminal, place_of
from browser_agent.core.errors import ActionFailed, SettingsError, TargetError
from browser_agent.core.gate import Gate
from browser_agent.core.placeholders import fill
from browser_agent.core.protocols import Brief, Model
from browser_agent.core.results import Outcome, Usage
from browser_agent.core.targets import Element
from browser_agent.core.text import quote, shorten

from .briefing import notes_text
from .capabilities import Answering, FollowsSteps
from .page_study import PageStudy
from .steps.checks import Checker
from .steps.model import HOW_TO_SET_A_MODEL
from .steps.statements import parse_check
from .steps.words import lift_quotes
from .typed_answers import NoValidAnswer

T = TypeVar("T")
MOST_SCREENS = 4
_LOCATE_STEPS = 8


@dataclass
class Examiner:
    """Answers `brief.task`, read as a question, a statement or a description."""

    model: Model
    gate: Gate
    brief: Brief
    usage: Usage = Usage()  # noqa: RUF009 - immutable

    @property
    def words(self) -> str:
        return fill(self.brief.task, self.brief.variables)

    def require_vision(self, what: str) -> Answering:
        if not isinstance(self.model, Answering):
            raise SettingsError(f"{what} needs a vision model. {HOW_TO_SET_A_MODEL}")
        return self.model

    async def extract(self, schema: type[T], claimed: str | None = None) -> T:
        question = f"Question: {self.words}"
        if claimed:
            question = f"Give the result of this finished task: {self.words}\nReported: {quote(claimed, 4000)}"
        question = "\n".join(filter(None, [question, notes_text(self.brief.notes)]))
        async with self._study(self.require_vision("extract")) as study:
            return await study.extract(question, schema)

    async def check(self, *, has_verdict: bool) -> tuple[bool, str] | None:
        """The verdict on a statement that needs no model, or else None. `has_verdict` is of a recorded one."""
        check = parse_check(lift_quotes(self.brief.task)) if self.brief.reader else None
        if check is None or (check.about in ("url", "title") and not self.brief.examiner):
            return None
        checker = Checker(self.brief, check)
        if checker.may_describe and (first := await checker.look()).subject_is_missing:
            # That nothing is called "the error banner" does not show that there is none.
            phrase = check.things or check.subject
            is_description = bool(phrase and phrase.shape.islower() and not checker.names_a_kind)
            if isinstance(self.model, Answering) or has_verdict or (first.holds and is_description):
                return None
        finding = await checker.wait()
        return finding.holds, finding.found

    async def judge(self) -> tuple[bool, str]:
        model = self.require_vision("expect, beyond checks such as 'the page shows \"Saved\"',")
        question = (
            f"Is this statement true of the page? Say unclear unless the page settles it.\nStatement: {self.words}"
        )
        try:
            async with self._study(model) as study:
                verdict = await study.judge(question)
        except NoValidAnswer as error:
            return False, f"no clear verdict. {error}"
        return (
            verdict.verdict == "true",
            verdict.reason if verdict.verdict != "unclear" else f"no clear verdict. {verdict.reason}",
        )

    async def locate(self) -> Element:
        if isinstance(self.model, FollowsSteps):
            return await self.model.locate(self.brief)
        task = f"Click this, scrolling to it if need be. If it is not on this page, click nothing: {self.words}"
        outcomes: list[Outcome] = []
        why = "the model did not point at it"
        async with contextlib.AsyncExitStack() as stack:
            conversation = self.model.begin(replace(self.brief, task=task, actions={Click, Scroll}, earlier=()))
            stack.push_async_callback(conversation.close)
            for _ in range(_LOCATE_STEPS):
                decision = await conversation.decide(await self.gate.observe(conversation.view), outcomes)
                self.usage += decision.usage
                action = decision.actions[0] if decision.actions else None
                if isinstance(action, Terminal):
                    why = decision.thought or str(action)
                    break
                if isinstance(action, Scroll):
                    outcomes = [await self.gate.perform(action)]
                elif action and (element := await self._pointed_at(action)):
                    return element
                else:
                    outcomes = [
                        Outcome(message="Not done: only a click on an element or a scroll is possible.", ok=False)
                    ]
        raise TargetError(f"{quote(self.words)} was not found: {shorten(why, 300)}")

    async def _pointed_at(self, action: Operation) -> Element | None:
        """The click is never made."""
        with contextlib.suppress(ActionFailed):
            if place_of(action):
                element = (await self.gate.aim(action)).element
                return element if element and element.kind not in ("html", "body") else None
        return None

    @contextlib.asynccontextmanager
    async def _study(self, model: Answering) -> AsyncIterator[PageStudy]:
        screens = await self.gate.survey(MOST_SCREENS)  # first, since scrolling loads lazy content
        outline = await self.gate.study.outline()
        async with contextlib.aclosing(model.open_channel()) as channel:
            yield PageStudy(model, channel, self.brief, outline, screens, self._count)

    def _count(self, usage: Usage) -> None:
        self.usage += usage
