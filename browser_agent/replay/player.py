"""Replay, as a model: it finds each recorded target, acts, checks the effect, and calls for help where it may."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import replace
from typing import Any

from browser_agent.core import actions
from browser_agent.core.control import await_change, run_clock
from browser_agent.core.errors import EndRun, TargetError
from browser_agent.core.protocols import Brief, Conversation, Model
from browser_agent.core.results import Decision, Effect, Observation, Outcome
from browser_agent.core.targets import Element, Target
from browser_agent.core.text import quote
from browser_agent.models.scripted import Program
from browser_agent.models.steps.grammar import Instruction, NotSteps, parse
from browser_agent.models.steps.model import StepModel, judge

from . import version_1
from .comparison import Comparison, account_of
from .forms import difference
from .patterns import fits
from .recording import RecordedStep, Recording
from .story import is_the_value
from .templates import Values
from .tool_results import digests_of, objection
from .witness import Witness

TARGET_SECONDS = 5.0
EFFECT_SECONDS = 5.0
WAIT_SECONDS = 15.0


class Replaying(Program):
    def __init__(
        self,
        recording: Recording,
        brief: Brief,
        witness: Witness,
        values: Values,
        healer: Model | None,
        why_no_healer: str,
    ) -> None:
        super().__init__()
        assert brief.reader
        self.played: list[RecordedStep] = []
        self.decisions_made = 0
        """By the recording. Those after it are the healer's."""
        self.healing: Conversation | None = None
        self._recording = recording
        self._brief = brief
        self._reader = brief.reader
        self._witness = witness
        self._values = values
        self._healer = healer
        self._why_no_healer = why_no_healer
        self._users_steps: list[Instruction] = []
        with contextlib.suppress(NotSteps):
            self._users_steps = parse(brief.task)
        self._is_numbered = all(0 < (step.number or 0) <= len(self._users_steps) for step in recording.steps)
        self._banners: list[RecordedStep] = []
        self._flashes: Sequence[str] = ()

    async def decide(self, observation: Observation, outcomes: Sequence[Outcome]) -> Decision:
        if self.healing:
            return await self.healing.decide(observation, outcomes)
        self.decisions_made += 1
        return await super().decide(observation, outcomes)

    async def close(self) -> None:
        await super().close()
        if self.healing:
            await self.healing.close()

    async def decisions(self) -> AsyncGenerator[Decision, None]:
        for number, step in enumerate(self._recording.steps, 1):
            self._witness.attend("lines" if step.version_1 else "replay")
            name = await self._begin(step, number)
            try:
                if isinstance(step.action, actions.CallTool):
                    yield Decision(actions=(step.action,), thought=name)
                    self._take_result(step, name, self._recording.steps[number:])
                else:
                    async for decision in self._play(step, name):
                        yield decision
            except TargetError as missing:
                yield self._hand_over(name, TargetError(self._brief.redact(str(missing))))
            self.played.append(step)
        await self._pass_over(len(self._users_steps) + 1)
        while True:  # a claim that `verify` rejects stays rejected: every step has been sent
            yield Decision(actions=(actions.Finished(),))

    async def _begin(self, step: RecordedStep, position: int) -> str:
        """Returns what the step is called in a reason."""
        if self._is_numbered and step.number:
            await self._pass_over(step.number)
            own = self._users_steps[step.number - 1]
            await self._brief.numbering.begin(str(own.source), typed=own.typed, number=step.number)
            return f"Step {step.number} of the recording ({own.source})"
        typed = step.action.text or "" if isinstance(step.action, actions.Type | actions.AnswerDialog) else ""
        await self._brief.numbering.begin(str(step), typed=typed, number=position)
        return f"Step {position} of the recording ({step})"

    async def _pass_over(self, until: int) -> None:
        """A step that left nothing to replay, such as a timed wait, keeps its place in the count."""
        numbering = self._brief.numbering
        for number in range(numbering.number + bool(numbering.words), until) if self._is_numbered else ():
            own = self._users_steps[number - 1]
            await numbering.begin(str(own.source), typed=own.typed, number=number)

    async def _play(self, step: RecordedStep, name: str) -> AsyncIterator[Decision]:
        """Raises `TargetError` only while nothing of the step has been sent."""
        if isinstance(step.action, actions.Wait):
            await self._wait(step, name)
            return
        deadline, scrolled = run_clock() + TARGET_SECONDS, False
        while True:
            try:
                action, element = await self._aimed(step)
            except TargetError:
                if step.optional and not await self._shows_banner(step):
                    self._banners.append(step)
                    return
                if banner := await self._late_banner():
                    yield Decision(actions=(banner,), thought="A banner has come up late.")
                elif run_clock() < deadline:
                    if not await await_change(self._reader, 0.2) and not scrolled:
                        scrolled = True
                        await self._scroll_to(step)
                else:
                    raise
                continue
            comparison = Comparison(self._recording, step, self._values, self.observation.url)
            await self._check_form(comparison, name, element)
            yield Decision(actions=(action,), thought=name)
            outcome = self.outcomes[0]
            self._values.learn(outcome.kept)
            if correction := self._correction(step, action, outcome):
                yield Decision(actions=(correction,), thought=name)
                outcome = self.outcomes[0].model_copy(update={"target_lost": False})
            if not outcome.target_lost:
                await self._check_outcome(comparison, name, outcome)
                return
            if run_clock() >= deadline:
                raise TargetError(outcome.message.removeprefix("Not done: ").rstrip("."))

    def _take_result(self, step: RecordedStep, name: str, later: Sequence[RecordedStep]) -> None:
        outcome = self.outcomes[0]
        if not outcome.ok:
            raise EndRun("error", f"{name}: {outcome.message}")
        now = digests_of(outcome.kept)
        self._values.learn(outcome.kept)
        self._values.as_recorded &= now == step.returned
        if not self._users_steps and (why := objection(step, later, now)):
            raise EndRun("error", f"{name} was called, but {why}. Record the task anew.")

    async def _aimed(self, step: RecordedStep) -> tuple[actions.Operation, Element | None]:
        update: dict[str, Any] = {}
        if isinstance(step.action, actions.Type) and self._users_steps:
            update["dates"] = "locale if set"
        element = None
        for field in ("to", "at"):
            if isinstance(place := actions.place_of(step.action, field), Target):
                try:
                    update[field], element = await self._find(place)
                except TargetError:
                    if not isinstance(step.action, actions.Scroll):
                        raise
                    update[field] = None
        if step.focus and not (await self._find(step.focus))[1].focused:
            raise TargetError(f"{self._values.fill_target(step.focus)} does not have the focus")
        if isinstance(step.action, actions.Click):
            update["to_be_checked"] = step.expect.checked
        if isinstance(step.action, actions.Type):
            update["paste"] = step.action.replace and step.expect.verbatim
        if url := getattr(step.action, "url", None):
            update["url"] = self._values.with_sites(url)
        return step.action.model_copy(update=update), element

    def _correction(self, step: RecordedStep, action: actions.Operation, outcome: Outcome) -> actions.Type | None:
        """In another layout, the same place on a slider is another value."""
        wanted, held = step.expect.value, outcome.effect.value
        if isinstance(action, actions.Click) and isinstance(action.at, Target) and outcome.ok and wanted and held:
            at = action.at.model_copy(update={"offset": None})
            return (
                None
                if is_the_value(self._values.fill(wanted), held)
                else actions.Type(at=at, text=wanted, replace=True)
            )
        return None

    async def _scroll_to(self, step: RecordedStep) -> None:
        """For a target in a part of a virtual list that is not drawn."""
        if self._brief.explorer:
            async with contextlib.aclosing(self._brief.explorer.scroll_through()) as pages:
                async for _ in pages:
                    with contextlib.suppress(TargetError):
                        await self._aimed(step)
                        return

    async def _find(self, recorded: Target) -> tuple[Target, Element]:
        target = self._values.fill_target(recorded)
        element = await self._reader.resolve(target)
        if element.disabled:
            raise TargetError(f"{target} is disabled")
        return target.model_copy(update={"ref": element.ref}), element

    async def _late_banner(self) -> actions.Operation | None:
        for step in self._banners:
            with contextlib.suppress(TargetError):
                if await self._shows_banner(step):
                    action, _ = await self._aimed(step)
                    self._banners.remove(step)
                    return action
        return None

    async def _check_form(self, comparison: Comparison, name: str, element: Element | None) -> None:
        step = comparison.step
        wanted = step.form | (step.form_with_recorded_values if self._values.as_recorded else {})
        deadline = run_clock() + EFFECT_SECONDS
        while wanted and (expected := difference(wanted, await self._witness.fields(element), self._values)):
            if run_clock() >= deadline:
                raise EndRun("error", f"{name} was not sent, since its form differs. Expected {expected}.")
            await await_change(self._reader, 0.1)

    async def _check_outcome(self, comparison: Comparison, name: str, outcome: Outcome) -> None:
        if not outcome.ok:
            raise EndRun("error", f"{name}: {outcome.message}")
        step, effect, deadline = comparison.step, outcome.effect, run_clock() + EFFECT_SECONDS
        self._flashes = effect.flashes
        if effect.changed is False and effect.checked is not None and effect.checked == step.expect.checked:
            return  # it was so already
        is_at_rest = False
        while expected := (harm := comparison.harm(effect)) or await self._shortfall(comparison, effect):
            if run_clock() >= deadline or effect.dialog or (harm and is_at_rest):
                raise EndRun(
                    "error",
                    f"{name} was sent and had another effect. Expected {expected}; found: {account_of(effect)}. "
                    "It is not tried again, since that could do it twice.",
                )
            if harm and self._brief.explorer:  # a recording is made on a still page, which a passing error has left
                await self._brief.explorer.come_to_rest()
            is_at_rest = bool(harm)
            await await_change(self._reader, 0.02)
            effect = await self._witness.effect()
            self.observation = self.observation.model_copy(update={"url": effect.url or comparison.url})
        if step.version_1:
            await self._wait(step, name)

    async def _shortfall(self, comparison: Comparison, effect: Effect) -> str | None:
        expected = comparison.step.expect
        lack = comparison.shortfall(effect)
        if not lack and (expected.shows or expected.rows):
            lack = comparison.shortfall_on(await self._witness.passages())
        if not lack and (wanted := {name: expected.holds[name] for name in comparison.applying(expected.holds)}):
            lack = difference(wanted, await self._witness.all_fields(), self._values)
        return lack

    async def _wait(self, step: RecordedStep, name: str) -> None:
        if step.check:
            finding = await judge(StepModel.steps(step.check)[0], self._brief, self._flashes)
            if not finding.holds:
                raise EndRun("error", f"{name}: {finding.found}.")
        deadline = run_clock() + WAIT_SECONDS
        for pattern in step.version_1.shows if step.version_1 else step.expect.shows:
            while not await self._shows(step, pattern):
                if run_clock() >= deadline:
                    raise EndRun(
                        "error", f"{name}: expected {quote(self._values.fill(pattern))} to appear; it did not."
                    )
                await await_change(self._reader, 0.2)

    async def _shows_banner(self, step: RecordedStep) -> bool:
        return any(
            [
                await self._shows(step, each)
                for each in (step.version_1.vanishes if step.version_1 else step.expect.gone)
            ]
        )

    async def _shows(self, step: RecordedStep, pattern: str) -> bool:
        with contextlib.suppress(TargetError):  # the page cannot be read just now
            if step.version_1:
                return version_1.shows(pattern, await self._reader.text(), self._values)
            return any(fits(pattern, each.text, self._values) for each in await self._witness.passages())
        return False

    def _hand_over(self, name: str, missing: TargetError) -> Decision:
        if self._healer is None:
            raise EndRun("error", f"{name} found no target: {missing}. {self._why_no_healer}")
        done = [f"{self._values.fill(str(step))} (done; do not repeat it)" for step in self.played]
        stopped = (
            f"The next step of an earlier, similar run could not be done as it was then, and was not done: {missing}"
        )
        self._witness.attend("recording")
        self._brief.numbering.hand_over()
        self.healing = self._healer.begin(replace(self._brief, earlier=[*self._brief.earlier, *done, stopped]))
        self.view = self.healing.view
        return Decision(notices=(f"Healing: {name} found no target: {missing}. {self._healer.name} takes over.",))
