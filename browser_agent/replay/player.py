"""Replay, as a model: it finds each recorded target, acts, checks the effect, and calls for help where it may."""

from __future__ import annotations

import contextlib
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from browser_agent.core import actions
from browser_agent.core.errors import EndRun, TargetError
from browser_agent.core.protocols import Brief, Conversation, Model
from browser_agent.core.results import Decision, Effect, Observation, Outcome
from browser_agent.core.targets import Element, Target
from browser_agent.core.text import quote
from browser_agent.models.scripted import Program

from .expectations import account_of, shortfall
from .recording import RecordedStep
from .templates import Values

TARGET_SECONDS = 5.0
EFFECT_SECONDS = 5.0
WAIT_SECONDS = 15.0


class Replaying(Program):
    def __init__(
        self,
        steps: Sequence[RecordedStep],
        brief: Brief,
        effect: Callable[[], Awaitable[Effect]],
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
        self._steps = steps
        self._brief = brief
        self._reader = brief.reader
        self._effect = effect
        self._values = values
        self._healer = healer
        self._why_no_healer = why_no_healer
        self._banners: list[RecordedStep] = []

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
        for number, step in enumerate(self._steps, 1):
            name = f"Step {number} of the recording ({step})"
            try:
                async for decision in self._play(step, name):
                    yield decision
            except TargetError as missing:
                yield self._hand_over(name, missing)
            self.played.append(step)
        while True:  # a claim that `verify` rejects stays rejected: every step has been sent
            yield Decision(actions=(actions.Finished(),))

    async def _play(self, step: RecordedStep, name: str) -> AsyncIterator[Decision]:
        """Raises `TargetError` only while nothing of the step has been sent."""
        if isinstance(step.action, actions.Wait):
            await self._await_texts(step, name)
            return
        deadline, scrolled = time.monotonic() + TARGET_SECONDS, False
        while True:
            try:
                action = await self._aimed(step)
            except TargetError:
                if step.optional and not await self._shows_any(step.expect.vanishes):
                    self._banners.append(step)
                    return
                if banner := await self._late_banner():
                    yield Decision(actions=(banner,), thought="A banner has come up late.")
                elif time.monotonic() < deadline:
                    if not await self._reader.wait_for_change(0.2) and not scrolled:
                        scrolled = True
                        await self._scroll_to(step)
                else:
                    raise
                continue
            url = self.observation.url
            yield Decision(actions=(action,), thought=name)
            outcome = self.outcomes[0]
            if not outcome.target_lost:
                await self._check(step, name, outcome, url)
                return
            if time.monotonic() >= deadline:
                raise TargetError(outcome.message.removeprefix("Not done: ").rstrip("."))

    async def _aimed(self, step: RecordedStep) -> actions.Operation:
        update: dict[str, Any] = {}
        for field in ("to", "at"):
            if isinstance(place := actions.place_of(step.action, field), Target):
                try:
                    update[field] = (await self._find(place))[0]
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
        return step.action.model_copy(update=update)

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
                if await self._shows_any(step.expect.vanishes):
                    action = await self._aimed(step)
                    self._banners.remove(step)
                    return action
        return None

    async def _check(self, step: RecordedStep, name: str, outcome: Outcome, url: str) -> None:
        if not outcome.ok:
            raise EndRun("error", f"{name}: {outcome.message}")
        effect, deadline = outcome.effect, time.monotonic() + EFFECT_SECONDS
        already_so = effect.changed is False and effect.checked is not None and effect.checked == step.expect.checked
        while not already_so and (expected := shortfall(step.expect, effect, url, self._values)):
            if time.monotonic() >= deadline or effect.dialog:
                raise EndRun(
                    "error",
                    f"{name} was sent and had another effect. Expected {expected}; found: {account_of(effect)}. "
                    "It is not tried again, since that could do it twice.",
                )
            await self._reader.wait_for_change(0.02)  # a toast fades in with no change to the document
            effect = await self._effect()
            self.observation = self.observation.model_copy(update={"url": effect.url or url})
        await self._await_texts(step, name)

    async def _await_texts(self, step: RecordedStep, name: str) -> None:
        deadline = time.monotonic() + WAIT_SECONDS
        for pattern in step.expect.shows:
            while not await self._shows_any([pattern]):
                if time.monotonic() >= deadline:
                    raise EndRun(
                        "error", f"{name}: expected {quote(self._values.fill(pattern))} to appear; it did not."
                    )
                await self._reader.wait_for_change(0.2)

    async def _shows_any(self, patterns: Sequence[str]) -> bool:
        with contextlib.suppress(TargetError):  # the page cannot be read just now
            text = await self._reader.text(entries=False)
            return any(self._values.shows(pattern, text) for pattern in patterns)
        return False

    def _hand_over(self, name: str, missing: TargetError) -> Decision:
        if self._healer is None:
            raise EndRun("error", f"{name} found no target: {missing}. {self._why_no_healer}")
        done = [f"{self._values.fill(str(step))} (done; do not repeat it)" for step in self.played]
        stopped = (
            f"The next step of an earlier, similar run could not be done as it was then, and was not done: {missing}"
        )
        self.healing = self._healer.begin(replace(self._brief, earlier=[*self._brief.earlier, *done, stopped]))
        self.view = self.healing.view
        return Decision(notices=(f"Healing: {name} found no target: {missing}. {self._healer.name} takes over.",))
