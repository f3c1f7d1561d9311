"""Lists and grids that draw only the rows in view, and so must be scrolled to be read."""

from __future__ import annotations

import time
from collections.abc import AsyncGenerator, Sequence

from browser_agent.core.errors import TargetError
from browser_agent.core.targets import Element
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs.tab import Tab

from .frames import Surface

SECONDS = 30
_FAR = 10**9


async def pages_of(surface: Surface, pane: str, *, from_end: bool = False) -> AsyncGenerator[None, None]:
    deadline = time.monotonic() + SECONDS
    start = await surface.ask("turnPage", pane, _FAR if from_end else 0)
    if from_end:
        # Rows of unknown height move the end as they are drawn.
        while (await surface.ask("turnPage", pane, _FAR))["moved"] and time.monotonic() < deadline:
            pass
    yield
    while (await surface.ask("turnPage", pane))["moved"]:
        if time.monotonic() >= deadline:
            raise TargetError(f"the list could not be read to its end in {SECONDS} s. Filter it first")
        yield
    await surface.ask("turnPage", pane, start["was"])


async def scroll_through(
    state: BrowserState, tab: Tab, only: str | None = None, *, from_end: bool = False
) -> AsyncGenerator[None, None]:
    for surface, answer in await state.elements.frames.ask_all(Surface.of(tab), "virtualPanes"):
        for pane in answer["panes"]:
            if only in (None, pane):
                async for _ in pages_of(surface, pane, from_end=from_end):
                    yield


async def places(state: BrowserState, elements: Sequence[Element]) -> list[tuple[str, float] | None]:
    found: dict[str, tuple[str, float] | None] = {}
    for surface, refs in state.elements.frames.by_surface(element.ref for element in elements):
        found.update(zip(refs, await surface.ask("places", refs), strict=True))
    return [(place[0], place[1]) if (place := found.get(element.ref)) else None for element in elements]
