"""Sends an action's input to the page, once."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass
from pathlib import Path

from browser_agent.core import actions
from browser_agent.core.control import until_paused
from browser_agent.core.errors import ActionFailed, TargetError
from browser_agent.core.field_formats import FORMATS, dates_in
from browser_agent.core.playwright_terms import playwright_keys
from browser_agent.core.targets import Element, Target
from browser_agent.core.text import fold, quote
from browser_agent.operators.browser.controls import choices, dates, ranges, tags, ticks
from browser_agent.operators.browser.controls.control import Claim, Control
from browser_agent.operators.browser.controls.date_order import in_iso
from browser_agent.operators.browser.controls.dragging import drag
from browser_agent.operators.browser.controls.inputs import Inputs
from browser_agent.operators.browser.controls.text import enter_text
from browser_agent.operators.browser.page.elements import Focus, Spot
from browser_agent.operators.browser.page.frames import Surface
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs import navigation
from browser_agent.operators.browser.tabs.changes import wait_for_change
from browser_agent.operators.browser.tabs.tab import Tab

from .aiming import AimedAction
from .mouse import MOVED, Button, Mouse

_CLICKS: dict[str, tuple[str, Button, int]] = {
    "click": ("Clicked", "left", 1),
    "double_click": ("Double-clicked", "left", 2),
    "right_click": ("Right-clicked", "right", 1),
    "middle_click": ("Middle-clicked", "middle", 1),
}
_PAGE_FRACTION = 0.7


@dataclass
class Dispatch:
    state: BrowserState
    aimed: AimedAction
    did: str = ""
    """What was done, in words. Set before the input is sent, since a dialog may cut the sending short."""
    typed_into: Focus | None = None
    claim: Claim | None = None
    choosing: choices.Choosing | None = None

    def __post_init__(self) -> None:
        self.mouse = Mouse(self.state, self.tab, self.aimed.geometry)
        self.inputs = Inputs(self.state, self.tab, self.mouse)

    @property
    def tab(self) -> Tab:
        return self.aimed.tab

    @property
    def frames(self) -> list[Surface]:
        """Those in which the action may set something off."""
        touched = (self.aimed.spot, self.aimed.end, self.aimed.focus)
        return [*(part.surface for part in touched if part), *self.state.surfaces()]

    async def run(self, action: actions.Operation) -> None:
        keyboard, what = self.state.keyboard, _name(self.aimed.spot)
        match action:
            case actions.Click(to_be_checked=bool(wanted)) if (
                self.aimed.element and self.aimed.element.checked is wanted
            ):
                self.did = f"Left {what} alone"
            case actions.Click() | actions.DoubleClick() | actions.RightClick() | actions.MiddleClick():
                await self._click(action)
            case actions.Hover():
                self.did = f"Hovered over {what}"
                await self.mouse.move(*self.mouse.position(self.aimed.spot))
            case actions.Drag():
                self.did = f"Dragged {what} to {_name(self.aimed.end)}"
                assert self.aimed.spot and self.aimed.end
                await drag(self.inputs, action, self.aimed.spot, self.aimed.end)
            case actions.Scroll():
                self.did = f"Scrolled {action.direction}"
                await self._scroll(action)
            case actions.Type():
                await self._type(action)
            case actions.Select():
                if not (self.aimed.spot and self.aimed.element and self.aimed.element.control):
                    raise ActionFailed(f"{what} is not a list")
                await self._select(Control(self.aimed.spot.surface, self.aimed.element), action)
            case actions.Upload():
                await self._upload(action)
            case actions.Hotkey():
                self.did = f"Pressed {'+'.join(action.keys)}"
                await self._press(action)
            case actions.KeyDown():
                self.did = f"Holding {'+'.join(action.keys)}"
                await keyboard.down(self.tab, playwright_keys(action.keys))
            case actions.KeyUp():
                self.did = f"Released {'+'.join(action.keys)}"
                await keyboard.up(playwright_keys(action.keys))
            case actions.AnswerDialog():
                await self._answer(action)
            case actions.Wait():
                self.did = f"Saw {quote(action.until)}" if action.until else "Waited"
                if action.check and not action.until:
                    self.did = f"Passed {quote(action.check, 200)}"
                await until_paused(wait_for_change(self.state, self.tab, action.seconds))
            case _ if isinstance(action, actions.Browsing):
                self.did = str(action).capitalize()
                self.did = await navigation.browse(self.state, self.tab, action)
            case _:
                raise ActionFailed(f"{action.kind} is no input of a browser")

    async def _scroll(self, action: actions.Scroll) -> None:
        spot, vertical = self.aimed.spot, action.direction in ("up", "down")
        x, y = self.mouse.position(spot)
        surface = spot.surface if spot else Surface.of(self.tab)
        pane = await surface.ask("paneAt", *surface.inward(*((spot.x, spot.y) if spot else (x, y))), vertical)
        distance = (action.pixels or round(pane * _PAGE_FRACTION)) * (
            1 if action.direction in ("down", "right") else -1
        )
        await self.tab.call(self.tab.page.mouse.move(x, y))
        await self.tab.call(self.tab.page.mouse.wheel(*((0, distance) if vertical else (distance, 0))))

    async def _click(self, action: actions.Pointing) -> None:
        spot = self.aimed.spot
        assert spot
        verb, button, count = _CLICKS[action.kind]
        self.did = f"{verb} {_name(spot)}"
        if isinstance(action, actions.Click) and spot.element and spot.element.checked is not None:
            self.claim = await ticks.claim_for_click(Control(spot.surface, spot.element), action.to_be_checked)
        await self.mouse.click(spot, button, count)

    async def _press(self, action: actions.Hotkey) -> None:
        keys = playwright_keys(action.keys)
        leaving, self.state.leaving = self.state.leaving, None
        if self.tab.traffic.loading:
            await self.tab.call(self.tab.engine.stop_loading())
            return
        is_due = leaving and keys[-1] == "Tab" and await leaving.is_due()
        await self.state.keyboard.press(self.tab, keys)
        if leaving and is_due:
            await leaving.check()

    async def _type(self, action: actions.Type) -> None:
        text = re.sub(r"\r\n?", "\n", action.text).removesuffix("\n")
        focus = await self._focus_for(action)
        field = focus.element
        if field and field.kind == "select":
            choice = actions.Select(at=field.target, option=text.strip())
            await self._select(Control(focus.surface, field), choice, by_prefix=True)
            return
        if focus.password and action.origins is None:
            self.state.scope.redactor.hide_password(action.text)
        self.typed_into = focus
        submits = action.text.endswith(("\n", "\r"))
        into = f"into {field.target}" if field and _takes_text(field) else "with no text field in focus"
        self.did = f"Typed {into}"
        self.state.leaving = None
        self.claim = await self._enter(text, action, focus)
        if submits:
            if self.claim:
                await self.claim.control.commit()
                if fault := await self.claim.check():
                    raise ActionFailed(f"Enter was not pressed in {self.claim.control}, since {fault}", sent=True)
            self.did, self.claim = f"{self.did} and pressed Enter", None
            await self.inputs.press("Enter")

    async def _focus_for(self, action: actions.Type) -> Focus:
        spot = self.aimed.spot
        if spot is None:
            return self.aimed.focus or await self.inputs.focus()
        self.did = f"Clicked {_name(spot)}"
        element = spot.element
        if element and "calendar" in element.looks and re.fullmatch(r"\d{4}-\d\d-\d\d", action.text):
            element = element.model_copy(update={"editable": False})  # so that the day is picked
        if element and _is_read_only(element) and not dates_in(action.text):
            raise ActionFailed(f"{_name(spot)} is read-only")
        if element and (element.kind in ("select", "color") or element.holds == "range"):
            await self.inputs.focus_on(Control(spot.surface, element))
        else:
            if element and _is_read_only(element):
                await spot.surface.ask("beforeOpening", element.ref)
            await self.mouse.click(spot)
        focus: Focus
        missed, focus = await asyncio.gather(spot.surface.ask("missed"), self.inputs.focus())
        if missed:
            raise TargetError(MOVED)
        if element and _is_read_only(element):
            return Focus(spot.surface, element)
        if not (focus.element and _takes_text(focus.element)):  # some pages swap a field in a moment after the click
            await spot.surface.ask("settle", 1000, 1, True)
            if element and element.holds == "range":  # a closing list may have called the focus back
                await self.inputs.focus_on(Control(spot.surface, element))
            focus = await self.inputs.focus()
        if not (focus.element and (_takes_text(focus.element) or focus.element.kind == "select")):
            raise ActionFailed(f"{_name(spot)} did not take the focus as a text field, so nothing was typed", sent=True)
        if isinstance(action.at, Target) and not action.replace and focus.element.value:
            await focus.surface.ask("caretToEnd")  # the click left it wherever the field's middle is
        return focus

    async def _enter(self, text: str, action: actions.Type, focus: Focus) -> Claim | None:
        field = focus.element
        if field is None or not _takes_text(field):
            await self.state.keyboard.type(self.tab, text, focus, at_once=False, origins=action.origins)
            return None
        control = Control(focus.surface, field)
        if not (text or action.replace):
            return None
        text = await in_iso(control, text, action, self.state.locale)
        if _is_read_only(field):
            return await dates.pick_from_calendar(self.inputs, control, text)
        if field.holds == "range" and (field.kind != "range" or "dressed" in field.looks):
            return await ranges.slide(self.inputs, control, text)
        if field.holds == "range":
            await ranges.refuse_beyond_limits(control, text)
        if field.kind in FORMATS:
            return await dates.set_native(control, text)
        if field.holds == "date":
            return await dates.set_sections(self.inputs, control, text)
        return await enter_text(self.inputs, control, text, action, focus)

    async def _select(self, control: Control, action: actions.Select, *, by_prefix: bool = False) -> None:
        if action.remove:
            self.did = f"Removed {quote(action.option)} from {control}"
            self.claim = await tags.remove(self.inputs, control, action)
            return
        self.did = f"Chose {quote(action.option)} in {control}"
        if control.element.kind == "select":
            label, self.claim = await choices.choose_native(self.inputs, control, action, by_prefix=by_prefix)
            self.did = f"Chose {quote(label)} in {control}"
            return
        self.choosing = choices.Choosing(self.inputs, control, action)
        self.claim = await self.choosing.run()
        if self.choosing.entry:
            self.did = f"Chose {quote(self.choosing.entry.name)} in {control}"

    async def _upload(self, action: actions.Upload) -> None:
        files = [self._permitted_file(name) for name in action.files]
        self.did = f"Uploaded {', '.join(quote(file.name) for file in files)}"
        if self.aimed.spot:
            self.tab.chooser = None
            await self.mouse.click(self.aimed.spot)
            await self.state.tabs.until(lambda: self.tab.chooser, 2)
        chooser, self.tab.chooser = self.tab.chooser, None
        if chooser is None:
            raise ActionFailed("no file chooser is open", sent=bool(self.aimed.spot))
        if len(files) > 1 and not chooser.is_multiple():
            raise ActionFailed("this file chooser takes one file", sent=bool(self.aimed.spot))
        await self.tab.call(chooser.set_files(files), 60)

    def _permitted_file(self, name: str) -> Path:
        listed = self.state.scope.files
        found = [file for file in listed if fold(name) == fold(file.name) or file == Path(name).absolute()]
        if len(found) != 1:
            have = f"only {', '.join(quote(file.name) for file in listed)}" if listed else "no files for this run"
            raise ActionFailed(f"{quote(name)} may not be uploaded: the user listed {have}")
        return found[0]

    async def _answer(self, action: actions.AnswerDialog) -> None:
        dialog = self.tab.dialog
        assert dialog
        self.did = "Accepted the dialog" if action.accept else "Dismissed the dialog"
        self.tab.dialog_closed()
        if dialog.type == "beforeunload" and action.accept:
            self.tab.traffic.navigation_requested()
        await self.tab.call(dialog.accept(action.text) if action.accept else dialog.dismiss())


def _takes_text(element: Element) -> bool:
    return element.editable or element.holds in ("range", "text", "date")


def _is_read_only(element: Element) -> bool:
    return element.holds in ("text", "date", "editor") and not element.editable


def _name(spot: Spot | None) -> str:
    if spot is None or spot.element is None or spot.element.kind in ("html", "body"):
        return "the page"
    element = spot.element
    if not element.control and element.role == "generic" and len(element.name) > 80:
        return "an area with no control"
    return ("disabled " if element.disabled else "") + str(element.target)
