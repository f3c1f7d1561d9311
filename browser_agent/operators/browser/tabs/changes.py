"""Waits for a tab, or any of its frames, to change."""

import asyncio
import contextlib
import time
from typing import Any

from browser_agent.operators.browser.calls import TROUBLE
from browser_agent.operators.browser.page.frames import Surface
from browser_agent.operators.browser.state import BrowserState

from .tab import Tab


async def wait_for_change(state: BrowserState, tab: Tab, seconds: float) -> bool:
    deadline, documents = time.monotonic() + seconds, tab.documents

    async def tab_changes() -> bool:
        def changed() -> object:
            return state.tabs.current is not tab or tab.documents != documents or tab.dialog or tab.gone

        return await state.tabs.until(changed, deadline - time.monotonic())

    async def frame_changes(surface: Surface) -> bool:
        with contextlib.suppress(*TROUBLE):
            if await surface.ask("waitForChange", seconds * 1000, seconds=seconds + 0.5):
                return True
        return await tab_changes()

    children = [surface for surface in state.surfaces() if surface.parent and surface.tab is tab]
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
