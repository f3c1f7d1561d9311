"""A person's mouse and keyboard, during a take-over. Nothing here passes the gate or reaches a run's events."""

from __future__ import annotations

import contextlib
from typing import Any, Protocol

from browser_agent.core import actions
from browser_agent.core.capabilities import RawInput
from browser_agent.core.errors import ActionFailed, ScreenshotError
from browser_agent.core.protocols import Operator
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import View
from browser_agent.core.targets import Element, Point

_SHORTEST_HIDDEN = 3


class Drivable(Operator, RawInput, Protocol):
    """An operator that a person can take over."""


class TakeOver:
    def __init__(self, operator: Drivable, redactor: Redactor) -> None:
        self._operator = operator
        self._redactor = redactor
        self._typed = ""
        self._fields: dict[str, Element] = {}
        self._private: list[str] = []
        self._dragging = False

    async def use(self, event: dict[str, Any]) -> None:
        with contextlib.suppress(ActionFailed, ScreenshotError):  # the person sees that nothing happened
            await self._use(event)

    async def let_go(self) -> None:
        await self._note_private_text()
        for text in self._private:  # only now, so that the driver sees no black bars
            self._redactor.hide(text)
        if self._dragging:
            await self._operator.hold_button(False)

    async def _use(self, event: dict[str, Any]) -> None:
        at = Point(x=event["x"], y=event["y"]) if "x" in event else None
        match event["kind"]:
            case "click" if at:
                await self._note_private_text()
                await self._act(actions.Click(at=at))
            case "right_click" if at:
                await self._act(actions.RightClick(at=at))
            case "hover" if at:
                await self._operator.move_pointer(at)
            case "wheel" if at and event["down"]:
                await self._act(
                    actions.Scroll(at=at, direction="down" if event["down"] > 0 else "up", pixels=abs(event["down"]))
                )
            case "text":
                if field := await self._operator.enter_text(text := str(event["text"])):
                    self._typed += text
                    self._fields[field.ref] = field
            case "keys":
                if event["keys"] == ["Backspace"]:
                    self._typed = self._typed[:-1]
                elif {"Tab", "Enter"} & set(event["keys"]):
                    await self._note_private_text()
                await self._act(actions.Hotkey(keys=event["keys"]))
            case "down" | "move" | "up" if at:  # the path of a drag matters to a slider
                await self._note_private_text()
                await self._operator.move_pointer(at)
                if event["kind"] != "move":
                    self._dragging = event["kind"] == "down"
                    await self._operator.hold_button(self._dragging)

    async def _act(self, action: actions.Operation) -> None:
        """Through the operator, so that lists, dialogs and tabs work as they do for a model."""
        await self._operator.observe(View(screenshot=actions.place_of(action) is not None))
        await self._operator.execute(action)

    async def _note_private_text(self) -> None:
        """The page may show what was typed, and the model must not see it there."""
        typed, fields, self._typed, self._fields = self._typed, self._fields.values(), "", {}
        # A field holds something else after an edit in its middle, or when the page moved the focus on.
        values = [await self._operator.value_of(field) for field in fields]
        for text in (typed, *values):
            if isinstance(text, str) and len(text.strip()) >= _SHORTEST_HIDDEN:
                self._private.append(text)
