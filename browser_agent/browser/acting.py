"""Sends an action's input to the page, once."""

from __future__ import annotations

import asyncio
import contextlib
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, assert_never

from ..core import actions
from ..core.errors import ActionFailed, TargetError
from ..core.keys import key_names
from ..core.targets import Point, Target
from ..core.text import fold, quote
from . import navigation
from .aiming import Plan
from .elements import Focus, Spot
from .frames import Surface
from .options_list import Option, pick
from .stage import Stage
from .tab import TROUBLE, Tab, attempt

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
class Performance:
    stage: Stage
    plan: Plan
    did: str = ""
    """What was done, in words. Set before the input is sent, since a dialog may cut the sending short."""
    typed_into: Focus | None = None

    @property
    def tab(self) -> Tab:
        return self.plan.tab

    async def run(self, action: actions.Operation) -> None:
        keyboard, what = self.stage.keyboard, _name(self.plan.spot)
        match action:
            case actions.Click(to_be_checked=bool(wanted)) if self.plan.element and self.plan.element.checked is wanted:
                self.did = f"Left {what} alone"
            case actions.Click() | actions.DoubleClick() | actions.RightClick() | actions.MiddleClick():
                verb, button, count = _CLICKS[action.kind]
                self.did = f"{verb} {what}"
                await self._click(button, count)
            case actions.Hover():
                self.did = f"Hovered over {what}"
                await self.tab.call(self.tab.page.mouse.move(*self._mouse(self.plan.spot)))
            case actions.Drag():
                self.did = f"Dragged {what} to {_name(self.plan.end)}"
                await self._drag(action)
            case actions.Scroll():
                self.did = f"Scrolled {action.direction}"
                await self._scroll(action)
            case actions.Type():
                await self._type(action)
            case actions.Select():
                assert self.plan.spot
                await self._select(self.plan.spot, action.option)
            case actions.Upload():
                await self._upload(action)
            case actions.Hotkey():
                self.did = f"Pressed {'+'.join(action.keys)}"
                if self.tab.traffic.loading:
                    await self.tab.send("Page.stopLoading")
                else:
                    await keyboard.press(self.tab, key_names(action.keys))
            case actions.KeyDown():
                self.did = f"Holding {'+'.join(action.keys)}"
                await keyboard.down(self.tab, key_names(action.keys))
            case actions.KeyUp():
                self.did = f"Released {'+'.join(action.keys)}"
                await keyboard.up(key_names(action.keys))
            case actions.AnswerDialog():
                await self._answer(action)
            case actions.Wait():
                self.did = f"Saw {quote(action.until)}" if action.until else "Waited"
                await wait_for_change(self.stage, self.tab, action.seconds)
            case _ if isinstance(action, actions.Browsing):
                self.did = str(action).capitalize()
                self.did = await navigation.browse(self.stage, self.tab, action)
            case _:
                assert_never(action)

    def _mouse(self, spot: Spot | None) -> tuple[float, float]:
        geometry = self.plan.geometry
        return geometry.mouse(spot.x, spot.y) if spot else (geometry.width / 2, geometry.height / 2)

    async def _click(self, button: Literal["left", "right", "middle"] = "left", count: int = 1) -> None:
        if (spot := self.plan.spot) and spot.element:
            await spot.surface.ask("guard", spot.element.ref, *spot.surface.inward(spot.x, spot.y))
        await self.tab.call(self.tab.page.mouse.click(*self._mouse(self.plan.spot), button=button, click_count=count))

    async def _drag(self, action: actions.Drag) -> None:
        mouse, (x, y) = self.tab.page.mouse, self._mouse(self.plan.spot)
        end = self._mouse(self.plan.end)
        await self.tab.call(mouse.move(x, y))
        try:
            await self.tab.call(mouse.down())
            if self.plan.end and self.plan.end.element and not isinstance(action.to, Point):
                # Start the drag where it is, since the other end may have to be scrolled to.
                await self.tab.call(mouse.move(x + 6, y + 6, steps=2))
                live = action.to.model_copy(update={"ref": self.plan.end.element.ref})
                with contextlib.suppress(ActionFailed):  # the dragged thing itself may cover it
                    end = self._mouse(await self.stage.elements.reach(self.tab, live))
            await self.tab.call(mouse.move(*end, steps=_DRAG_STEPS))
            await Surface.of(self.tab).ask("nextFrame")  # libraries look for the drop zone once a frame
            await self.tab.call(mouse.move(*end))
        finally:
            await attempt(mouse.up(), 0.05 if self.tab.dialog else 1)

    async def _scroll(self, action: actions.Scroll) -> None:
        spot, vertical = self.plan.spot, action.direction in ("up", "down")
        x, y = self._mouse(spot)
        surface = spot.surface if spot else Surface.of(self.tab)
        pane = await surface.ask("paneAt", *surface.inward(*((spot.x, spot.y) if spot else (x, y))), vertical)
        distance = (action.pixels or round(pane * _PAGE_FRACTION)) * (
            1 if action.direction in ("down", "right") else -1
        )
        await self.tab.call(self.tab.page.mouse.move(x, y))
        await self.tab.call(self.tab.page.mouse.wheel(*((0, distance) if vertical else (distance, 0))))

    async def _type(self, action: actions.Type) -> None:
        spot, focus = self.plan.spot, self.plan.focus
        self.did = f"Clicked {_name(spot)}"
        if spot and spot.element and (spot.element.kind in ("select", "color") or spot.element.role == "slider"):
            await spot.surface.ask("focusOn", spot.element.ref)  # a click would open a pop-up or move the slider
        elif spot:
            await self._click()
            if await spot.surface.ask("missed"):
                raise TargetError(MOVED)
        focus = focus or await self.stage.elements.focus(self.tab)
        if spot and not _takes_text(focus):  # some pages swap a field in a moment after the click
            await spot.surface.ask("settle", 1000, 1)
            focus = await self.stage.elements.focus(self.tab)
        if focus.element and focus.element.kind == "select":
            await self._select(Spot(focus.surface, 0, 0, focus.element), action.text.strip(), by_prefix=True)
            return
        if spot and not _takes_text(focus):
            raise ActionFailed(f"{_name(spot)} did not take the focus as a text field, so nothing was typed", sent=True)
        if focus.password and action.origins is None:
            self.stage.scope.redactor.hide_password(action.text)
        if isinstance(action.at, Target) and not action.replace and focus.element and focus.element.value:
            await focus.surface.ask("caretToEnd")  # the click left it wherever the field's middle is
        self.typed_into = focus
        into = f"into {focus.element.target}" if focus.element and _takes_text(focus) else "with no text field in focus"
        self.did = f"Typed {into}" + (" and pressed Enter" if action.text.endswith("\n") else "")
        await self.stage.keyboard.type(self.tab, action, focus)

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
        if self.plan.spot:
            self.tab.chooser = None
            await self._click()
            await self.stage.tabs.until(lambda: self.tab.chooser, 2)
        chooser, self.tab.chooser = self.tab.chooser, None
        if chooser is None:
            raise ActionFailed("no file chooser is open", sent=bool(self.plan.spot))
        if len(files) > 1 and not chooser.is_multiple():
            raise ActionFailed("this file chooser takes one file", sent=bool(self.plan.spot))
        await self.tab.call(chooser.set_files(files), 60)

    def _permitted_file(self, name: str) -> Path:
        listed = self.stage.scope.files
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


async def wait_for_change(stage: Stage, tab: Tab, seconds: float) -> bool:
    deadline, documents = time.monotonic() + seconds, tab.documents

    async def tab_changes() -> bool:
        def changed() -> object:
            return stage.tabs.current is not tab or tab.documents != documents or tab.dialog or tab.gone

        return await stage.tabs.until(changed, deadline - time.monotonic())

    async def frame_changes(surface: Surface) -> bool:
        with contextlib.suppress(*TROUBLE):
            if await surface.ask("waitForChange", seconds * 1000, seconds=seconds + 0.5):
                return True
        return await tab_changes()

    children = [surface for surface in stage.surfaces() if surface.parent and surface.tab is tab]
    frames = [] if tab.traffic.loading else [Surface.of(tab), *children]
    watchers: list[asyncio.Task[Any]] = [
        asyncio.create_task(each) for each in (tab_changes(), *map(frame_changes, frames))
    ]
    try:
        done, _ = await asyncio.wait(watchers, return_when=asyncio.FIRST_COMPLETED)
        return any(watcher.result() for watcher in done)
    finally:
        for watcher in watchers:
            watcher.cancel()


def _takes_text(focus: Focus) -> bool:
    return bool(focus.element and (focus.element.editable or focus.element.role == "slider"))


def _name(spot: Spot | None) -> str:
    if spot is None or spot.element is None or spot.element.kind in ("html", "body"):
        return "the page"
    element = spot.element
    if not element.control and element.role == "generic" and len(element.name) > 80:
        return "an area with no control"
    return ("disabled " if element.disabled else "") + str(element.target)
