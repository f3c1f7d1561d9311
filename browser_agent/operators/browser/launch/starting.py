"""Starts a browser, and opens a context in it."""

from __future__ import annotations

import asyncio
import functools
import logging
import os
import re
import shutil
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, BrowserContext, BrowserType, Page, Playwright
from playwright.async_api import Error as PlaywrightError

from browser_agent.core.addresses import origin_of, web_address
from browser_agent.core.errors import BrowserError, SettingsError
from browser_agent.core.text import did_you_mean
from browser_agent.operators.browser.calls import attempt, brief
from browser_agent.operators.browser.engines.portable import no_allow_list
from browser_agent.operators.browser.options import DEFAULT_VIEWPORT, ContextOptions, LaunchOptions

from .connection import CONNECT_SECONDS, COPYING, Connection
from .discovery import NAMES, install_hint, program_for, too_new_for_stock_firefox


async def start_browser(playwright: Playwright, options: LaunchOptions) -> Browser:
    browser: Browser = await _start(playwright, "launch", options)
    return browser


async def launch(playwright: Playwright, url: str | None, options: LaunchOptions) -> Connection:
    settings = _context_settings(playwright, options.get("browser") or "chromium", url, options)
    if profile := options.get("profile"):
        if options.get("storage_state"):
            raise SettingsError("A profile keeps its own sign-ins. Give either profile or storage_state.")
        Path(profile).mkdir(mode=0o700, parents=True, exist_ok=True)
        start = "launch_persistent_context"
        context: BrowserContext = await _start(playwright, start, options, user_data_dir=profile, **settings)
        return Connection(context.pages[0], "launched", owns_page=True, closers=[context.close])
    browser = await start_browser(playwright, options)
    try:
        page = await _new_page(browser, settings)
    except BaseException:
        await attempt(browser.close(), 15)
        raise
    return Connection(page, "launched", owns_page=True, closers=[browser.close])


async def open_context(playwright: Playwright, browser: Browser, options: ContextOptions) -> Connection:
    """In a browser that others use too."""
    page = await _new_page(browser, _context_settings(playwright, browser.browser_type.name, None, options))
    return Connection(page, "launched", owns_page=True, closers=[page.context.close])


async def _new_page(browser: Browser, settings: dict[str, Any]) -> Page:
    try:
        async with asyncio.timeout(3 * CONNECT_SECONDS):
            return await (await browser.new_context(**settings)).new_page()
    except (TimeoutError, PlaywrightError, ValueError) as error:
        if isinstance(error, TimeoutError) or "closed" in str(error):
            raise BrowserError(f"The browser could not open a page: {brief(error) or 'it does not answer'}.") from None
        _explain_stock_firefox(error)
        raise SettingsError(f"The browser refused its settings: {brief(error)}") from None


async def _start(playwright: Playwright, method: str, options: LaunchOptions, **settings: Any) -> Any:
    kind: BrowserType = getattr(playwright, name := options.get("browser") or "chromium")
    # Signals are the program's to handle: a run that is interrupted still needs its browser to let go of keys.
    settings |= {"headless": not options.get("headed"), "handle_sigint": False, "proxy": _proxy(options.get("proxy"))}
    executable = options.get("executable")
    if executable and not shutil.which(executable):
        raise SettingsError(f"The browser {executable} does not exist, or is not a program.")
    given = shutil.which(executable) if executable else None
    program = program_for(name, kind.executable_path, headless=settings["headless"], given=given)
    start = functools.partial(getattr(kind, method), **program, **settings)
    try:
        return await (_in_sandbox(start) if name == "chromium" else start())
    except PlaywrightError as error:
        _explain_stock_firefox(error)
        if "Executable doesn't exist" in str(error):
            wanted = "Chromium, Chrome or Edge" if name == "chromium" else NAMES[name]
            raise BrowserError(f"No {wanted} was found. {install_hint(name)}") from None
        if re.search("X ?[Ss]erver|no DISPLAY|open display", str(error)):
            raise BrowserError("A headed browser needs a display. Run headless, or under xvfb-run.") from None
        raise BrowserError(f"The browser did not start: {brief(error)}") from None


def _explain_stock_firefox(error: Exception) -> None:
    if "setMediaFeaturesOverride" in str(error):
        raise BrowserError(too_new_for_stock_firefox()) from None


async def _in_sandbox(start: Callable[..., Awaitable[Any]]) -> Any:
    if sys.platform == "linux" and os.geteuid() == 0:
        _say_once("Chromium runs without its sandbox, which it cannot use as root.")
        return await start()
    try:
        return await start(chromium_sandbox=True)
    except PlaywrightError as error:
        if not re.search(r"(?i)sandboxing failed|no usable sandbox|SUID sandbox|new namespace|zygote_host", str(error)):
            raise
    browser = await start()
    _say_once("Chromium runs without its sandbox, which this system does not allow.")
    return browser


@functools.cache
def _say_once(warning: str) -> None:
    logging.getLogger("browser_agent").warning(warning)


def _locale(tag: str | None) -> str | None:
    if tag and not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", tag):
        raise SettingsError(f"{tag!r} is not a locale. Write one such as en-GB or it-IT.")
    return tag and tag.replace("_", "-")


def _proxy(address: str | None) -> dict[str, str] | None:
    if not address:
        return None
    parts = urlsplit(address if "://" in address else f"http://{address}")
    proxy = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"}
    if parts.username:
        proxy |= {"username": unquote(parts.username), "password": unquote(parts.password or "")}
    return proxy


def _context_settings(playwright: Playwright, name: str, url: str | None, options: ContextOptions) -> dict[str, Any]:
    if name != "chromium" and options.get("allow") is not None:
        raise no_allow_list(name)
    settings: dict[str, Any] = {}
    if device := options.get("device"):
        known = {each.lower(): dict(settings) for each, settings in playwright.devices.items()}
        if device.lower() not in known:
            raise SettingsError(f"There is no device {device!r}.{did_you_mean(device, playwright.devices)}")
        settings = known[device.lower()]
        del settings["default_browser_type"]
    if options.get("viewport") or not device:
        width, height = options.get("viewport") or DEFAULT_VIEWPORT
        settings["viewport"] = {"width": width, "height": height}
    if scale := options.get("scale"):
        settings["device_scale_factor"] = scale
    settings |= {
        "locale": _locale(options.get("locale")),
        "timezone_id": options.get("timezone"),
        "permissions": [*([COPYING] if name == "chromium" else ()), *(options.get("permissions") or ())],
        "ignore_https_errors": options.get("ignore_https_errors", False),
    }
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
