"""Carries out an aimed action, and says what came of it."""

from __future__ import annotations

import asyncio
import contextlib
import time

from browser_agent.core import actions
from browser_agent.core.control import until_paused
from browser_agent.core.errors import ActionFailed
from browser_agent.core.keys import is_enter
from browser_agent.core.results import Effect, Outcome
from browser_agent.core.targets import Target
from browser_agent.core.text import fold

from . import sending
from .aiming import Aimed, Spot
from .dropping import after_dragging
from .effects import Baseline
from .lingering import LastAction, has_ignored_enter, is_still_working
from .reading import Reading
from .reading_back import after_ticking, after_typing
from .state import ScreenState

_BLINK_SECONDS = 2.5
_A_FIELD = Target(role="textbox")


class Actor:
    def __init__(self, state: ScreenState) -> None:
        self._state = state
        self._last: LastAction | None = None
        self._is_checked = False
        """Whether a check has followed the last action."""
        self._known: set[str] = set()
        self._typed: list[str] = []

    async def carry_out(self, aimed: Aimed) -> Outcome:
        action, state, at, to = aimed.action, self._state, aimed.at, aimed.to
        if isinstance(action, actions.Wait):
            return await self._wait(action)
        element, wanted = at and at.element, action.to_be_checked if isinstance(action, actions.Click) else None
        if at and element and wanted is not None and element.checked == wanted:
            effect = Effect(changed=False, checked=wanted)
            return Outcome(message=f"{at.target} was so already.", target=at.target, effect=effect)
        before = await state.reader.read() if state.reads_effects else None
        self._known.update(map(fold, (*before.lines, *before.doubtful_lines) if before else ()))
        self._typed += [fold(action.text)] if isinstance(action, actions.Type) else []
        state.reader.forget()
        sent = await state.link.call(lambda device: sending.send(device, state, aimed))
        baseline = Baseline(
            sent.before, aimed.pixels[0], before, frozenset(self._known), tuple(self._typed), state.goes_by_words
        )
        reading = await state.reader.read(sent.after) if state.reads_effects else None
        effect, note = baseline.effect(sent.after, reading), ""
        is_an_idle_enter = isinstance(action, actions.Hotkey) and is_enter(action.keys) and not effect.changed
        self._last = LastAction(baseline, time.monotonic() - sent.settle_seconds, effect.refusal, is_an_idle_enter)
        self._is_checked = False
        if isinstance(action, actions.Type):
            effect, note = await self._read_back(action, aimed, baseline, effect, reading)
        elif at and element and element.checked is not None and reading:
            effect = after_ticking(at, wanted, effect, reading)
        elif isinstance(action, actions.Drag) and at and to and before and reading and state.goes_by_words:
            effect = after_dragging(action, at, to, effect, before, reading)
        elif effect.changed is False and sent.lit_up:  # as a calculator's + does, whose effect shows only later
            effect = effect.model_copy(update={"changed": None, "refusal": "the last click changed nothing"})
        return Outcome(
            message=_feedback(action, at, note, effect),
            target=(at and at.target) or (_A_FIELD if isinstance(action, actions.Type) else None),
            end_target=to and to.target,
            position=at and at.position,
            end_position=to and to.position,
            effect=effect.model_copy(update={"sent_form": not isinstance(action, actions.Hover | actions.Scroll)}),
            action_seconds=sent.action_seconds,
            settle_seconds=sent.settle_seconds,
        )

    async def effect(self) -> Effect:
        frame = await self._state.look()
        if self._last is None:
            return Effect()
        reading = await self._state.reader.read(frame) if self._state.reads_effects else None
        return self._last.baseline.effect(frame, reading)

    async def late_refusal(self) -> str:
        if self._is_checked or not (self._last and self._last.baseline.is_unseen and self._state.can_read):
            return ""
        if await is_still_working(self._state, self._last):
            return "something on the screen is still moving, so the program may be at work. End with a check"
        if await has_ignored_enter(self._state, self._last):
            return "Enter changed nothing on the screen. Click the button instead, or end with a check"
        refusal = (await self.effect()).refusal
        return refusal if refusal != self._last.refusal else ""

    async def _read_back(
        self, action: actions.Type, aimed: Aimed, before: Baseline, effect: Effect, reading: Reading | None
    ) -> tuple[Effect, str]:
        """A caret can spoil the reading of the letters beside it, so a fault must outlast a blink."""
        deadline = time.monotonic() + _BLINK_SECONDS
        while reading and time.monotonic() < deadline:
            with contextlib.suppress(ActionFailed):
                return after_typing(action, aimed, before, effect, reading)
            await asyncio.sleep(_BLINK_SECONDS / 10)
            reading = await self._state.reader.read_anew()
        return after_typing(action, aimed, before, effect, reading)

    async def _wait(self, action: actions.Wait) -> Outcome:
        state, started = self._state, time.monotonic()
        before = state.shown or await state.look()
        self._is_checked |= bool(action.check)
        if action.seconds and before.looks_like(await state.look()):
            await until_paused(state.reader.wait_for_change(action.seconds))
        changed = not before.looks_like(await state.look())
        if changed and action.seconds:
            await state.link.call(lambda device: sending.settle(device, state))
        said = "It holds." if action.check else f"Waited: {'the screen' if changed else 'nothing'} changed."
        effect = (await self.effect()).model_copy(
            update={"changed": changed, **({"refusal": ""} if action.check else {})}
        )
        return Outcome(message=said, effect=effect, settle_seconds=time.monotonic() - started)


def _feedback(action: actions.Operation, at: Spot | None, note: str, effect: Effect) -> str:
    did = action.aimed_at(at.element.target if at and at.element else None)
    said = [note, effect.refusal]
    if effect.checked is not None:
        said.append("it is now checked" if effect.checked else "it is now unchecked")
    changed = {True: "the screen changed", False: "nothing changed", None: "only a caret moved"}[effect.changed]
    return f"{did[0].upper()}{did[1:]}: {'; '.join(filter(None, said)) or changed}."
