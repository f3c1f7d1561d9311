"""From settings to screens."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator

from browser_agent.core.errors import BrowserError, SettingsError
from browser_agent.core.text import quote
from browser_agent.settings.schema import PREFIX, Settings, flag, revealed

from .operator import AndroidOperator, DesktopOperator, ScreenOperator, VNCOperator


def screens_in(settings: Settings) -> list[ScreenOperator]:
    """None for a browser. They are not connected yet."""
    if settings.monitor and settings.screens != ["desktop"]:
        raise SettingsError("--monitor applies to --operator desktop.")
    if not settings.screens:
        return []
    for name in settings.for_a_browser():
        if not (name == "executable" and os.environ.get(f"{PREFIX}EXECUTABLE")):  # that is the machine's, not the run's
            raise SettingsError(f"{flag(name)} applies to a browser, not to a desktop, VNC or Android.")
    screens = [_screen(name, settings) for name in settings.screens]
    addresses = [screen.address for screen in screens]
    if len(set(addresses)) < len(screens) or (len(screens) > 1 and "android" in addresses):
        raise SettingsError("Name each screen once, and each Android device by its serial.")
    return screens


def _screen(name: str, settings: Settings) -> ScreenOperator:
    match name.partition(":"):
        case ("desktop", "", ""):
            return DesktopOperator(settings.monitor or 1)
        case ("android", _, serial):
            return AndroidOperator(serial or None)
        case ("vnc", _, _):
            return VNCOperator(name, password=revealed(settings.vnc_password))
    raise SettingsError(
        f"--operator takes browser, desktop, vnc://HOST:PORT or android[:SERIAL], not {quote(name.rpartition('@')[2])}."
    )


class ScreenPool:
    """Each screen does one task at a time. One that cannot be reached is given no more."""

    def __init__(self, screens: list[ScreenOperator]) -> None:
        self._all, self._working, self._free = screens, len(screens), screens.copy()
        self._change = asyncio.Condition()
        self._trouble = ""

    @contextlib.asynccontextmanager
    async def operator(self, url: str) -> AsyncIterator[ScreenOperator]:
        screen = await self._next()
        try:
            yield screen
        finally:
            async with self._change:
                self._free.append(screen)
                self._change.notify()

    async def close(self) -> None:
        await asyncio.gather(*(screen.close() for screen in self._all))

    async def _next(self) -> ScreenOperator:
        while True:
            async with self._change:
                await self._change.wait_for(lambda: self._free or not self._working)
                if not self._working:
                    raise BrowserError(self._trouble)
                screen = self._free.pop(0)
            try:
                await screen.start()
                return screen
            except (BrowserError, SettingsError) as error:
                async with self._change:
                    self._working, self._trouble = self._working - 1, str(error)
                    self._change.notify_all()
