"""Clicks that land on what was aimed at, or not at all."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import Literal

from browser_agent.core.errors import ActionFailed, TargetError
from browser_agent.core.targets import Element
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.controls.leaving import Leaving
from browser_agent.operators.browser.page.elements import Spot
from browser_agent.operators.browser.page.geometry import Geometry
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs.tab import Tab

MOVED = "the page changed just as the click was made, so the click was held back"
Button = Literal["left", "right", "middle"]


@dataclass
class Mouse:
    state: BrowserState
    tab: Tab
    geometry: Geometry

    def position(self, spot: Spot | None) -> tuple[float, float]:
        return self.geometry.mouse(spot.x, spot.y) if spot else (self.geometry.width / 2, self.geometry.height / 2)

    async def move(self, x: float, y: float, steps: int = 1) -> None:
        await self.tab.call(self.tab.page.mouse.move(x, y, steps=steps))

    async def click(self, spot: Spot, button: Button = "left", count: int = 1) -> None:
        leaving, self.state.leaving = self.state.leaving, None
        if leaving and not await leaving.is_due(spot.element.ref if spot.element else None):
            leaving = None
        if spot.element:
            await spot.surface.ask("guard", spot.element.ref, *spot.surface.inward(spot.x, spot.y))
        if leaving and (button, count) == ("left", 1):
            await self._click_slowly(spot, leaving)
            return
        if leaving:
            await leaving.leave()
        await self.tab.call(self.tab.page.mouse.click(*self.position(spot), button=button, click_count=count))
        if count == 2 and self.state.tabs.connection.lacks_gestures:
            await spot.surface.ask("completeDoubleClick")

    async def click_on(self, element: Element) -> None:
        """For the clicks in the middle of an action."""
        spot = await self.state.elements.reach(self.tab, element.target)
        await self.click(spot)
        if await attempt(spot.surface.ask("missed")):
            raise TargetError(MOVED)

    async def _click_slowly(self, spot: Spot, leaving: Leaving) -> None:
        """The press takes the focus from a field. The release waits until that has committed the right value."""
        mouse = self.tab.page.mouse
        try:
            await asyncio.gather(self.move(*self.position(spot)), self._press_behind_move(spot))
            await leaving.check()
            if point := await spot.surface.ask("followPress"):
                await self.move(*self.geometry.mouse(*spot.surface.outward(**point)))
        except ActionFailed:
            await spot.surface.ask("holdBack", True)
            await self.tab.call(mouse.up())
            raise
        except BaseException:
            await attempt(mouse.up(), 0.05)
            raise
        await self.tab.call(mouse.up())

    async def _press_behind_move(self, spot: Spot) -> None:
        """A move waits for the next frame unless a press follows it. The round trip keeps the two in order."""
        await spot.surface.ask("missed")
        await self.tab.call(self.tab.page.mouse.down())
