"""From settings to a browser's options, and to the browser."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator

from playwright.async_api import Playwright

from browser_agent.core.errors import SettingsError
from browser_agent.settings.schema import PREFIX, Settings, flag, revealed

from .launch.browserbase import rented_browser
from .operator import BrowserOperator
from .options import AttachOptions, LaunchOptions, PageOptions


@contextlib.asynccontextmanager
async def open_browser(
    settings: Settings, url: str | None, *, own_tab: bool = False, playwright: Playwright | None = None
) -> AsyncIterator[BrowserOperator]:
    if len(settings.cdp) + settings.browserbase > 1:
        raise SettingsError("Give one browser here, by --cdp or --browserbase. Only `batch` takes a pool of them.")
    if settings.cdp_header and not (settings.cdp or settings.browserbase):
        raise SettingsError("--cdp-header needs --cdp.")
    if settings.browserbase:
        options = _attach_options(settings)
        async with (
            rented_browser(options.pop("viewport")) as address,
            BrowserOperator.connect(address, playwright=playwright, **options) as browser,
        ):
            if url:  # in the tab that Browserbase records
                await browser.goto(url)
            yield browser
    elif settings.cdp:
        options = _attach_options(settings, own_tab=own_tab)
        async with BrowserOperator.connect(settings.cdp[0], url, playwright=playwright, **options) as browser:
            yield browser
    else:
        async with BrowserOperator.launch(url, playwright=playwright, **launch_options(settings)) as browser:
            yield browser


def page_options(settings: Settings) -> PageOptions:
    if settings.allow_covers_all and not settings.allow:
        raise SettingsError("--allow-covers-all needs at least one --allow HOST.")
    return {
        "highlight": settings.highlight,
        "downloads": settings.downloads or (settings.root[0] if settings.root and "files" in settings.tools else None),
        "allow": settings.allow or None,
        "allow_covers_all": settings.allow_covers_all,
    }


def launch_options(settings: Settings) -> LaunchOptions:
    username, colon, password = (revealed(settings.http_credentials) or "").partition(":")
    if username and not colon:
        raise SettingsError(f"Write {PREFIX}HTTP_CREDENTIALS as USER:PASSWORD.")
    return {
        **page_options(settings),
        "viewport": settings.viewport,
        "scale": settings.scale,
        "device": settings.device,
        "locale": settings.locale,
        "timezone": settings.timezone,
        "permissions": settings.permission,
        "ignore_https_errors": settings.ignore_https_errors,
        "storage_state": settings.storage_state,
        "http_credentials": (username, password) if colon else None,
        "http_origin": None,
        "browser": settings.browser,
        "headed": settings.headed,
        "executable": settings.executable,
        "profile": settings.profile,
        "proxy": settings.proxy,
    }


def cdp_headers(settings: Settings) -> dict[str, str]:
    if not all(":" in header for header in settings.cdp_header):
        raise SettingsError("Write --cdp-header as NAME:VALUE.")
    return {name.strip(): value.strip() for name, _, value in (each.partition(":") for each in settings.cdp_header)}


def refuse_for_attached(settings: Settings, *names: str) -> None:
    for name in names:
        if getattr(settings, name):
            raise SettingsError(f"{flag(name)} applies to a browser that we launch, not to an attached one.")


def refuse_other_browsers(settings: Settings) -> None:
    if settings.browser not in (None, "chromium"):
        raise SettingsError(
            f"Only Chromium can be attached to. Leave out --browser {settings.browser}, or let us launch it."
        )


def _attach_options(settings: Settings, *, own_tab: bool = False) -> AttachOptions:
    refuse_other_browsers(settings)
    refuse_for_attached(settings, "device", "storage_state", "profile", "proxy", "http_credentials")
    refuse_for_attached(settings, "locale", "timezone", "permission", "ignore_https_errors")
    return {
        **page_options(settings),
        "viewport": settings.viewport,
        "scale": settings.scale,
        "new_tab": own_tab,
        "headers": cdp_headers(settings),
    }
