"""Addresses, history and tabs."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable

from playwright.async_api import Error as PlaywrightError

from ..core.actions import Back, Browsing, CloseTab, Forward, Navigate, NewTab, Reload, SwitchTab
from ..core.addresses import origin_of, web_address
from ..core.errors import ActionFailed
from ..core.text import quote
from .settling import NAVIGATION_CAP_SECONDS
from .stage import Stage
from .tab import Interrupted, Tab, Unresponsive, attempt, brief


async def browse(stage: Stage, tab: Tab, action: Browsing) -> str:
    """Returns what was done."""
    match action:
        case Navigate(url=url):
            await load(tab, tab.page.goto(permitted(stage, url), wait_until="commit"))
            return f"Opened {quote(url)}"
        case Back() | Forward():
            await _travel(tab, action)
            return f"Went {action.kind}"
        case Reload():
            await load(tab, tab.page.reload(wait_until="commit"))
            return "Reloaded"
        case NewTab(url=url):
            address = permitted(stage, url) if url else None
            tab = await stage.tabs.new()
            if address:
                await load(tab, tab.page.goto(address, wait_until="commit"))
            return "Opened a tab"
        case SwitchTab(number=number):
            if number > len(stage.tabs.open):
                raise ActionFailed(f"there is no tab {number}; there are {len(stage.tabs.open)}")
            await stage.tabs.show(stage.tabs.open[number - 1])
            return f"Switched to tab {number}"
        case CloseTab():
            await _close(stage, tab)
            return "Closed the tab"


def permitted(stage: Stage, text: str) -> str:
    try:
        url = web_address(text)
    except ValueError as error:
        raise ActionFailed(str(error)) from None
    if stage.allow_list and not stage.allow_list.hosts.allows(url):
        allowed = ", ".join(stage.allow_list.hosts.entries)
        raise ActionFailed(f"{origin_of(url)} is not allowed in this run; only {allowed} may be opened")
    return url


async def load(tab: Tab, navigation: Awaitable[object], seconds: float = NAVIGATION_CAP_SECONDS) -> bool:
    """Whether the server answered in time. If not, the tab goes on waiting for it."""
    try:
        with contextlib.suppress(Interrupted):  # by a dialog, which the model is shown
            await tab.call(navigation, seconds)
    except Unresponsive:
        return False
    except PlaywrightError as error:
        if not any(words in str(error) for words in ("Download is starting", "ERR_ABORTED", "interrupted by another")):
            raise ActionFailed(f"the page could not be loaded: {brief(error)}", sent=True) from None
    return True


async def _travel(tab: Tab, action: Back | Forward) -> None:
    if tab.traffic.loading:
        await attempt(tab.send("Page.stopLoading"))
        if isinstance(action, Back):
            return
    history = await tab.send("Page.getNavigationHistory")
    index = history["currentIndex"] + (-1 if isinstance(action, Back) else 1)
    if not (0 <= index < len(history["entries"]) and origin_of(history["entries"][index]["url"])):
        raise ActionFailed(f"this tab has no page to go {action.kind} to")
    await load(tab, (tab.page.go_back if isinstance(action, Back) else tab.page.go_forward)(wait_until="commit"))


async def _close(stage: Stage, tab: Tab) -> None:
    if len(stage.tabs.open) == 1:
        raise ActionFailed("this is the only tab")
    if not tab.ours:
        raise ActionFailed("this tab is the user's, and stays open")
    with contextlib.suppress(Interrupted):
        await tab.call(tab.page.close(run_before_unload=True))
    await stage.tabs.until(lambda: tab.gone or tab.dialog, 3)
