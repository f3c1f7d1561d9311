"""The mouse and the keyboard of one action, as the controls use them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from browser_agent.core.targets import Element
from browser_agent.operators.browser.input.mouse import Mouse
from browser_agent.operators.browser.page.elements import Focus
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs.tab import Tab

from .control import Control


@dataclass
class Inputs:
    state: BrowserState
    tab: Tab
    mouse: Mouse

    async def press(self, *keys: str) -> None:
        await self.state.keyboard.press(self.tab, keys)

    async def type(self, text: str, *, at_once: bool = False) -> None:
        await self.state.keyboard.type(self.tab, text, await self.focus(), at_once=at_once, origins=None)

    async def focus(self) -> Focus:
        return await self.state.elements.focus(self.tab)

    async def focus_on(self, control: Control) -> None:
        """Without a click, which would move a slider or open a native pop-up."""
        await self.state.leave_field()
        await control.ask("focusOn")

    def part_of(self, control: Control, described: dict[str, Any]) -> Element:
        return self.state.elements.adopt(control.surface, described)
