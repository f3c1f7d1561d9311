"""A sign-in by hand."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from browser_agent.core.errors import SettingsError


async def state_after(page: Page, done: Awaitable[object]) -> dict[str, Any]:
    page.context.on("dialog", lambda _: None)  # the person answers them
    closed = asyncio.Event()
    page.on("close", lambda _: closed.set())
    await asyncio.wait(
        [asyncio.create_task(closed.wait()), asyncio.ensure_future(done)], return_when=asyncio.FIRST_COMPLETED
    )
    try:
        return dict(await page.context.storage_state(indexed_db=True))
    except PlaywrightError:
        raise SettingsError("The browser was quit before its state was read. Press Enter here instead.") from None
