"""One run: look, ask the model, act, until the task is done or a limit ends it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from . import control
from .actions import Action, CallUser, Drag, Finished, GiveUp, Hover, Scroll, Studying, Terminal, Type, Wait, place_of
from .control import USED_BY_A_PERSON, Control
from .errors import BrowserAgentError, EndRun, ModelError, ScreenshotError, SettingsError, Status
from .events import Acted, Decided, Ended, Started
from .gate import Gate, call
from .numbering import Numbering
from .progress import Progress
from .protocols import Conversation
from .publisher import Publisher
from .results import Decision, Download, Observation, Outcome, Result, Screenshot, Step, Usage
from .targets import Target
from .text import quote

MISTAKES_IN_A_ROW = 3
SCREENSHOT_ATTEMPTS = 4
_NO_PICTURES = "To stay quick, this replay took a picture only of its failure. With record=, it takes one each step."
OnQuestion = Callable[[str], str | Awaitable[str | None] | None]


@dataclass(frozen=True)
class Limits:
    max_steps: int = 100
    timeout: float | None = None
    token_budget: int | None = None


@dataclass
class Run:
    task: str
    model_name: str
    conversation: Conversation
    gate: Gate
    control: Control
    events: Publisher
    numbering: Numbering
    limits: Limits = field(default_factory=Limits)
    verify: Callable[[], Awaitable[str | None]] | None = None
    """Returns why a claim of success is false, or None if it holds."""
    on_question: OnQuestion | None = None
    shape_answer: Callable[[str | None], Awaitable[tuple[Any, Usage]]] | None = None
    pictures: Literal["all", "failure", "none"] = "none"
    """Which screenshots to take for the run record, beyond those that the model needs."""
    minds_refusals: Callable[[], bool] = lambda: True
    """A replay does not: it compares each write with the recorded one."""
    conclude: Callable[[Result], Result] = lambda result: result
    """The last word on the result, before anyone hears of it."""

    def __post_init__(self) -> None:
        self._steps: list[Step] = []
        self._usage = Usage()
        self._mistakes = 0
        self._verified: bool | None = None
        self._claim: Finished | None = None
        self._answer: Any = None
        self._doubted = False
        self._aimed_picture: Screenshot | None = None
        self._refusal = ""
        """Of the last form, unless a check has accepted what came of it."""

    async def _work(self) -> None:
        await self.gate.open()
        why_no_pictures = _NO_PICTURES if self.pictures == "failure" else ""
        await self.events.publish(Started(task=self.task, model=self.model_name, why_no_pictures=why_no_pictures))
        progress = Progress()
        actions: Sequence[Action] = ()
        outcomes: Sequence[Outcome] = ()
        while True:
            self.numbering.next_reply()
            observation = await self._observe()
            outcomes = progress.review(actions, outcomes, observation)
            decision = await self._decide(observation, outcomes)
            actions, outcomes = decision.actions, await self._act(decision, observation)
            if self._claim:
                return await self._take_answer(self._claim)
            self._count_mistakes(decision, outcomes)
            self._check_budget()

    async def _observe(self) -> Observation:
        await self.control.checkpoint()
        self.control.page_changed = False
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(ScreenshotError),
            stop=stop_after_attempt(SCREENSHOT_ATTEMPTS),
            wait=wait_exponential(multiplier=0.05),
            reraise=True,
        )
        observation: Observation = await retrying(self.gate.observe, self.conversation.view)
        await self.numbering.observed(observation)
        return observation

    async def _decide(self, observation: Observation, outcomes: Sequence[Outcome]) -> Decision:
        await self.control.checkpoint()
        try:
            decision = await self.conversation.decide(observation, outcomes)
        except ModelError:
            await self.control.checkpoint()  # the run must not end under the hands of someone who has taken over
            raise
        self._usage += decision.usage
        await self.numbering.number_observation()
        number = self.numbering.number
        self._steps.append(Step(number=number, words=self.numbering.words, url=observation.url, decision=decision))
        # Until typed text has met its field, nobody knows whether it is a password.
        self.events.holding = any(isinstance(action, Type) for action in decision.actions)
        await self.events.publish(Decided(step=number, decision=decision))
        return decision

    async def _picture(self) -> Screenshot | None:
        """None during a pause, when it might show what a person is typing."""
        return None if self.control.paused else await self.gate.picture()

    async def _take_picture(self) -> None:
        self._aimed_picture = await self._picture()

    async def _act(self, decision: Decision, observation: Observation) -> Sequence[Outcome]:
        outcomes: list[Outcome] = []
        for action in decision.actions:
            await self.control.checkpoint()
            has_left = any(outcome.effect.left_the_page for outcome in outcomes)
            if decision.same_page and has_left and not isinstance(action, Studying):  # which suits any page
                break
            is_shown = observation.screenshot is not None and not _may_scroll_to_aim(action, is_first=not outcomes)
            outcomes.append(await self._carry_out(action, decision, pictured=self.pictures == "all" and not is_shown))
            await self._tell_of(action, outcomes)
            if isinstance(action, Terminal) or not outcomes[-1].ok:
                break
        await self.events.release()
        return outcomes

    async def _carry_out(self, action: Action, decision: Decision, *, pictured: bool) -> Outcome:
        if isinstance(action, Terminal):
            outcome = await self._hear(action, decision)
            if pictured:
                await self._take_picture()
            return outcome
        outcome = await self.gate.perform(action, self._take_picture if pictured else None)
        self._note_refusal(action, outcome)
        return outcome

    async def _tell_of(self, action: Action, outcomes: Sequence[Outcome]) -> None:
        step = self._steps[-1] = self._steps[-1].model_copy(update={"outcomes": tuple(outcomes)})
        picture, self._aimed_picture = self._aimed_picture, None
        values = self.numbering.values_in(action) if outcomes[-1].ok else {}
        await self.events.publish(
            Acted(step=step.number, action=action, outcome=outcomes[-1], values=values, screenshot=picture)
        )

    def _note_refusal(self, action: Action, outcome: Outcome) -> None:
        is_check = isinstance(action, Wait) and action.check
        if is_check or outcome.effect.sent_form or outcome.effect.refusal:
            self._refusal = outcome.effect.refusal if self.minds_refusals() else ""

    async def _hear(self, action: Terminal, decision: Decision) -> Outcome:
        """Answers an action that addresses the user, not the page."""
        if self.control.page_changed:
            return Outcome(message=f"Not done: {USED_BY_A_PERSON}.", ok=False, sent=False)
        if isinstance(action, GiveUp):
            raise EndRun("error", action.reason or decision.thought or "The model gave up.")
        if isinstance(action, CallUser):
            question = self.gate.redactor.for_output(action.question or decision.thought or "The model needs help.")
            answer = await call(self.on_question, question) if self.on_question else None
            if answer is None:
                raise EndRun("needs_user", question)
            return Outcome(message=f"The user answered: {quote(answer, 4000)}", sent=False)
        doubt = await self.verify() if self.verify else self._refusal or await self.gate.late_refusal() or None
        if doubt is None:
            self._claim, self._verified = action, True if self.verify else None
            return Outcome(message="Verified." if self.verify else "Done.", sent=False)
        if self._doubted:
            raise EndRun("rejected", f"The task was reported as done, but {doubt}.")
        self._doubted, self._verified = True, False if self.verify else None
        message = self.gate.redactor.for_model(f"The task is not done yet: {doubt}. Look again and complete it.")
        return Outcome(message=message, ok=False, sent=False)

    async def _take_answer(self, claim: Finished) -> None:
        if self.shape_answer:
            self._answer, usage = await self.shape_answer(claim.answer)
            self._usage += usage
        else:
            self._answer = claim.answer

    def _count_mistakes(self, decision: Decision, outcomes: Sequence[Outcome]) -> None:
        failures = zip(decision.actions, outcomes, strict=False)
        failed = next(
            (str(outcome) for action, outcome in failures if not (outcome.ok or action.kind == "finished")), ""
        )
        mistake = f"Unusable reply: {decision.problem}." if decision.problem else failed
        self._mistakes = self._mistakes + 1 if mistake else 0
        if self._mistakes >= MISTAKES_IN_A_ROW:
            raise EndRun("error", f"{MISTAKES_IN_A_ROW} steps in a row went wrong. The last: {mistake}")

    def _check_budget(self) -> None:
        if (budget := self.limits.token_budget) and self._usage.tokens >= budget:
            raise EndRun("max_steps", f"The budget of {budget} tokens is spent ({self._usage.tokens} used).")

    async def execute(self) -> Result:
        """Runs to an ending and publishes it. Only a cancellation or an unforeseen error is raised."""
        started = time.monotonic()
        control.current.set(self.control)
        try:
            status, reason = await self._supervise()
        except BaseException as error:
            interrupted = isinstance(error, asyncio.CancelledError | KeyboardInterrupt)
            await self._end(
                "stopped" if interrupted else "error", "Interrupted." if interrupted else repr(error), started
            )
            raise
        return await self._end(status, reason, started)

    async def _supervise(self) -> tuple[Status, str]:
        worker = asyncio.create_task(self._work())
        self.control.govern(worker)
        try:
            async with control.timeout(self.limits.timeout) as deadline:
                await worker
        except TimeoutError:
            if not deadline.expired():
                raise
            return "timed_out", f"The task was not done after {self.limits.timeout:g} s."
        except asyncio.CancelledError:
            if not self.control.stopped or (current := asyncio.current_task()) is None or current.cancelling():
                raise
            return self.control.ending.status, str(self.control.ending)
        except EndRun as ending:
            return ending.status, str(ending)
        except SettingsError:
            raise
        except BrowserAgentError as error:
            return "error", str(error)
        return "finished", ""

    async def _end(self, status: Status, reason: str, started: float) -> Result:
        patient = status not in ("stopped", "timed_out")
        picture = await self._picture() if self.pictures != "none" and status != "finished" else None
        downloads, _ = await asyncio.gather(self.gate.close(patient=patient), self.conversation.close())
        if status == "finished" and (lost := _lost(downloads)):
            late = self.limits.timeout and self.control.now() - started >= self.limits.timeout
            status, reason = "timed_out" if late else "error", f"The download {quote(lost.name)} is lost. {lost.note}"
        result = Result(
            task=self.task,
            status=status,
            reason=reason,
            answer=self._answer if status == "finished" else None,
            verified=self._verified,
            steps=tuple(self._steps),
            step_count=self.numbering.number,
            values=self.numbering.values,
            usage=self._usage,
            seconds=time.monotonic() - started,
            downloads=tuple(downloads),
            notices=tuple(notice for step in self._steps for notice in step.decision.notices),
        )
        return await self.events.finish(Ended(result=self.conclude(result), screenshot=picture))


def _may_scroll_to_aim(action: Action, *, is_first: bool) -> bool:
    return isinstance(place_of(action), Target) and (not is_first or isinstance(action, Hover | Drag | Scroll))


def _lost(downloads: Sequence[Download]) -> Download | None:
    """One that failed, and was not fetched again."""
    return next(
        (each for each in {each.source or at: each for at, each in enumerate(downloads)}.values() if each.failed), None
    )
