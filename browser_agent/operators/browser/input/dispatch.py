"""Sends an action's input to the page, once."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, assert_never

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed, TargetError
from browser_agent.core.playwright_terms import playwright_keys
from browser_agent.core.targets import Point, Target
from browser_agent.core.text import fold, quote
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.page.elements import Focus, Spot
from browser_agent.operators.browser.page.frames import Surface
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs import navigation
from browser_agent.operators.browser.tabs.changes import wait_for_change
from browser_agent.operators.browser.tabs.tab import Tab
from browser_agent.operators.browser.widgets.list_entries import Option, pick

from .aiming import AimedAction

_CLICKS: dict[str, tuple[str, Literal["left", "right", "middle"], int]] = {
    "click": ("Clicked", "left", 1),
    "double_click": ("Double-clicked", "left", 2),
    "right_click": ("Right-clicked", "right", 1),
    "middle_click": ("Middle-clicked", "middle", 1),
}
MOVED = "the page changed just as the click was made, so the click was held back"
_PAGE_FRACTION = 0.7
_DRAG_STEPS = 10


@dataclass
class Dispatch:
    state: BrowserState
    aimed: AimedAction
    did: str = ""
    """What was done, in words. Set before the input is sent, since a dialog may cut the sending short."""
    typed_into: Focus | None = None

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
                verb, button, count = _CLICKS[action.kind]
                self.did = f"{verb} {what}"
                await self._click(button, count)
            case actions.Hover():
                self.did = f"Hovered over {what}"
                await self.tab.call(self.tab.page.mouse.move(*self._mouse(self.aimed.spot)))
            case actions.Drag():
                self.did = f"Dragged {what} to {_name(self.aimed.end)}"
                await self._drag(action)
            case actions.Scroll():
                self.did = f"Scrolled {action.direction}"
                await self._scroll(action)
            case actions.Type():
                await self._type(action)
            case actions.Select():
                assert self.aimed.spot
                await self._select(self.aimed.spot, action.option)
            case actions.Upload():
                await self._upload(action)
            case actions.Hotkey():
                self.did = f"Pressed {'+'.join(action.keys)}"
                if self.tab.traffic.loading:
                    await self.tab.call(self.tab.engine.stop_loading())
                else:
                    await keyboard.press(self.tab, playwright_keys(action.keys))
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
                await wait_for_change(self.state, self.tab, action.seconds)
            case _ if isinstance(action, actions.Browsing):
                self.did = str(action).capitalize()
                self.did = await navigation.browse(self.state, self.tab, action)
            case _:
                assert_never(action)

    def _mouse(self, spot: Spot | None) -> tuple[float, float]:
        geometry = self.aimed.geometry
        return geometry.mouse(spot.x, spot.y) if spot else (geometry.width / 2, geometry.height / 2)

    async def _click(self, button: Literal["left", "right", "middle"] = "left", count: int = 1) -> None:
        if (spot := self.aimed.spot) and spot.element:
            await spot.surface.ask("guard", spot.element.ref, *spot.surface.inward(spot.x, spot.y))
        await self.tab.call(self.tab.page.mouse.click(*self._mouse(self.aimed.spot), button=button, click_count=count))

    async def _drag(self, action: actions.Drag) -> None:
        mouse, (x, y) = self.tab.page.mouse, self._mouse(self.aimed.spot)
        end = self._mouse(self.aimed.end)
        await self.tab.call(mouse.move(x, y))
        try:
            await self.tab.call(mouse.down())
            if self.aimed.end and self.aimed.end.element and not isinstance(action.to, Point):
                # Start the drag where it is, since the other end may have to be scrolled to.
                await self.tab.call(mouse.move(x + 6, y + 6, steps=2))
                live = action.to.model_copy(update={"ref": self.aimed.end.element.ref})
                with contextlib.suppress(ActionFailed):  # the dragged thing itself may cover it
                    end = self._mouse(await self.state.elements.reach(self.tab, live))
            await self.tab.call(mouse.move(*end, steps=_DRAG_STEPS))
            await Surface.of(self.tab).ask("nextFrame")  # libraries look for the drop zone once a frame
            await self.tab.call(mouse.move(*end))
        finally:
            await attempt(mouse.up(), 0.05 if self.tab.dialog else 1)

    async def _scroll(self, action: actions.Scroll) -> None:
        spot, vertical = self.aimed.spot, action.direction in ("up", "down")
        x, y = self._mouse(spot)
        surface = spot.surface if spot else Surface.of(self.tab)
        pane = await surface.ask("paneAt", *surface.inward(*((spot.x, spot.y) if spot else (x, y))), vertical)
        distance = (action.pixels or round(pane * _PAGE_FRACTION)) * (
            1 if action.direction in ("down", "right") else -1
        )
        await self.tab.call(self.tab.page.mouse.move(x, y))
        await self.tab.call(self.tab.page.mouse.wheel(*((0, distance) if vertical else (distance, 0))))

    async def _type(self, action: actions.Type) -> None:
        spot, focus = self.aimed.spot, self.aimed.focus
        self.did = f"Clicked {_name(spot)}"
        if spot and spot.element and (spot.element.kind in ("select", "color") or spot.element.role == "slider"):
            await spot.surface.ask("focusOn", spot.element.ref)  # a click would open a pop-up or move the slider
        elif spot:
            await self._click()
            if await spot.surface.ask("missed"):
                raise TargetError(MOVED)
        focus = focus or await self.state.elements.focus(self.tab)
        if spot and not _takes_text(focus):  # some pages swap a field in a moment after the click
            await spot.surface.ask("settle", 1000, 1)
            focus = await self.state.elements.focus(self.tab)
        if focus.element and focus.element.kind == "select":
            await self._select(Spot(focus.surface, 0, 0, focus.element), action.text.strip(), by_prefix=True)
            return
        if spot and not _takes_text(focus):
            raise ActionFailed(f"{_name(spot)} did not take the focus as a text field, so nothing was typed", sent=True)
        if focus.password and action.origins is None:
            self.state.scope.redactor.hide_password(action.text)
        if isinstance(action.at, Target) and not action.replace and focus.element and focus.element.value:
            await focus.surface.ask("caretToEnd")  # the click left it wherever the field's middle is
        self.typed_into = focus
        into = f"into {focus.element.target}" if focus.element and _takes_text(focus) else "with no text field in focus"
        self.did = f"Typed {into}" + (" and pressed Enter" if action.text.endswith("\n") else "")
        await self.state.keyboard.type(self.tab, action, focus)

    async def _select(self, spot: Spot, words: str, *, by_prefix: bool = False) -> None:
        if spot.element is None or spot.element.kind != "select":
            raise ActionFailed(f"{_name(spot)} is not a native list; click it, then click the entry")
        options = [Option(**option) for option in await spot.surface.ask("options", spot.element.ref)]
        option = options[index := pick(options, words, by_prefix=by_prefix)]
        self.did = f"Chose {quote(option.label)} in {_name(spot)}"
        if option.disabled or not await spot.surface.ask("choose", spot.element.ref, index, option.label):
            raise ActionFailed(f"{quote(option.label)} cannot be chosen")

    async def _upload(self, action: actions.Upload) -> None:
        files = [self._permitted_file(name) for name in action.files]
        self.did = f"Uploaded {', '.join(quote(file.name) for file in files)}"
        if self.aimed.spot:
            self.tab.chooser = None
            await self._click()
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


def _takes_text(focus: Focus) -> bool:
    return bool(focus.element and (focus.element.editable or focus.element.role == "slider"))


def _name(spot: Spot | None) -> str:
    if spot is None or spot.element is None or spot.element.kind in ("html", "body"):
        return "the page"
    element = spot.element
    if not element.control and element.role == "generic" and len(element.name) > 80:
        return "an area with no control"
    return ("disabled " if element.disabled else "") + str(element.target)
