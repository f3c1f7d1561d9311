"""Browsers that tasks share, each task in a context of its own."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from playwright.async_api import Browser, Playwright, async_playwright

from browser_agent.core.errors import BrowserError
from browser_agent.settings import Settings

from .calls import attempt
from .from_settings import cdp_headers, launch_options, open_browser, refuse_for_attached, refuse_other_browsers
from .launch.attaching import connect_browser
from .launch.starting import start_browser
from .operator import BrowserOperator
from .options import ContextOptions, part_of

TASKS_PER_BROWSER = 8
_AVOID_SECONDS = 30


@dataclass
class _Slot:
    cdp_url: str | None = field(default=None, repr=False)
    browser: Browser | None = None
    tasks: int = 0
    avoid_until: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Pool:
    def __init__(self, settings: Settings) -> None:
        if settings.cdp:
            refuse_for_attached(settings, "proxy")
            refuse_other_browsers(settings)
        self._settings = settings
        self._slots = [_Slot(url) for url in settings.cdp]
        self._playwright: Playwright | None = None
        self._users: Counter[Browser] = Counter()
        self._starting = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def operator(self, url: str) -> AsyncIterator[BrowserOperator]:
        """A blank page with no cookies, for a task at `url`. Raises `BrowserError` if no browser can give one."""
        async with self._starting:
            playwright = self._playwright = self._playwright or await async_playwright().start()
        async with contextlib.AsyncExitStack() as stack:
            if self._settings.browserbase:
                yield await stack.enter_async_context(open_browser(self._settings, None, playwright=playwright))
                return
            for attempts_left in reversed(range(len(self._slots) + 2)):
                slot = self._least_busy()
                try:
                    operator = await stack.enter_async_context(self._in(slot, playwright, url))
                    break
                except BrowserError:
                    if slot.cdp_url:
                        slot.avoid_until = time.monotonic() + _AVOID_SECONDS
                    if not attempts_left:
                        raise
            yield operator

    async def close(self) -> None:
        await asyncio.gather(*(attempt(slot.browser.close(), 15) for slot in self._slots if slot.browser))
        if self._playwright:
            await self._playwright.stop()

    def _least_busy(self) -> _Slot:
        if not self._settings.cdp and all(slot.tasks >= TASKS_PER_BROWSER for slot in self._slots):
            self._slots.append(_Slot())
        now = time.monotonic()
        return min(self._slots, key=lambda slot: (max(slot.avoid_until, now), slot.tasks))

    @contextlib.asynccontextmanager
    async def _in(self, slot: _Slot, playwright: Playwright, url: str) -> AsyncIterator[BrowserOperator]:
        options = launch_options(self._settings)
        options["http_origin"] = url
        slot.tasks += 1
        try:
            async with slot.lock:
                if not (slot.browser and slot.browser.is_connected()):
                    headers = cdp_headers(self._settings)
                    slot.browser = await (
                        connect_browser(playwright, slot.cdp_url, headers)
                        if slot.cdp_url
                        else start_browser(playwright, options)
                    )
                browser = slot.browser
            async with self._using(slot, browser):
                try:
                    operator = await BrowserOperator.in_browser(playwright, browser, **part_of(options, ContextOptions))
                except BrowserError:  # it may have stalled, so the next task gets a new one
                    slot.browser = None if slot.browser is browser else slot.browser
                    raise
                async with operator:
                    yield operator
        finally:
            slot.tasks -= 1

    @contextlib.asynccontextmanager
    async def _using(self, slot: _Slot, browser: Browser) -> AsyncIterator[None]:
        """A browser that has lost its slot is closed by the last task in it."""
        self._users[browser] += 1
        try:
            yield
        finally:
            self._users[browser] -= 1
            if not self._users[browser] and browser is not slot.browser:
                del self._users[browser]
                await attempt(browser.close())
