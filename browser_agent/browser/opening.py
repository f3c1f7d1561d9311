"""A `BrowserOperator` on its way: Playwright, the browser and the start page, undone together on failure."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Generator
from typing import TYPE_CHECKING, Any

from playwright.async_api import Playwright, async_playwright

from ..core.addresses import web_address
from ..core.errors import SettingsError
from ..core.hosts import HostPatterns
from ..core.text import did_you_mean
from . import connection
from .options import AttachOptions, LaunchOptions, PageOptions

if TYPE_CHECKING:
    from .operator import BrowserOperator


class Opening:
    """Await it, or use it in `async with`."""

    def __init__(
        self,
        kind: type[BrowserOperator],
        connect: Callable[[Playwright], Awaitable[connection.Connection]],
        url: str | None,
        playwright: Playwright | None,
        options: LaunchOptions | AttachOptions,
    ) -> None:
        self._kind = kind
        self._connect, self._url, self._playwright, self._options = connect, url, playwright, options

    def __await__(self) -> Generator[Any, None, BrowserOperator]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> BrowserOperator:
        self._check()
        async with contextlib.AsyncExitStack() as undo:
            playwright = self._playwright or await async_playwright().start()
            if not self._playwright:
                undo.push_async_callback(playwright.stop)
            opened = await self._connect(playwright)
            undo.push_async_callback(opened.close)
            self._operator = self._kind(opened, **_page_options(self._options))
            undo.push_async_callback(self._operator.close)
            await self._operator.start()
            if self._url:
                await self._operator.goto(self._url)
            undo.pop_all()
        if not self._playwright:
            opened.closers.insert(0, playwright.stop)
        return self._operator

    async def __aexit__(self, *error: object) -> None:
        await self._operator.close()

    def _check(self) -> None:
        """What can be refused before a browser is started."""
        known = LaunchOptions.__annotations__ | AttachOptions.__annotations__
        if unknown := next((name for name in self._options if name not in known), None):
            raise TypeError(f"BrowserOperator has no option {unknown!r}.{did_you_mean(unknown, known)}")
        HostPatterns(self._options.get("allow") or ())
        try:
            if self._url:
                web_address(self._url)
        except ValueError as error:
            raise SettingsError(f"The start page cannot be opened: {error}.") from None


def _page_options(options: Any) -> Any:
    return {name: value for name, value in options.items() if name in PageOptions.__annotations__}
