"""From settings to an operator. Every host gets its own here."""

from __future__ import annotations

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator

from browser_agent.settings import Settings

from .browser.from_settings import open_browser
from .browser.operator import BrowserOperator
from .browser.pool import Pool


@contextlib.asynccontextmanager
async def open_operator(
    settings: Settings, url: str | None, *, own_tab: bool = False
) -> AsyncIterator[BrowserOperator]:
    """One for the host alone. With `own_tab`, an attached browser's current tab is left as it is."""
    if settings.model:  # takes about as long as starting the browser, so the two overlap
        asyncio.get_running_loop().run_in_executor(None, importlib.import_module, "openai")
    async with open_browser(settings, url, own_tab=own_tab) as operator:
        yield operator


def operator_pool(settings: Settings) -> Pool:
    """For many tasks or clients at once, which must not see each other's cookies."""
    return Pool(settings)
