"""Calls the page library in any frame, and maps each frame's coordinates to the top document's."""

from __future__ import annotations

import asyncio
import json
import time
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Frame

import highlight_js
from browser_agent.core.addresses import origin_of
from browser_agent.operators.browser import calls
from browser_agent.operators.browser.calls import TROUBLE, Interrupted, Unresponsive
from browser_agent.operators.browser.tabs.tab import Tab

Box = tuple[float, float, float, float]
CHILD_SECONDS = 2.0
DEEPEST = 8
_SHUNNED_SECONDS = 30
_REMEMBERED = 200
_CALL = f"text => {highlight_js.HANDLE}?.(...JSON.parse(text))"


@dataclass(frozen=True)
class Surface:
    """A frame and its place in the top document's viewport."""

    tab: Tab
    frame: Frame
    parent: Surface | None = None
    owner: str = ""
    """The reference of its element in the parent."""
    labels: tuple[str, ...] = ()
    left: float = 0
    top: float = 0
    scale: float = 1
    names: tuple[str, ...] = ()
    """What the outer page calls it."""
    covered: bool = False

    @classmethod
    def of(cls, tab: Tab) -> Surface:
        return cls(tab, tab.page.main_frame)

    @property
    def origin(self) -> str:
        """From the browser, since a page could lie about its own."""
        frame = self.frame
        while frame.url.startswith("about:") and frame.parent_frame:
            frame = frame.parent_frame
        return origin_of(frame.url)

    def outward(self, x: float, y: float) -> tuple[float, float]:
        return self.left + x * self.scale, self.top + y * self.scale

    def inward(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.left) / self.scale, (y - self.top) / self.scale

    def outward_box(self, box: Sequence[float]) -> Box:
        return (*self.outward(box[0], box[1]), *self.outward(box[2], box[3]))

    def child(self, frame: Frame, placed: dict[str, Any]) -> Surface:
        left, top = self.outward(placed["left"], placed["top"])
        labels = (*self.labels, placed["label"])
        names, covered = tuple(placed.get("names", self.names)), self.covered or placed.get("covered", False)
        return Surface(
            self.tab, frame, self, placed["ref"], labels, left, top, self.scale * placed["scale"], names, covered
        )

    async def ask(self, name: str, *parameters: Any, seconds: float | None = None) -> Any:
        if self.parent:
            return await self._evaluate(json.dumps([name, *parameters]), seconds or CHILD_SECONDS)
        # Calls into a hung page share one deadline, so that a step does not pay for each of them in turn.
        tab, started = self.tab, time.monotonic()
        left = max(1, calls.SILENCE_SECONDS - (started - (tab.silent_since or started)))
        try:
            answer = await self._evaluate(json.dumps([name, *parameters]), seconds or left)
        except Unresponsive:
            # A call with a time of its own was waiting in the page, which may have been alive until just now.
            since = time.monotonic() if seconds else started
            tab.silent_since = None if tab.traffic.loading else tab.silent_since or since
            raise
        tab.silent_since = None
        return answer

    async def _evaluate(self, call: str, seconds: float) -> Any:
        answer = await self.tab.call(self.frame.evaluate(_CALL, call), seconds)
        if answer is None:  # the document was loaded before the library was registered
            install = f"text => {{ {highlight_js.library()}; return ({_CALL})(text); }}"
            answer = await self.tab.call(self.frame.evaluate(install, call), seconds)
        return json.loads(answer)


class Frames:
    def __init__(self) -> None:
        self._frames: OrderedDict[str, Frame] = OrderedDict()
        self._surfaces: OrderedDict[str, Surface] = OrderedDict()
        self._silent: OrderedDict[str, float] = OrderedDict()

    async def enter(self, parent: Surface, placed: dict[str, Any]) -> Surface | None:
        """The frame inside the element that `placed` describes."""
        ref = placed["ref"]
        if len(parent.labels) >= DEEPEST or time.monotonic() < self._silent.get(ref, 0):
            return None
        frame = self._frames.get(ref)
        if frame is None or frame.is_detached():
            if (frame := await parent.tab.call(self._content(parent, ref), CHILD_SECONDS)) is None:
                return None
            _remember(self._frames, ref, frame)
        return parent.child(frame, placed) if frame.url else None

    async def ask_all(self, surface: Surface, name: str, *parameters: Any) -> list[tuple[Surface, Any]]:
        """Asks a frame and those that its answer lists. A child that does not answer is left out."""
        answer = await surface.ask(name, *parameters)
        below = await asyncio.gather(
            *(self._ask_child(surface, placed, name, parameters) for placed in answer["frames"])
        )
        return [(surface, answer), *(pair for pairs in below for pair in pairs)]

    def remember(self, ref: str, surface: Surface) -> None:
        _remember(self._surfaces, ref.partition(".")[0], surface)

    def surface_of(self, ref: str) -> Surface | None:
        return self._surfaces.get(ref.partition(".")[0])

    def by_surface(self, refs: Iterable[str]) -> list[tuple[Surface, list[str]]]:
        documents: dict[str, list[str]] = {}
        for ref in refs:
            documents.setdefault(ref.partition(".")[0], []).append(ref)
        return [(self._surfaces[name], own) for name, own in documents.items() if name in self._surfaces]

    async def placed_now(self, surface: Surface) -> Surface:
        """The same frame, measured again."""
        if surface.parent is None:
            return surface
        parent = await self.placed_now(surface.parent)
        if (placed := await parent.ask("frameBox", surface.owner)) is None:
            raise Interrupted
        return parent.child(surface.frame, placed)

    async def exposed(self, surface: Surface, points: Sequence[tuple[float, float]]) -> list[bool]:
        """For points of the top document: whether they reach this frame, or something covers it there."""
        result = [True] * len(points)
        while points and surface.parent:
            local = [surface.parent.inward(*point) for point in points]
            answers = await surface.parent.ask("exposed", surface.owner, local)
            result = [so_far and here for so_far, here in zip(result, answers, strict=True)]
            surface = surface.parent
        return result

    async def _ask_child(
        self, parent: Surface, placed: dict[str, Any], name: str, parameters: Sequence[Any]
    ) -> list[tuple[Surface, Any]]:
        try:
            if child := await self.enter(parent, placed):
                return await self.ask_all(child, name, *parameters)
        except Unresponsive:  # a hung advert must not cost its deadline at every step
            _remember(self._silent, placed["ref"], time.monotonic() + _SHUNNED_SECONDS)
        except TROUBLE:
            pass
        return []

    @staticmethod
    async def _content(parent: Surface, ref: str) -> Frame | None:
        handle = await parent.frame.evaluate_handle(_CALL, json.dumps(["element", ref]))
        try:
            element = handle.as_element()
            return await element.content_frame() if element else None
        finally:
            await handle.dispose()


def _remember(store: OrderedDict[str, Any], key: str, value: Any) -> None:
    store[key] = value
    store.move_to_end(key)
    if len(store) > _REMEMBERED:
        store.popitem(last=False)
