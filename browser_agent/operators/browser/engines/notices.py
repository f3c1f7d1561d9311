"""Passes on what highlight_js/notices.js says in each page."""

from __future__ import annotations

import asyncio
import contextlib
import json
import uuid
from collections.abc import Callable
from typing import Any

from playwright.async_api import BrowserContext, Page

import highlight_js
from browser_agent.bridge import wrap
from browser_agent.operators.browser.calls import attempt


class Notices:
    """Added to the context, since Playwright's connection breaks if a page closes while a script is added to it."""

    def __init__(self, context: BrowserContext) -> None:
        self._channel = f"__browserAgent{uuid.uuid4().hex[:8]}"
        self._script = f"(\n{highlight_js.source('notices')})({json.dumps(self._channel)})"
        self._listeners: dict[Page, Callable[..., None]] = {}
        self._undo = contextlib.AsyncExitStack()
        self._added = asyncio.create_task(self._add_to(context))

    async def listen(self, page: Page, listener: Callable[..., None]) -> None:
        self._listeners[page] = listener
        await asyncio.shield(self._added)
        await asyncio.gather(*(attempt(frame.evaluate(self._script), 1) for frame in page.frames))

    def stop_listening(self, page: Page) -> None:
        self._listeners.pop(page, None)

    async def close(self) -> None:
        await self._added
        await self._undo.aclose()

    async def _add_to(self, context: BrowserContext) -> None:
        for added in await asyncio.gather(
            context.expose_binding(self._channel, self._pass_on), context.add_init_script(self._script)
        ):
            await self._undo.enter_async_context(added)

    def _pass_on(self, source: dict[str, Any], *notice: object) -> None:
        if listener := self._listeners.get(wrap(source["page"])):
            listener(*notice)
