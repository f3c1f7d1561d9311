"""The three ways to get a page: launch a browser, attach to one, or borrow the caller's."""

from __future__ import annotations

import asyncio
import contextlib
import re
import shutil
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, BrowserContext, CDPSession, Dialog, Page, Playwright
from playwright.async_api import Error as PlaywrightError

from ..bridge import unwrap
from ..core.addresses import credentials_in, origin_of, public_part, web_address
from ..core.errors import BrowserError, SettingsError
from ..core.text import did_you_mean
from .discovery import INSTALL_HINT, installed_browser
from .options import AttachOptions, LaunchOptions
from .tab import attempt, brief

DEFAULT_VIEWPORT = (1280, 720)
CONNECT_SECONDS = 20


@dataclass
class Connection:
    page: Page
    kind: Literal["launched", "attached", "borrowed"]
    owns_page: bool = False
    emulation: dict[str, Any] | None = None
    closers: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    session: CDPSession | None = None
    is_mac: bool = False
    credentials: list[str] = field(default_factory=list, repr=False)

    @property
    def browser(self) -> Browser:
        if (browser := self.page.context.browser) is None:
            raise SettingsError("This page belongs to no browser that Playwright can reach.")
        return browser

    @property
    def alive(self) -> bool:
        return self.browser.is_connected()

    @property
    def is_traced(self) -> bool:
        # Playwright has no public way to ask. A test fails if a release renames this.
        tracing: Any = unwrap(self.page.context.tracing)
        return bool(tracing._impl_obj._is_tracing)

    def listeners_for(self, dialog: Dialog) -> int:
        # Private too, and likewise tested.
        emitters: list[Any] = [unwrap(each) for each in (self.page.context, dialog.page) if each]
        return sum(emitter._impl_obj.listener_count("dialog") for emitter in emitters)

    async def greet(self) -> None:
        self.session = await self.browser.new_browser_cdp_session()
        self.is_mac = "Macintosh" in (await self.session.send("Browser.getVersion"))["userAgent"]

    async def responds(self) -> bool:
        return bool(self.alive and self.session and await attempt(self.session.send("Browser.getVersion"), 4))

    async def close(self) -> None:
        if self.session:
            await attempt(self.session.detach(), 1)
        while self.closers:
            await attempt(self.closers.pop()(), 2 if self.kind == "attached" else 15)


def borrow(page: Page) -> Connection:
    connection = Connection(page, "borrowed")
    if (name := connection.browser.browser_type.name) != "chromium":
        raise SettingsError(f"browser-agent drives Chromium only for now, and this page is in {name}.")
    return connection


async def start_browser(playwright: Playwright, options: LaunchOptions) -> Browser:
    browser: Browser = await _start(playwright, playwright.chromium.launch, options)
    return browser


async def launch(playwright: Playwright, url: str | None, options: LaunchOptions, shared: Browser | None) -> Connection:
    """Opens a page in a context of its own, in a new browser unless one is `shared`."""
    settings = _context_settings(playwright, url, options)
    if profile := options.get("profile"):
        if options.get("storage_state"):
            raise SettingsError("A profile keeps its own sign-ins. Give either profile or storage_state.")
        Path(profile).mkdir(mode=0o700, parents=True, exist_ok=True)
        start = playwright.chromium.launch_persistent_context
        context: BrowserContext = await _start(playwright, start, options, user_data_dir=profile, **settings)
        return Connection(context.pages[0], "launched", owns_page=True, closers=[context.close])
    browser = shared or await start_browser(playwright, options)
    try:
        async with asyncio.timeout(3 * CONNECT_SECONDS):
            context = await browser.new_context(**settings)
            closer = context.close if shared else browser.close
            return Connection(await context.new_page(), "launched", owns_page=True, closers=[closer])
    except BaseException as error:
        if not shared:
            await attempt(browser.close(), 15)
        if isinstance(error, TimeoutError) or (isinstance(error, PlaywrightError) and "closed" in str(error)):
            raise BrowserError(f"The browser could not open a page: {brief(error) or 'it does not answer'}.") from None
        if isinstance(error, PlaywrightError | ValueError):
            raise SettingsError(f"The browser refused its settings: {brief(error)}") from None
        raise


async def connect_browser(playwright: Playwright, cdp_url: str, headers: Mapping[str, str] | None) -> Browser:
    if not re.match(r"(http|ws)s?://", cdp_url):
        raise SettingsError(
            "A CDP address starts with http://, https://, ws:// or wss://, as in http://localhost:9222."
        )
    try:
        # Without no_defaults, Playwright would divert the owner's downloads to a folder that it later deletes.
        return await playwright.chromium.connect_over_cdp(
            cdp_url, headers=dict(headers or {}), no_defaults=True, timeout=CONNECT_SECONDS * 1000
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
        page = None if own_tab else await _current_tab(playwright, context, cdp_url, options.get("headers"))
        emulation = None
        if options.get("viewport") or options.get("scale"):
            width, height = options.get("viewport") or (0, 0)
            emulation = {
                "width": width,
                "height": height,
                "deviceScaleFactor": options.get("scale") or 0,
                "mobile": False,
            }
        opened = page or await asyncio.wait_for(context.new_page(), CONNECT_SECONDS)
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
    playwright: Playwright, context: BrowserContext, cdp_url: str, headers: Mapping[str, str] | None
) -> Page | None:
    pages = [page for page in context.pages if not page.url.startswith(("devtools:", "chrome-extension:"))]
    if len(pages) < 2:
        return pages[0] if pages else None
    # Every tab of a headless browser calls itself visible. The browser's own list has the last active one first.
    recent: list[str] = []
    parts = urlsplit(cdp_url)
    with contextlib.suppress(PlaywrightError, ValueError, TypeError, KeyError):
        client = await playwright.request.new_context(extra_http_headers=dict(headers or {}))
        try:
            listing = parts._replace(scheme=parts.scheme.replace("ws", "http"), path="/json/list").geturl()
            recent = [target["id"] for target in await (await client.get(listing, timeout=2000)).json()]
        finally:
            await client.dispose()

    async def rank(page: Page) -> tuple[bool, int]:
        session = await context.new_cdp_session(page)
        target = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        await session.detach()
        return await page.evaluate("document.hidden"), recent.index(target) if target in recent else len(recent)

    ranks = await asyncio.gather(*(attempt(rank(page)) for page in pages))
    return min(zip(pages, ranks, strict=True), key=lambda pair: pair[1] or (True, len(recent)))[0]


async def _start(
    playwright: Playwright, start: Callable[..., Awaitable[Any]], options: LaunchOptions, **settings: Any
) -> Any:
    # Signals are the program's to handle: a run that is interrupted still needs its browser to let go of keys.
    settings |= {"headless": not options.get("headed"), "handle_sigint": False, "proxy": _proxy(options.get("proxy"))}
    executable = options.get("executable")
    if executable and not shutil.which(executable):
        raise SettingsError(f"The browser {executable} does not exist, or is not a program.")
    # Checked first, since a launch that fails leaves its temporary profile behind.
    if not executable and not Path(playwright.chromium.executable_path).exists():
        executable = installed_browser(headless=settings["headless"])
    try:
        return await start(executable_path=executable and shutil.which(executable), **settings)
    except PlaywrightError as error:
        if "Executable doesn't exist" in str(error):
            raise BrowserError(f"No Chromium, Chrome or Edge was found. {INSTALL_HINT}") from None
        if "XServer" in str(error) or "X server" in str(error):
            raise BrowserError("A headed browser needs a display. Run headless, or under xvfb-run.") from None
        raise BrowserError(f"The browser did not start: {brief(error)}") from None


def _proxy(address: str | None) -> dict[str, str] | None:
    if not address:
        return None
    parts = urlsplit(address if "://" in address else f"http://{address}")
    proxy = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"}
    if parts.username:
        proxy |= {"username": unquote(parts.username), "password": unquote(parts.password or "")}
    return proxy


def _context_settings(playwright: Playwright, url: str | None, options: LaunchOptions) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if device := options.get("device"):
        known = {name.lower(): dict(settings) for name, settings in playwright.devices.items()}
        if device.lower() not in known:
            raise SettingsError(f"There is no device {device!r}.{did_you_mean(device, playwright.devices)}")
        settings = known[device.lower()]
        del settings["default_browser_type"]
    if options.get("viewport") or not device:
        width, height = options.get("viewport") or DEFAULT_VIEWPORT
        settings["viewport"] = {"width": width, "height": height}
    if scale := options.get("scale"):
        settings["device_scale_factor"] = scale
    if state := options.get("storage_state"):
        if not Path(state).is_file():
            raise SettingsError(f"The storage state {state} does not exist. `browser-agent login URL` saves one.")
        settings["storage_state"] = state
    if credentials := options.get("http_credentials"):
        if not (url := options.get("http_origin") or url):
            raise SettingsError("HTTP credentials are sent to the start page's origin only, so they need a start URL.")
        username, password = credentials
        settings["http_credentials"] = {
            "username": username,
            "password": password,
            "origin": origin_of(web_address(url)),
        }
    return settings
