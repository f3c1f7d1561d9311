"""Attaches to a Chromium that is already running."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from playwright.async_api import Browser, Page, Playwright
from playwright.async_api import Error as PlaywrightError

from browser_agent.core.addresses import credentials_in, public_part
from browser_agent.core.errors import BrowserError, SettingsError
from browser_agent.operators.browser.calls import attempt, brief
from browser_agent.operators.browser.engines.chromium import Chromium
from browser_agent.operators.browser.engines.interface import Emulation
from browser_agent.operators.browser.options import AttachOptions

from .connection import CONNECT_SECONDS, Connection


async def connect_browser(playwright: Playwright, cdp_url: str, headers: Mapping[str, str] | None) -> Browser:
    if not re.match(r"(http|ws)s?://", cdp_url):
        raise SettingsError(
            "A CDP address starts with http://, https://, ws:// or wss://, as in http://localhost:9222."
        )
    try:
        # Without no_defaults, Playwright would divert the owner's downloads to a folder that it later deletes.
        return await playwright.chromium.connect_over_cdp(
            cdp_url, headers=dict(headers) if headers else None, no_defaults=True, timeout=CONNECT_SECONDS * 1000
        )
    except PlaywrightError as error:
        cause = re.sub(r"\b(?:http|ws)s?://\S+", lambda found: public_part(found[0]), brief(error))
        hint = "Is it running with --remote-debugging-port?"
        if "Timeout" in cause:
            hint = "A tab with an open dialog or a hung script blocks attaching: answer or close it."
        raise BrowserError(f"Cannot attach to the browser at {public_part(cdp_url)}: {cause}\n{hint}") from None


async def attach(playwright: Playwright, cdp_url: str, options: AttachOptions, *, own_tab: bool) -> Connection:
    browser = await connect_browser(playwright, cdp_url, options.get("headers"))
    try:
        for context in browser.contexts:
            context.on("dialog", lambda _: None)  # with no listener, Playwright dismisses the owner's dialogs
        context = browser.contexts[0]
        page = None if own_tab else await _current_tab(playwright, browser, cdp_url, options.get("headers"))
        emulation = None
        if options.get("viewport") or options.get("scale"):
            emulation = Emulation(options.get("viewport"), options.get("scale"))
        async with asyncio.timeout(CONNECT_SECONDS):
            opened = page or await context.new_page()
        tokens = [
            *credentials_in(cdp_url),
            *(value.split()[-1] for value in (options.get("headers") or {}).values() if value),
        ]
        return Connection(opened, "attached", page is None, emulation, [browser.close], credentials=tokens)
    except BaseException as error:
        await attempt(browser.close())
        if isinstance(error, PlaywrightError | TimeoutError):
            raise BrowserError(f"The browser at {public_part(cdp_url)} could not open a tab: {brief(error)}") from None
        raise


async def _current_tab(
    playwright: Playwright, browser: Browser, cdp_url: str, headers: Mapping[str, str] | None
) -> Page | None:
    pages = [page for page in browser.contexts[0].pages if not page.url.startswith(("devtools:", "chrome-extension:"))]
    if len(pages) < 2:
        return pages[0] if pages else None
    # Every tab of a headless browser calls itself visible. The browser's own list has the last active one first.
    recent: list[str] = []
    parts = urlsplit(cdp_url)
    with contextlib.suppress(PlaywrightError, ValueError, TypeError, KeyError):
        client = await playwright.request.new_context(extra_http_headers=dict(headers) if headers else None)
        try:
            listing = parts._replace(scheme=parts.scheme.replace("ws", "http"), path="/json/list").geturl()
            recent = [target["id"] for target in await (await client.get(listing, timeout=2000)).json()]
        finally:
            await client.dispose()

    engine = Chromium(browser)

    async def rank(page: Page) -> tuple[bool, int]:
        tab = await engine.open_tab(page)
        await tab.close()
        return await page.evaluate("document.hidden"), recent.index(tab.id) if tab.id in recent else len(recent)

    ranks = await asyncio.gather(*(attempt(rank(page)) for page in pages))
    return min(zip(pages, ranks, strict=True), key=lambda pair: pair[1] or (True, len(recent)))[0]
