"""Finds out why a browser call failed, and mends what can be mended."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from browser_agent.core.errors import BrowserError, ScreenshotError, TargetError
from browser_agent.operators.browser.calls import TROUBLE, Interrupted, Unresponsive, attempt, brief

from .settling import settle
from .tab import Tab
from .tabs import Tabs

T = TypeVar("T")
_HANGS_IN_A_ROW = 2
_READ_ATTEMPTS = 3
_ENDLESS = "The page does not respond: one of its scripts never ends."


class Recovery:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self._hangs = 0

    def all_is_well(self) -> None:
        self._hangs = 0

    @contextlib.asynccontextmanager
    async def guarded(self, failure: Callable[[str], Exception]) -> AsyncIterator[None]:
        """Turns a fault of the browser into `failure` once it is mended, or into `BrowserError`."""
        try:
            yield
        except TROUBLE as error:
            raise failure(await self._explain(error)) from None

    async def read(self, read: Callable[[Tab], Awaitable[T]]) -> T:
        """Reads the current tab once it has settled, and again if it changed in the middle."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(ScreenshotError), stop=stop_after_attempt(_READ_ATTEMPTS), reraise=True
        )
        result: T = await retrying(self._read_once, read)
        return result

    async def _read_once(self, read: Callable[[Tab], Awaitable[T]]) -> T:
        tab = await self._tabs.ready()
        if not tab.settled or tab.traffic.loading:
            await settle(self._tabs, thorough=False)
            tab = await self._tabs.ready()
        if tab.dialog or tab.traffic.loading:
            raise TargetError("a browser dialog is open" if tab.dialog else "the page is still loading")
        async with self.guarded(lambda why: ScreenshotError(f"The page cannot be read: {why}.")):
            return await read(tab)

    async def _explain(self, error: Exception) -> str:
        """Why the call failed, if the run can go on. Raises `BrowserError` if it cannot."""
        tab = self._tabs.current
        await self._tabs.check_link()
        if tab.crashed or "crashed" in str(error):
            tab.crashed = True
            await self._tabs.ready()
            return "the page crashed and was opened again"
        if isinstance(error, Unresponsive) and not (tab.traffic.loading or tab.dialog):
            self._hangs += 1
            if not tab.connected or self._hangs >= _HANGS_IN_A_ROW:
                raise BrowserError(_ENDLESS)
            if await attempt(tab.engine.stop_script(), 2) is False:
                raise BrowserError(_ENDLESS)
            tab.silent_since = None
            self._tabs.notes.append("A script of the page never ended and was stopped. The page may need a reload.")
            return "the page stopped responding"
        return "the page changed at that moment" if isinstance(error, Interrupted | Unresponsive) else brief(error)
