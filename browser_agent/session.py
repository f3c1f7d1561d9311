"""From settings to a browser and an agent, for every host."""

from __future__ import annotations

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator
from typing import Unpack

from playwright.async_api import Playwright

from .agent import GUIAgent, Options
from .browser.browserbase import rented_browser
from .browser.operator import BrowserOperator
from .core.errors import SettingsError
from .settings import Settings


@contextlib.asynccontextmanager
async def open_browser(
    settings: Settings, url: str | None, *, own_tab: bool = False, playwright: Playwright | None = None
) -> AsyncIterator[BrowserOperator]:
    if len(settings.cdp) + settings.browserbase > 1:
        raise SettingsError("Give one browser here, by --cdp or --browserbase. Only `batch` takes a pool of them.")
    if settings.model:  # takes about as long as starting the browser
        asyncio.get_running_loop().run_in_executor(None, importlib.import_module, "openai")
    async with contextlib.AsyncExitStack() as stack:
        if settings.browserbase:
            options = settings.attach_options()
            address = await stack.enter_async_context(rented_browser(options.pop("viewport")))
            browser = await stack.enter_async_context(
                BrowserOperator.connect(address, playwright=playwright, **options)
            )
            if url:  # in the tab that Browserbase records
                await browser.goto(url)
        elif settings.cdp:
            options = settings.attach_options()
            options["new_tab"] = own_tab
            browser = await stack.enter_async_context(
                BrowserOperator.connect(settings.cdp[0], url, playwright=playwright, **options)
            )
        else:
            browser = await stack.enter_async_context(
                BrowserOperator.launch(url, playwright=playwright, **settings.launch_options())
            )
        yield browser


def make_agent(settings: Settings, browser: BrowserOperator, **options: Unpack[Options]) -> GUIAgent:
    merged: Options = {**settings.agent_options(), "record": settings.output, **options}
    return GUIAgent(browser, settings.make_model(), planner=settings.make_planner(), **merged)
