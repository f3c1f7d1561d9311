"""Addresses, history and tabs."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Awaitable

from playwright.async_api import Error as PlaywrightError

from browser_agent.core.actions import Back, Browsing, CloseTab, Forward, Navigate, NewTab, Reload, SwitchTab
from browser_agent.core.addresses import SIGN_IN, origin_of, web_address
from browser_agent.core.errors import ActionFailed, BrowserError, SettingsError
from browser_agent.core.text import quote
from browser_agent.operators.browser.calls import Interrupted, Unresponsive, attempt, brief, was_aborted
from browser_agent.operators.browser.state import BrowserState

from .settling import NAVIGATION_CAP_SECONDS, settle
from .tab import Tab

START_PAGE_SECONDS = 30
_ADVICE = {
    "AUTH_CREDENTIALS": "It answered 401 and asks for HTTP authentication. Give the right credentials as "
    "http_credentials=, or in BROWSER_AGENT_HTTP_CREDENTIALS.",
    "ERR_CERT_|SEC_ERROR_|PKIX_ERROR|[Cc]ertificate": (
        "For a server of your own, use --ignore-https-errors, or ignore_https_errors=True."
    ),
}


async def open_start_page(state: BrowserState, url: str) -> None:
    tab = await state.tabs.ready()
    if tab.dialog:  # left by an earlier run, and nothing loads while it is open
        await attempt(tab.dialog.dismiss())
        tab.dialog_closed()
    if state.allow_list:
        state.allow_list.forget_blocked()
    try:
        address = permitted(state, url)
    except ActionFailed as error:
        raise SettingsError(f"The start page cannot be opened: {error}.") from None
    try:
        answered = await load(tab, tab.page.goto(address, wait_until="commit", timeout=0), START_PAGE_SECONDS)
    except ActionFailed as error:
        advice = next((advice for cause, advice in _ADVICE.items() if re.search(cause, str(error))), "")
        raise BrowserError(SIGN_IN.sub("", f"Cannot open the start page: {error}\n{advice}".strip())) from None
    if tab.traffic.asks_credentials:
        raise BrowserError(f"Cannot open the start page.\n{_ADVICE['AUTH_CREDENTIALS']}")
    if not answered:
        raise BrowserError(
            f"Cannot open the start page: {SIGN_IN.sub('', address)} did not answer in {START_PAGE_SECONDS} s."
        )
    if state.allow_list and state.allow_list.page_refusal:
        raise SettingsError(f"The start page leads elsewhere: {state.allow_list.page_refusal}.")
    await settle(state.tabs)


async def leave_forbidden_page(state: BrowserState, url: str) -> None:
    """A page that was loaded before the run can come back from a cache, with no request to stop."""
    if state.allow_list and origin_of(url) and not state.allow_list.allows(url):
        state.allow_list.document_blocked(url, is_page=True)
        tab = state.tabs.current
        await load(tab, tab.page.goto("about:blank"))


async def browse(state: BrowserState, tab: Tab, action: Browsing) -> str:
    """Returns what was done."""
    match action:
        case Navigate(url=url):
            await load(tab, tab.page.goto(permitted(state, url), wait_until="commit"))
            return f"Opened {quote(url)}"
        case Back() | Forward():
            await _travel(state, tab, action)
            return f"Went {action.kind}"
        case Reload():
            await load(tab, tab.page.reload(wait_until="commit"))
            return "Reloaded"
        case NewTab(url=url):
            address = permitted(state, url) if url else None
            tab = await state.tabs.new()
            if address:
                await load(tab, tab.page.goto(address, wait_until="commit"))
            return "Opened a tab"
        case SwitchTab(number=number):
            if number > len(state.tabs.open):
                raise ActionFailed(f"there is no tab {number}; there are {len(state.tabs.open)}")
            await state.tabs.show(state.tabs.open[number - 1])
            return f"Switched to tab {number}"
        case CloseTab():
            await _close(state, tab)
            return "Closed the tab"


def permitted(state: BrowserState, text: str) -> str:
    try:
        url = web_address(text)
    except ValueError as error:
        raise ActionFailed(str(error)) from None
    if state.allow_list and not state.allow_list.hosts.allows(url):
        allowed = ", ".join(state.allow_list.hosts.entries)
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
        if not (was_aborted(brief(error)) or re.search("Download is starting|interrupted by another", str(error))):
            raise ActionFailed(f"the page could not be loaded: {brief(error)}", sent=True) from None
    return True


async def _travel(state: BrowserState, tab: Tab, action: Back | Forward) -> None:
    if tab.traffic.loading:
        await attempt(tab.engine.stop_loading())
        if isinstance(action, Back):
            return
    step, nowhere = -1 if isinstance(action, Back) else 1, ActionFailed(f"this tab has no page to go {action.kind} to")
    if history := await tab.call(tab.engine.history()):
        addresses, current = history
        if not (0 <= current + step < len(addresses) and origin_of(addresses[current + step])):
            raise nowhere
    before, moves = (tab.page.url, tab.documents), {-1: tab.page.go_back, 1: tab.page.go_forward}
    await load(tab, moves[step](wait_until="commit"))
    if history is None and not (tab.dialog or tab.traffic.loading):  # so it could only be tried
        if before == (tab.page.url, tab.documents):
            raise nowhere
        if tab.page.url == "about:blank":
            await settle(state.tabs)  # a browser tells of a new document before its history can be used again
            await load(tab, moves[-step](wait_until="commit"))
            raise nowhere


async def _close(state: BrowserState, tab: Tab) -> None:
    if len(state.tabs.open) == 1:
        raise ActionFailed("this is the only tab")
    if not tab.ours:
        raise ActionFailed("this tab is the user's, and stays open")
    with contextlib.suppress(Interrupted):
        await tab.call(tab.page.close(run_before_unload=True))
    await state.tabs.until(lambda: tab.gone or tab.dialog, 3)
