"""A person's mouse and keyboard, during a take-over. Nothing here passes the gate or reaches a run's events."""

from __future__ import annotations

import contextlib
from typing import Any

from ...browser.operator import BrowserOperator
from ...browser.tab import attempt
from ...core import actions
from ...core.errors import ActionFailed, ScreenshotError
from ...core.redactor import Redactor
from ...core.results import View
from ...core.targets import Element, Point

_SHORTEST_HIDDEN = 3


class Hands:
    def __init__(self, browser: BrowserOperator, redactor: Redactor) -> None:
        self._browser = browser
        self._redactor = redactor
        self._typed = ""
        self._fields: dict[str, Element] = {}
        self._dragging = False

    async def use(self, event: dict[str, Any]) -> None:
        with contextlib.suppress(ActionFailed, ScreenshotError):  # the person sees that nothing happened
            await self._use(event)

    async def let_go(self) -> None:
        await self._hide_typed()
        if self._dragging:
            await attempt(self._browser.page.mouse.up())

    async def _use(self, event: dict[str, Any]) -> None:
        page, stage = self._browser.page, self._browser.stage
        at = Point(x=event["x"], y=event["y"]) if "x" in event else None
        match event["kind"]:
            case "click" if at:
                await self._hide_typed()
                await self._act(actions.Click(at=at))
            case "wheel" if at and event["down"]:
                await self._act(
                    actions.Scroll(at=at, direction="down" if event["down"] > 0 else "up", pixels=abs(event["down"]))
                )
            case "text":
                self._typed += (text := str(event["text"]))
                if (focus := await attempt(stage.elements.focus(stage.tabs.current))) and focus.element:
                    self._fields[focus.element.ref] = focus.element
                if stage.widget or stage.tabs.current.dialog:
                    await self._act(actions.Type(text=text))
                else:
                    await attempt(page.keyboard.type(text) if len(text) == 1 else page.keyboard.insert_text(text))
            case "keys":
                if event["keys"] == ["Backspace"]:
                    self._typed = self._typed[:-1]
                elif {"Tab", "Enter"} & set(event["keys"]):
                    await self._hide_typed()
                await self._act(actions.Hotkey(keys=event["keys"]))
            case "down" | "move" | "up" if at and stage.pictured:  # the path of a drag matters to a slider
                await self._hide_typed()
                geometry = stage.pictured.geometry
                await attempt(page.mouse.move(*geometry.mouse(*geometry.layout(at))))
                if event["kind"] != "move":
                    self._dragging = event["kind"] == "down"
                    await attempt(page.mouse.down() if self._dragging else page.mouse.up())

    async def _act(self, action: actions.Operation) -> None:
        """Through the operator, so that lists, dialogs and tabs work as they do for a model."""
        await self._browser.observe(View(screenshot=actions.place_of(action) is not None))
        await self._browser.execute(action)

    async def _hide_typed(self) -> None:
        """The page may show what was typed, and the model must not see it there."""
        typed, fields, self._typed, self._fields = self._typed, self._fields.values(), "", {}
        # A field holds something else after an edit in its middle, or when the page moved the focus on.
        states = [await self._browser.stage.elements.state(field, thorough=False) for field in fields]
        for text in (typed, *(state.get("value") for state in states)):
            if isinstance(text, str) and len(text.strip()) >= _SHORTEST_HIDDEN:
                self._redactor.hide(text)
