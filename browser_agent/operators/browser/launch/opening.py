"""An operator on its way: Playwright, the browser and the start page, undone together on failure."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from playwright.async_api import Playwright, async_playwright

from browser_agent.core.addresses import web_address
from browser_agent.core.errors import SettingsError

from .connection import Connection


class Openable(Protocol):
    async def start(self) -> None: ...

    async def goto(self, url: str) -> None: ...

    async def close(self) -> None: ...


T = TypeVar("T", bound=Openable)


@dataclass
class Opening(Generic[T]):
    """Await it, or use it in `async with`."""

    connect: Callable[[Playwright], Awaitable[Connection]]
    make_operator: Callable[[Connection], T]
    url: str | None
    playwright: Playwright | None

    def __post_init__(self) -> None:
        try:
            if self.url:
                web_address(self.url)
        except ValueError as error:
            raise SettingsError(f"The start page cannot be opened: {error}.") from None

    def __await__(self) -> Generator[Any, None, T]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> T:
        async with contextlib.AsyncExitStack() as undo:
            playwright = self.playwright or await async_playwright().start()
            if not self.playwright:
                undo.push_async_callback(playwright.stop)
            connection = await self.connect(playwright)
            undo.push_async_callback(connection.close)
            self._operator = self.make_operator(connection)
            undo.push_async_callback(self._operator.close)
            await self._operator.start()
            if self.url:
                await self._operator.goto(self.url)
            undo.pop_all()
        if not self.playwright:
            connection.closers.insert(0, playwright.stop)
        return self._operator

    async def __aexit__(self, *error: object) -> None:
        await self._operator.close()
