"""From settings to an operator. Every host gets its own here."""

from __future__ import annotations

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator

from browser_agent.core.errors import SettingsError
from browser_agent.settings import Settings

from .browser.from_settings import open_browser
from .browser.operator import BrowserOperator
from .browser.pool import Pool
from .screen.from_settings import ScreenPool, screens_in
from .screen.operator import ScreenOperator

AnyOperator = BrowserOperator | ScreenOperator


@contextlib.asynccontextmanager
async def open_operator(settings: Settings, url: str | None, *, own_tab: bool = False) -> AsyncIterator[AnyOperator]:
    """One for the host alone. With `own_tab`, an attached browser's current tab is left as it is."""
    screens = screens_in(settings)
    if len(screens) > 1:
        raise SettingsError("Give one --operator here. Only `batch` takes several.")
    if settings.model:  # takes about as long as starting the browser, so the two overlap
        asyncio.get_running_loop().run_in_executor(None, importlib.import_module, "openai")
    async with screens[0] if screens else open_browser(settings, url, own_tab=own_tab) as operator:
        yield operator


def operator_pool(settings: Settings) -> Pool | ScreenPool:
    """For many tasks at once, which must not get in each other's way."""
    return ScreenPool(screens) if (screens := screens_in(settings)) else Pool(settings)
