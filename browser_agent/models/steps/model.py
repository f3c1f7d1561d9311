"""Turns each step into actions, and checks what can be checked."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import replace
from typing import Any

from browser_agent.core import actions
from browser_agent.core.actions import BY_KIND, Action
from browser_agent.core.addresses import web_address
from browser_agent.core.errors import EndRun, SettingsError, TargetError
from browser_agent.core.keys import split_keys
from browser_agent.core.placeholders import fill
from browser_agent.core.protocols import Brief
from browser_agent.core.results import Decision, Dialog
from browser_agent.core.targets import Element
from browser_agent.core.text import fold, mentions, quote
from browser_agent.models.scripted import Program

from .finder import ANYTHING, CLICKABLE, TICKABLE, TYPEABLE, Ambiguous, Finder, Need
from .grammar import Instruction, NotSteps, Words, lift_quotes, parse
from .waiting import await_text

WAIT_SECONDS = 10.0
HOW_TO_SET_A_MODEL = (
    "Set one with --model and --base-url, with BROWSER_AGENT_MODEL and OPENAI_BASE_URL, or as VisionModel(...)."
)
_LIST = Need("list ", lambda element: element.control, (lambda element: element.role in ("combobox", "listbox"),))
_ENTRY = Need("entry ", prefers=(lambda element: element.role in ("option", "radio", "menuitem"), *CLICKABLE.prefers))
_SETTABLE = Need("field ", lambda element: TYPEABLE.requires(element) or element.role == "listbox")
_OPEN_ENTRY = replace(
    _ENTRY, requires=lambda element: "choices" in element.landmarks and not element.covered, whole_name=True
)
_EDGES = {"above": (0.5, 0.1), "before": (0.1, 0.1), "below": (0.5, 0.9), "after": (0.9, 0.9)}
_FAR = 100_000


class StepModel:
    name = "built-in steps"

    def begin(self, brief: Brief) -> Following:
        return Following(self.steps(brief.task), brief)

    @staticmethod
    def steps(task: str) -> list[Instruction]:
        try:
            return parse(task)
        except NotSteps as error:
            raise SettingsError(
                f'{quote(str(error))} is not a step such as click "Save" or type "x" into Name, so this task needs '
                f"a vision model.\n{HOW_TO_SET_A_MODEL}"
            ) from None

    @staticmethod
    async def locate(brief: Brief) -> Element:
        assert brief.reader
        return await Finder(brief.reader, brief.variables).find(lift_quotes(brief.task), ANYTHING)


class Following(Program):
    def __init__(self, steps: list[Instruction], brief: Brief) -> None:
        super().__init__()
        if brief.reader is None:
            raise SettingsError(
                f"This operator cannot read its screen, so it needs a vision model. {HOW_TO_SET_A_MODEL}"
            )
        self._steps = steps
        self._reader = brief.reader
        self._variables = brief.variables
        self._open_list: Element | None = None

    async def decisions(self) -> AsyncGenerator[Decision, None]:
        for number, step in enumerate(self._steps, 1):
            try:
                async for decision in self._follow(step):
                    yield decision
            except TargetError as error:
                raise EndRun("error", f"Step {number}, {step.source}: {error}.") from None
        while dialog := self.observation.dialog:
            if dialog.kind != "alert":
                raise EndRun("error", f"The steps are over, but {_unanswered(dialog)}.")
            yield Decision(actions=(actions.AnswerDialog(accept=True),))
        while True:  # there are no more steps to take, even if `verify` rejects the claim
            yield Decision(actions=(actions.Finished(),))

    async def _follow(self, step: Instruction) -> AsyncIterator[Decision]:
        for last_try in (False, True):
            acted = False
            async for action in self._actions(step):
                yield Decision(actions=(action,), thought=str(step.source))
                if not (outcome := self.outcomes[0]).ok:
                    break
                acted = True
            else:
                return
            # Only a target that was re-rendered between finding and acting is worth another look.
            if last_try or acted or not outcome.target_lost:
                raise TargetError(outcome.message.rstrip("."))

    async def _actions(self, step: Instruction) -> AsyncIterator[Action]:
        while dialog := self.observation.dialog:
            if answer := self._answer(step, dialog):
                yield answer
                return
            if step.verb == "wait" and mentions(dialog.message, self._filled(step)):
                return
            if dialog.kind != "alert":
                raise TargetError(_unanswered(dialog))
            yield actions.AnswerDialog(accept=True)  # an alert offers no choice
        special = {
            "type": self._type, "set": self._type, "choose": self._choose, "pick": self._pick, "tick": self._tick,
            "untick": self._tick, "press": self._press, "click": self._click, "expand": self._expand,
            "collapse": self._expand,
        }  # fmt: skip
        if step.verb in special:
            async for action in special[step.verb](step):
                yield action
        elif step.verb in ("wait", "wait_gone"):
            await self._await_text(self._filled(step), present=step.verb == "wait")
            yield actions.Wait(seconds=0, until=step.text if step.verb == "wait" else None)
        elif step.verb == "pause":
            await asyncio.sleep(float(step.text))
        else:
            for _ in range(step.times):
                yield await self._single_action(step)

    async def _single_action(self, step: Instruction) -> Any:
        match step.verb:
            case "back" | "forward" | "reload" | "close_tab":
                return BY_KIND[step.verb].model_validate({})
            case "switch_tab":
                return actions.SwitchTab(number=int(step.text))
            case "accept" | "dismiss":
                raise TargetError("no browser dialog is open. For a dialog in the page, click its button")
            case "go" if step.target and (url := self._address(step.target.text)):
                return actions.Navigate(url=url)
            case "go":
                return actions.Click(at=(await self._find(step.target, CLICKABLE)).target)
            case "drag":
                start, end = await self._find(step.target, ANYTHING), await self._find(step.words, ANYTHING)
                return actions.Drag(at=start.target, to=end.target.model_copy(update={"offset": _EDGES.get(step.side)}))
        at = (await self._find(step.target, ANYTHING)).target if step.target else None
        match step.verb:
            case "upload":
                return actions.Upload(files=(step.text,), at=at)
            case "scroll_end":
                return actions.Scroll(direction="up" if step.text.lower() == "top" else "down", at=at, pixels=_FAR)
            case "scroll":
                return actions.Scroll.model_validate({"direction": step.text.lower() or "down", "at": at})
        return BY_KIND[step.verb].model_validate({"at": at})

    async def _click(self, step: Instruction) -> AsyncIterator[Action]:
        assert step.target
        opened, self._open_list = self._open_list, None
        if opened and fold(fill(step.target.text, self._variables)) in map(fold, opened.options):
            yield actions.Select(at=opened.target, option=step.target.text)
            return
        element = await self._find(step.target, CLICKABLE)
        self._open_list = element if element.kind == "select" else None
        yield actions.Click(at=element.target)

    async def _type(self, step: Instruction) -> AsyncIterator[Action]:
        field = await self._find(step.target, _SETTABLE) if step.target else None
        if field and not field.editable and field.role != "slider":
            async for action in self._choose_in(field, step):
                yield action
            return
        yield actions.Type(text=step.text, at=field.target if field else None, replace=field is not None)
        outcome = self.outcomes[0]
        if outcome.target is None or outcome.target.role in ("button", "link", "generic"):
            raise TargetError("no text field has the focus")
        held, typed = (re.sub(r"\W", "", fold(text)) for text in (outcome.effect.value or "", self._filled(step)))
        refused = outcome.effect.value is not None and held != typed and typed.startswith(held)
        # One character in the box is a code that went on into the next boxes.
        if refused and len(held) != 1 and not step.text.endswith(("\n", ",")):
            raise TargetError(f"the field did not take all of the text; it holds {quote(outcome.effect.value or '')}")

    async def _choose(self, step: Instruction) -> AsyncIterator[Action]:
        assert step.words and step.target
        placed = step.source.part(f"{step.words.shape} in {step.target.shape}")
        with contextlib.suppress(TargetError):  # the list is open already, and a click on it would close it
            entry = await self._find(placed, _OPEN_ENTRY, patience=0)
            if not entry.checked:
                yield actions.Click(at=entry.target)
            return
        try:
            holder = await self._find(step.target, _LIST, patience=0)
        except Ambiguous:
            raise
        except TargetError:
            holder = None
        if holder is None or holder.checked is not None:
            with contextlib.suppress(TargetError):  # a group of radio buttons, or a list that is always open
                entry = await self._find(placed, _ENTRY, patience=0)
                if not entry.checked:
                    yield actions.Click(at=entry.target)
                return
        async for action in self._choose_in(holder or await self._find(step.target, _LIST), step):
            yield action

    async def _choose_in(self, holder: Element, step: Instruction) -> AsyncIterator[Action]:
        if holder.kind == "select":
            yield actions.Select(at=holder.target, option=step.text)
            return
        # The same words elsewhere on the page are no entry: one comes with the list, or is marked as part of it.
        there_before = {each.ref for each in await self._reader.find(self._filled(step))} | {holder.ref}

        def is_entry(element: Element) -> bool:
            listed = "choices" in element.landmarks and holder.name in element.sections
            return not element.editable and (listed or element.ref not in there_before)

        yield actions.Click(at=holder.target)
        entry = replace(_ENTRY, requires=is_entry)
        try:
            # Typing may bring up the exact entry, so a partial one will not do yet.
            first_look = replace(entry, whole_name=holder.editable)
            chosen = await self._find(step.words, first_look, patience=0 if holder.editable else None)
        except TargetError:
            if not holder.editable:
                raise
            yield actions.Type(at=holder.target, text=step.text, replace=True)
            if fold(self._filled(step)) in map(fold, holder.options):  # a datalist
                return
            chosen = await self._find(step.words, entry)
        if not chosen.checked:
            yield actions.Click(at=chosen.target)

    async def _pick(self, step: Instruction) -> AsyncIterator[Action]:
        assert step.target
        wanted = fold(fill(step.target.text, self._variables))
        lists = [
            each for each in await self._reader.find() if each.kind == "select" and wanted in map(fold, each.options)
        ]
        if len(lists) > 1:
            raise TargetError(f'{len(lists)} lists have that entry. Say which: choose "…" from …')
        if lists:
            yield actions.Select(at=lists[0].target, option=step.target.text)
        elif not (entry := await self._find(step.target, replace(_ENTRY, noun=""))).checked:
            yield actions.Click(at=entry.target)

    async def _tick(self, step: Instruction) -> AsyncIterator[Action]:
        box, wanted = await self._find(step.target, TICKABLE), step.verb == "tick"
        yield actions.Click(at=box.target, to_be_checked=wanted)  # even if it is so already, for a recording
        if self.outcomes[0].effect.checked is (not wanted):
            raise TargetError(f"{box.target} did not change")

    async def _expand(self, step: Instruction) -> AsyncIterator[Action]:
        section = await self._find(step.target, CLICKABLE)
        if section.expanded is not (step.verb == "expand"):
            yield actions.Click(at=section.target)

    async def _press(self, step: Instruction) -> AsyncIterator[Action]:
        if step.target:
            yield actions.Click(at=(await self._find(step.target, TYPEABLE)).target)
        for _ in range(step.times):
            yield actions.Hotkey(keys=split_keys(step.text))

    async def _await_text(self, text: str, *, present: bool) -> None:
        if not await await_text(self._reader, text, present=present, seconds=WAIT_SECONDS):
            raise TargetError(f"{quote(text)} did not {'appear' if present else 'go'} in {WAIT_SECONDS:g} s")

    def _answer(self, step: Instruction, dialog: Dialog) -> Action | None:
        button = re.sub(r'^the |"| button$', "", fold(str(step.target))) if step.verb == "click" else ""
        if step.verb == "accept" or button in ("ok", "leave"):
            return actions.AnswerDialog(accept=True, text=step.words and step.text)
        if step.verb == "dismiss" or (button == "cancel" and dialog.kind != "alert"):
            return actions.AnswerDialog(accept=False)
        if step.verb == "press" and fold(step.text) in ("enter", "return", "esc", "escape"):
            return actions.Hotkey(keys=(step.text,))
        if step.verb == "type" and dialog.kind == "prompt":
            return actions.Type(text=step.text)
        return None

    def _address(self, text: str) -> str | None:
        filled = fill(text, self._variables)
        if filled.startswith("/"):
            return text
        with contextlib.suppress(ValueError):
            return web_address(filled) and text
        return text if re.match(r"[a-z-]+:\S", filled) else None  # for the gate to refuse

    def _filled(self, step: Instruction) -> str:
        return fill(step.text, self._variables)

    async def _find(self, phrase: Words | None, need: Need, patience: float | None = None) -> Element:
        assert phrase
        return await Finder(self._reader, self._variables, self.observation.url).find(phrase, need, patience)


def _unanswered(dialog: Dialog) -> str:
    return f'a browser dialog asks {quote(dialog.message)}. Add the step "accept the dialog" or "dismiss the dialog"'
