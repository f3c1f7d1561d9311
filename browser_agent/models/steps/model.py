"""Turns each step into actions, and checks what can be checked."""

from __future__ import annotations

import contextlib
import re
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from browser_agent.core import actions, control
from browser_agent.core.actions import BY_KIND, Action
from browser_agent.core.addresses import web_address
from browser_agent.core.errors import ActionFailed, EndRun, SettingsError, TargetError, missing_extra
from browser_agent.core.keys import split_keys
from browser_agent.core.placeholders import fill
from browser_agent.core.protocols import Brief
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import Decision, Dialog
from browser_agent.core.seeing import shows
from browser_agent.core.targets import Element
from browser_agent.core.text import fold, quote
from browser_agent.models.scripted import Program

from .checks import Checker, Finding
from .finder import Finder
from .grammar import Instruction, NotSteps, parse
from .matching import ANYTHING, CLICKABLE, TICKABLE, TYPEABLE, Need
from .passwords import stated_passwords
from .phones import on_a_phone
from .words import QUOTED, Words, lift_quotes

WAIT_SECONDS = 10.0
HOW_TO_SET_A_MODEL = (
    "Set one with --model and --base-url, with BROWSER_AGENT_MODEL and OPENAI_BASE_URL, or as VisionModel(...)."
)
_LIST = Need("list ", lambda element: element.holds == "choice", [lambda element: element.role != "listbox"])
_MENU = Need("list ", lambda each: each.control and each.checked is None and not each.does, CLICKABLE.prefers)
_MENU_PLACES = {"menu", "list", "choices", "navigation"}
_ENTRY = Need("entry ", prefers=(lambda element: element.role in ("option", "radio", "menuitem"), *CLICKABLE.prefers))
_GROUP_ENTRY = replace(_ENTRY, requires=lambda each: each.checked is not None or "row" not in each.landmarks)
_TICKED_ENTRY = replace(_ENTRY, requires=lambda element: element.checked is not None)
_SIDES: dict[str, Literal["before", "after"]] = {
    "above": "before",
    "before": "before",
    "below": "after",
    "after": "after",
}
_STATES = {"on": True, "true": True, "yes": True, "checked": True, "off": False, "false": False, "no": False}
_FAR = 100_000
_TRIES = 4


class StepModel:
    name = "built-in steps"

    def begin(self, brief: Brief) -> Following:
        return Following(self.steps(brief.task), brief)

    @staticmethod
    def steps(task: str) -> list[Instruction]:
        try:
            return parse(task)
        except NotSteps as error:
            redactor = Redactor()
            for password in stated_passwords(task, {}):
                redactor.hide_password(password)
            words = quote(redactor.for_output(str(error)))
            raise SettingsError(
                f'{words} is not a step such as click "Save" or type "x" into Name, so this task needs '
                f"a vision model.\n{HOW_TO_SET_A_MODEL}"
            ) from None

    @staticmethod
    async def locate(brief: Brief) -> Element:
        assert brief.reader
        return await Finder(brief).find(lift_quotes(brief.task), ANYTHING)


class Following(Program):
    def __init__(self, steps: list[Instruction], brief: Brief) -> None:
        super().__init__()
        if brief.reader is None:
            if brief.screen == "desktop":
                raise missing_extra("Following steps with no vision model", "ocr")
            raise SettingsError(
                f"This operator cannot read its screen, so it needs a vision model. {HOW_TO_SET_A_MODEL}"
            )
        self._steps = list(map(on_a_phone, steps)) if brief.screen == "phone" else steps
        self._reader = brief.plain_reader or brief.reader
        self._variables = brief.variables
        self._open_list: Element | None = None
        self._brief = brief
        self._in_menu = CLICKABLE
        self._flashes: Sequence[str] = ()
        """The messages that the last action brought up."""

    async def decisions(self) -> AsyncGenerator[Decision, None]:
        for step in self._steps:
            number = await self._brief.numbering.begin(str(step.source), typed=step.typed)
            try:
                async for decision in self._follow(step):
                    yield decision
            except ActionFailed as error:
                notes = [note for note in self.observation.notes if not note.startswith("Tabs:")]
                raise EndRun("error", " ".join([f"Step {number}, {step.source}: {error}.", *notes])) from None
        while dialog := self.observation.dialog:
            if dialog.kind != "alert":
                raise EndRun("error", f"The steps are over, but {_unanswered(dialog)}.")
            yield Decision(actions=(actions.AnswerDialog(accept=True),))
        while True:  # there are no more steps to take, even if `verify` rejects the claim
            yield Decision(actions=(actions.Finished(),))

    async def _follow(self, step: Instruction) -> AsyncIterator[Decision]:
        for tries_left in reversed(range(_TRIES)):
            acted = False
            async for action in self._actions(step):
                yield Decision(actions=(action,), thought=str(step.source))
                if not (outcome := self.outcomes[0]).ok:
                    break
                acted = True
                if not isinstance(action, actions.Wait):
                    self._flashes = outcome.effect.flashes
            else:
                return
            # Only a target that was re-rendered between finding and acting is worth another look.
            if not tries_left or acted or not outcome.target_lost:
                raise TargetError(outcome.message.rstrip("."))
            if self._brief.explorer and not self.observation.dialog:
                await self._brief.explorer.come_to_rest()

    async def _actions(self, step: Instruction) -> AsyncIterator[Action]:
        while dialog := self.observation.dialog:
            if answer := self._answer(step, dialog):
                yield answer
                return
            if step.verb == "wait" and shows(dialog.message, self._brief.redact(self._filled(step))):
                return
            if dialog.kind != "alert":
                raise TargetError(_unanswered(dialog))
            yield actions.AnswerDialog(accept=True)  # an alert offers no choice
        special = {
            "type": self._type, "set": self._set, "choose": self._choose, "choose_containing": self._choose,
            "pick": self._pick, "tick": self._tick,
            "untick": self._tick, "press": self._press, "click": self._click, "expand": self._expand,
            "collapse": self._expand, "remove": self._remove,
        }  # fmt: skip
        if step.verb in special:
            async for action in special[step.verb](step):
                yield action
        elif step.check:
            finding = await judge(step, self._brief, self._flashes)
            if not finding.holds:
                raise TargetError(finding.found)
            until = step.text if step.verb == "wait" else None
            yield actions.Wait(seconds=0, until=until, check=str(step.source), subject=finding.subject)
        elif step.verb == "pause":
            await control.sleep(float(step.text))
        else:
            for _ in range(step.times):
                yield await self._single_action(step)

    async def _single_action(self, step: Instruction) -> Any:
        match step.verb:
            case "back" | "forward" | "reload" | "close_tab" | "home":
                return BY_KIND[step.verb].model_validate({})
            case "open_app":
                return actions.OpenApp(text=step.text)
            case "call" if step.target:
                given = re.findall(rf"(\w+) ?=? ?({QUOTED})", step.words.shape) if step.words else []
                arguments = {name: step.source.part(value).text for name, value in given}
                return actions.CallTool(name=step.target.text, arguments=arguments, keep_as=step.keep_as)
            case "switch_tab":
                return actions.SwitchTab(number=int(step.text))
            case "accept" | "dismiss":
                raise TargetError("no browser dialog is open. For a dialog in the page, click its button")
            case "go" if (
                step.target and actions.Navigate in self._brief.actions and (url := self._address(step.target.text))
            ):
                return actions.Navigate(url=url)
            case "go":
                return actions.Click(at=(await self._find(step.target, CLICKABLE)).target)
            case "drag":
                start, end = await self._find(step.target, ANYTHING), await self._find(step.words, ANYTHING)
                return actions.Drag(at=start.target, to=end.target, side=_SIDES.get(step.side))
        at = (await self._find(step.target, ANYTHING)).target if step.target else None
        match step.verb:
            case "upload":
                return actions.Upload(files=(step.text,), at=at)
            case "scroll_end":
                return actions.Scroll(direction="up" if step.text.lower() == "top" else "down", at=at, pixels=_FAR)
            case "swipe":
                return actions.Scroll(direction=actions.REVEALS[step.text.lower()], at=at)
            case "scroll":
                return actions.Scroll.model_validate({"direction": step.text.lower() or "down", "at": at})
        return BY_KIND[step.verb].model_validate({"at": at})

    async def _click(self, step: Instruction) -> AsyncIterator[Action]:
        assert step.target
        opened, self._open_list = self._open_list, None
        if opened and fold(fill(step.target.text, self._variables)) in map(fold, opened.options):
            yield actions.Select(at=opened.target, option=step.target.text)
            return
        path = [step.target.part(shape) for shape in re.split(" [>›→] ", step.target.shape)]
        wanted, element = await self._finder.first_of([(step.target, CLICKABLE), (path[0], CLICKABLE)][: len(path)])
        if wanted[0] is not step.target:
            for following in path[1:]:
                async for action in self._open_menu(element, following):
                    yield action
                element = await self._find(following, self._in_menu)
        self._open_list = element if element.kind == "select" else None
        yield actions.Click(at=element.target)
        effect = self.outcomes[0].effect
        if not element.control and effect.changed is False and not effect.requested:
            raise TargetError(f"{element.target} is no control, and the click on it changed nothing")

    async def _open_menu(self, menu: Element, entry: Words) -> AsyncIterator[Action]:
        """Leaves in `_in_menu` how to know its entries from the same words elsewhere on the page."""
        elsewhere = set() if menu.expanded else await self._finder.present(entry)
        self._in_menu = replace(CLICKABLE, noun="entry ", requires=lambda element: element.ref not in elsewhere)
        if menu.expanded:
            self._in_menu = replace(self._in_menu, requires=lambda element: bool(_MENU_PLACES & set(element.landmarks)))
            return
        # A click on a menu that opens under the pointer would close it again, or follow its link.
        if actions.Hover in self._brief.actions:
            yield actions.Hover(at=menu.target)
            with contextlib.suppress(TargetError):
                await self._find(entry, self._in_menu, patience=0)
                return
        yield actions.Click(at=menu.target)

    async def _type(self, step: Instruction) -> AsyncIterator[Action]:
        if step.target:
            yield self._entering(await self._find(step.target, TYPEABLE), step)
            return
        yield actions.Type(text=step.text, dates="locale")
        target = self.outcomes[0].target
        if target is None or target.role in ("button", "link", "generic"):
            raise TargetError("no text field has the focus")

    def _entering(self, field: Element, step: Instruction) -> Action:
        if field.holds == "choice" and step.text and (step.verb == "set" or not field.editable):
            return actions.Select(at=field.target, option=step.text, or_type=field.editable or step.verb == "type")
        # Words may be a search that the next run goes on with. A value that is set, or a number, is final.
        is_last = step is self._steps[-1] and (step.verb == "set" or field.role == "spinbutton")
        return actions.Type(text=step.text, at=field.target, replace=True, is_last=is_last, dates="locale")

    async def _set(self, step: Instruction) -> AsyncIterator[Action]:
        assert step.target and step.words
        state = _STATES.get(fold(self._filled(step)))
        choices = [(step.target, TYPEABLE), (_placed(step.words, step.target), _TICKED_ENTRY)]
        if state is not None:
            choices.append((step.target, TICKABLE))
        (_, need), element = await self._finder.first_of(choices)
        if need is TYPEABLE:
            yield self._entering(element, step)
        else:
            yield _ticking(element, need is _TICKED_ENTRY or bool(state))

    async def _choose(self, step: Instruction) -> AsyncIterator[Action]:
        assert step.words and step.target
        entries = await self._entries(step.words, step.target)
        for number, entry in enumerate(entries):
            # A list, else a group of radio buttons or boxes, else a button with a menu.
            choices = [(step.target, _LIST), (_placed(entry, step.target), _GROUP_ENTRY), (step.target, _MENU)]
            (_, need), element = await self._finder.first_of(choices)
            if need is _GROUP_ENTRY:
                yield _choosing(element)
            else:
                keeps = tuple(each.text for each in entries[:number])
                containing = step.verb == "choose_containing"
                yield actions.Select(at=element.target, option=entry.text, keeps=keeps, containing=containing)

    async def _remove(self, step: Instruction) -> AsyncIterator[Action]:
        assert step.words and step.target
        choices = [(step.target, TYPEABLE), (_placed(step.words, step.target), _TICKED_ENTRY)]
        (_, need), element = await self._finder.first_of(choices)
        yield (
            actions.Select(at=element.target, option=step.text, remove=True)
            if need is TYPEABLE
            else _ticking(element, False)
        )

    async def _entries(self, words: Words, holder: Words) -> list[Words]:
        """Unquoted, "Trinidad and Tobago" is one entry if a native list has it, and "Bern and York" two."""
        entries = [words.part(shape) for shape in re.split(",? and |, ", words.shape)]
        if len(entries) > 1 and not entries[0].is_quoted:
            with contextlib.suppress(TargetError):
                options = (await self._find(holder, _LIST, patience=0)).options
                if fold(fill(words.text, self._variables)) in map(fold, options):
                    return [words]
        return entries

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
        else:
            yield _choosing(await self._find(step.target, replace(_ENTRY, noun="")))

    async def _tick(self, step: Instruction) -> AsyncIterator[Action]:
        box, wanted = await self._find(step.target, TICKABLE), step.verb == "tick"
        yield _ticking(box, wanted)  # even if it is so already, for a recording

    async def _expand(self, step: Instruction) -> AsyncIterator[Action]:
        section = await self._find(step.target, CLICKABLE)
        if section.expanded is not (step.verb == "expand"):
            yield actions.Click(at=section.target)
            with contextlib.suppress(TargetError):  # its name may say "Show less" by now
                if (await self._find(step.target, CLICKABLE, patience=0)).expanded is (step.verb == "collapse"):
                    raise ActionFailed(f"{section.target} did not change")

    async def _press(self, step: Instruction) -> AsyncIterator[Action]:
        if step.target:
            yield actions.Click(at=(await self._find(step.target, TYPEABLE)).target)
        for _ in range(step.times):
            yield actions.Hotkey(keys=split_keys(step.text))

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

    @property
    def _finder(self) -> Finder:
        return Finder(self._brief, self.observation.url)

    async def _find(self, phrase: Words | None, need: Need, patience: float | None = None) -> Element:
        assert phrase
        return await self._finder.find(phrase, need, patience)


async def judge(step: Instruction, brief: Brief, flashes: Sequence[str]) -> Finding:
    """Of a step that waits or checks. `flashes` are the messages of the last action, which may have gone again."""
    assert step.check
    text = fill(step.text, brief.variables)
    if step.verb == "wait" and any(shows(flash, brief.redact(text)) for flash in flashes):
        return Finding(True, f"the page showed {quote(text)}")
    finding = await Checker(brief, step.check).wait(None if step.verb == "check" else WAIT_SECONDS)
    if finding.holds or step.verb == "check":
        return replace(finding, found=f"found: {finding.found}")
    late = f"{quote(text)} did not {'appear' if step.verb == 'wait' else 'go'} in {WAIT_SECONDS:g} s"
    return replace(finding, found=late + "".join(finding.found.partition("; the nearest")[1:]))


def _placed(entry: Words, holder: Words) -> Words:
    return entry.part(f"{entry.shape} in {holder.shape}")


def _choosing(entry: Element) -> Action:
    return actions.Click(at=entry.target, to_be_checked=None if entry.checked is None else True)


def _unanswered(dialog: Dialog) -> str:
    return f'a browser dialog asks {quote(dialog.message)}. Add the step "accept the dialog" or "dismiss the dialog"'


def _ticking(box: Element, wanted: bool) -> Action:
    if box.checked is None:
        raise TargetError(f"{box.target} does not say whether it is on. Click it instead")
    return actions.Click(at=box.target, to_be_checked=wanted)
