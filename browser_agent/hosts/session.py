"""From settings to a browser and an agent, for every host."""

from __future__ import annotations

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator
from typing import Unpack

from ..agent import GUIAgent, Options
from ..browser.operator import BrowserOperator
from ..core.errors import SettingsError
from ..settings import Settings


@contextlib.asynccontextmanager
async def open_browser(settings: Settings, url: str | None, *, own_tab: bool = False) -> AsyncIterator[BrowserOperator]:
    if len(settings.cdp) > 1:
        raise SettingsError("Several --cdp addresses form a pool for `batch`. Give one here.")
    if settings.model:  # takes about as long as starting the browser
        asyncio.get_running_loop().run_in_executor(None, importlib.import_module, "openai")
    if settings.cdp:
        options = settings.attach_options()
        options["new_tab"] = own_tab
        opening = BrowserOperator.connect(settings.cdp[0], url, **options)
    else:
        opening = BrowserOperator.launch(url, **settings.launch_options())
    async with opening as browser:
        yield browser


def make_agent(settings: Settings, browser: BrowserOperator, **options: Unpack[Options]) -> GUIAgent:
    merged: Options = {**settings.agent_options(), "record": settings.output, **options}
    return GUIAgent(browser, settings.make_model(), planner=settings.make_planner(), **merged)
