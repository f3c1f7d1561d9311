"""A person's mouse and keyboard, during a take-over. Nothing here passes the gate or reaches a run's events."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator
from typing import Any, Protocol

from pydantic import TypeAdapter

from browser_agent.core import actions
from browser_agent.core.addresses import web_address
from browser_agent.core.capabilities import RawInput
from browser_agent.core.errors import ActionFailed, ScreenshotError, TargetError
from browser_agent.core.protocols import Operator
from browser_agent.core.redactor import Redactor
from browser_agent.core.targets import Element, Point

_SHORTEST_HIDDEN = 3
_LONGEST_CARD_CODE = 4
_CLICKS = {"click": actions.Click, "right_click": actions.RightClick, "middle_click": actions.MiddleClick}
_BROWSING: TypeAdapter[actions.Browsing] = TypeAdapter(actions.Browsing)


class Drivable(Operator, RawInput, Protocol):
    """An operator that a person can take over."""


class TakeOver:
    def __init__(self, operator: Drivable, redactor: Redactor) -> None:
        self._operator = operator
        self._redactor = redactor
        self._typed = ""
        self._fields: dict[str, Element] = {}
        self._dragging = False
        self.short_codes: list[tuple[Element, str]] = []
        """Numbers so short that they need hiding only while their fields hold them."""

    async def use(self, event: dict[str, Any]) -> None:
        """Raises `ActionFailed` for what the person could not tell from the picture, such as a refused address."""
        with contextlib.suppress(TargetError, ScreenshotError):
            await (self._point(event, Point(x=event["x"], y=event["y"])) if "x" in event else self._press(event))

    async def let_go(self) -> None:
        await self._hide_private_text()
        if self._dragging:
            await self._operator.hold_button(False)

    async def _point(self, event: dict[str, Any], at: Point) -> None:
        kind = event["kind"]
        if kind in (*_CLICKS, "down"):
            await self._hide_private_text()
        if kind in _CLICKS:
            async with self._holding(event.get("held", [])):
                await self._operator.pass_on(_CLICKS[kind](at=at))
        elif kind == "wheel":
            await self._scroll(at, event["right"], event["down"])
        else:  # a hover, or the path of a drag, which matters to a slider
            await self._operator.move_pointer(at)
        if kind == "second_click":
            await self._operator.hold_button(True, 2)
            await self._operator.hold_button(False, 2)
        elif kind in ("down", "up"):
            self._dragging = kind == "down"
            await self._operator.hold_button(self._dragging)

    async def _press(self, event: dict[str, Any]) -> None:
        match event:
            case {"kind": "text", "text": str(text)}:
                if field := await self._operator.enter_text(text):
                    self._typed += text
                    self._fields[field.ref] = field
            case {"kind": "keys", "keys": list(keys)}:
                if keys == ["Backspace"]:
                    self._typed = self._typed[:-1]
                elif {"Tab", "Enter"} & set(keys):
                    await self._hide_private_text()
                await self._operator.pass_on(actions.Hotkey(keys=tuple(keys)))
            case {"kind": "navigate", "url": str(url)}:
                try:
                    address = web_address(url)
                except ValueError as error:
                    raise ActionFailed(str(error)) from None
                await self._hide_private_text()
                await self._operator.pass_on(actions.Navigate(url=address))
            case {"kind": "home"}:
                await self._operator.pass_on(actions.Home())
            case {"kind": "back" | "forward" | "reload" | "switch_tab" | "close_tab"}:
                await self._hide_private_text()
                await self._operator.pass_on(_BROWSING.validate_python(event))

    async def _scroll(self, at: Point, right: int, down: int) -> None:
        if abs(right) > abs(down):
            await self._operator.pass_on(
                actions.Scroll(at=at, direction="right" if right > 0 else "left", pixels=abs(right))
            )
        elif down:
            await self._operator.pass_on(
                actions.Scroll(at=at, direction="down" if down > 0 else "up", pixels=abs(down))
            )

    @contextlib.asynccontextmanager
    async def _holding(self, keys: list[str]) -> AsyncIterator[None]:
        if not keys or actions.KeyDown not in self._operator.actions:
            yield
            return
        await self._operator.pass_on(actions.KeyDown(keys=tuple(keys)))
        try:
            yield
        finally:
            await self._operator.pass_on(actions.KeyUp(keys=tuple(keys)))

    async def _hide_private_text(self) -> None:
        """The page may show what was typed, and the model must not see it there."""
        typed, fields, self._typed, self._fields = self._typed, self._fields.values(), "", {}
        # A field holds something else after an edit in its middle, or when the page moved the focus on.
        values = [await self._operator.value_of(field) for field in fields]
        for field, text in zip(fields, values, strict=True):
            if text and text.isdigit() and len(text) <= _LONGEST_CARD_CODE and field.kind != "password":
                self.short_codes.append((field, text))
        for text in (typed, *values):
            if isinstance(text, str) and len(text.strip()) >= _SHORTEST_HIDDEN:
                self._redactor.hide(text)
                self._redactor.known_to_driver.add(text.strip())
