"""Looks that only a browser offers, for hosts that work one without a model."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import Any

from browser_agent.core.errors import ActionFailed
from browser_agent.core.results import Download, Screenshot
from browser_agent.core.targets import Element, Target

from .calls import attempt
from .page import whole_page
from .state import BrowserState
from .tabs.recovery import Recovery


@dataclass
class Inspector:
    _state: BrowserState
    _recovery: Recovery

    @property
    def tabs(self) -> list[tuple[str, bool]]:
        """Each tab's address, and whether it is the one shown."""
        tabs = self._state.tabs
        return [(tab.page.url, tab is tabs.current) for tab in tabs.open]

    @property
    def has_dialog(self) -> bool:
        return self._state.tabs.current.dialog is not None

    @property
    def status(self) -> int:
        """Of the page that was loaded last, or 0."""
        return self._state.tabs.current.traffic.status or 0

    async def titles(self) -> list[str]:
        """Empty for a tab that does not answer."""
        titles = await asyncio.gather(*(attempt(tab.page.title(), 1) for tab in self._state.tabs.open))
        return [title or "" for title in titles]

    async def links(self) -> list[tuple[str, str]]:
        return await self._recovery.read(lambda tab: whole_page.links(self._state, tab))

    async def query(self, selector: str) -> Element:
        return await self._recovery.read(lambda tab: whole_page.query(self._state, tab, selector))

    async def picture_of(self, target: Target) -> Screenshot:
        return await self._recovery.read(lambda tab: whole_page.picture_of(self._state, tab, target))

    async def evaluate(self, script: str, argument: Any = None) -> Any:
        """Runs a script once, with a deadline."""
        tab = await self._state.tabs.ready()
        async with self._recovery.guarded(lambda why: ActionFailed(f"The script failed: {why}", sent=True)):
            return await tab.call(tab.page.evaluate(script, argument))

    async def all_downloads(self) -> list[Download]:
        """Since the browser was opened, once they have finished."""
        await self._state.downloads.collect(patient=True)
        return self._state.downloads.collected
