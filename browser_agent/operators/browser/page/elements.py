"""Elements across frames: what is at a point, what has the focus, and where a known one can be hit."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any

from browser_agent.core.errors import TargetError
from browser_agent.core.targets import Element, Target
from browser_agent.operators.browser.calls import TROUBLE, Unresponsive
from browser_agent.operators.browser.tabs.tab import Tab

from .frames import Box, Frames, Surface


@dataclass(frozen=True)
class Spot:
    """A place in the top document's layout viewport, and what is there."""

    surface: Surface
    x: float
    y: float
    element: Element | None = None
    box: Box = (0, 0, 0, 0)
    offset: tuple[float, float] = (0.5, 0.5)
    painted: bool = False
    """Drawn as pixels, so that the DOM does not say what is there."""
    stale: bool = False
    viewport: Box | None = None
    """The top document's visual viewport as left, top, width and height, if the spot is in that document."""


@dataclass(frozen=True)
class Focus:
    surface: Surface
    element: Element | None = None
    stale: bool = False
    multiline: bool = False
    one_character: bool = False
    password: bool = False
    widget: dict[str, Any] | None = None


@dataclass
class Elements:
    frames: Frames = field(default_factory=Frames)

    def adopt(self, surface: Surface, described: dict[str, Any]) -> Element:
        return self.adopt_all(surface, [described])[0]

    def adopt_all(self, surface: Surface, descriptions: list[dict[str, Any]]) -> list[Element]:
        if descriptions:
            self.frames.remember(descriptions[0]["ref"], surface)
        for described in descriptions:
            if described.get("kind") == "body" and described.get("editable"):  # an editor that fills its frame
                described["aliases"] = [*surface.names, *described.get("aliases", ())]
            if surface.covered:
                described["covered"] = True
        origin = surface.origin
        return [Element(**described, frame=surface.labels, origin=origin) for described in descriptions]

    async def at(self, tab: Tab, x: float, y: float) -> Spot:
        surface, stale = Surface.of(tab), False
        answer = await surface.ask("hit", x, y)
        while "frame" in answer:
            stale |= answer["stale"]
            try:
                if (child := await self.frames.enter(surface, answer["frame"])) is None:
                    return Spot(surface, x, y, painted=True, stale=stale)
                surface, answer = child, await child.ask("hit", *child.inward(x, y))
            except Unresponsive:
                return Spot(surface, x, y, painted=True, stale=stale)
        return self._spot(surface, answer, stale)

    async def focus(self, tab: Tab) -> Focus:
        surface, stale = Surface.of(tab), False
        answer = await surface.ask("focus")
        while "frame" in answer:
            stale |= answer["stale"]
            if (child := await self.frames.enter(surface, answer["frame"])) is None:
                return Focus(surface, stale=stale)
            surface, answer = child, await child.ask("focus")
        if "element" not in answer:
            return Focus(surface, stale=stale or answer.get("stale", False))
        return Focus(
            surface,
            self.adopt(surface, answer["element"]),
            stale or answer["stale"],
            answer["multiline"],
            answer["oneCharacter"],
            answer["password"],
            answer["widget"],
        )

    async def reach(self, tab: Tab, target: Target, *, room_below: bool = False) -> Spot:
        """Scrolls to the live element of `target` if need be, and finds a point at which a click works it."""
        surface = self.frames.surface_of(target.ref or "")
        if surface is None or surface.tab is not tab or surface.frame.is_detached():
            raise TargetError(f"{target} is gone or has changed")
        for recentre in (False, True):
            answer = await surface.ask("reach", target.ref, target.offset, recentre, room_below)
            if "problem" in answer:
                raise TargetError(f"{target} {answer['problem']}")
            if recentre:
                await Surface.of(tab).ask("nextFrame")  # scrolling crosses processes a frame later
            spot = self._spot(await self.frames.placed_now(surface), answer, stale=False)
            if all(await self.frames.exposed(spot.surface, [(spot.x, spot.y)])):
                return spot
        raise TargetError(f"{target} is covered")

    async def find(self, tab: Tab, text: str, role: str, near: str = "") -> list[Element]:
        answers = await self.frames.ask_all(Surface.of(tab), "find", text, role, near)
        return [element for surface, answer in answers for element in self.adopt_all(surface, answer["elements"])]

    async def lines(self, tab: Tab, *, fields: bool) -> list[tuple[str, int]]:
        answers = await self.frames.ask_all(Surface.of(tab), "lines", fields)
        return [(text, rank) for _, answer in answers for text, rank, *_ in answer["lines"]]

    async def state(self, element: Element, *, thorough: bool) -> dict[str, Any]:
        """Its value and whether it is checked, or nothing if it has gone."""
        with contextlib.suppress(*TROUBLE):
            if surface := self.frames.surface_of(element.ref):
                return await surface.ask("state", element.ref, thorough) or {}
        return {}

    def _spot(self, surface: Surface, answer: dict[str, Any], stale: bool) -> Spot:
        x, y = surface.outward(answer["x"], answer["y"])
        if "element" not in answer:
            return Spot(surface, x, y, stale=stale)
        across, down = answer["offset"]
        element = self.adopt(surface, answer["element"])
        box = surface.outward_box(answer["box"])
        stale, viewport = stale or answer.get("stale", False), None if surface.parent else answer["viewport"]
        return Spot(surface, x, y, element, box, (across, down), answer["painted"], stale, viewport)
