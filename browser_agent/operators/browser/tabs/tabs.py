"""The tabs of a run: the one it started in and those that it opened. Nobody else's are touched."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable

from playwright.async_api import Dialog, Download, Page, Request

import highlight_js
from browser_agent.core.errors import ActionFailed, BrowserError
from browser_agent.operators.browser.calls import CALL_SECONDS, TROUBLE, attempt, frame_of, was_aborted
from browser_agent.operators.browser.launch.connection import COPYING, Connection

from .downloads import OwnersDownload
from .tab import Listeners, Tab

BROWSER_GONE = "The browser was closed, or the connection to it was lost."
MOST_TABS = 20
_DEAD_SPARES = 2


class Tabs:
    def __init__(self, connection: Connection, on_download: Callable[[Download | OwnersDownload], None]) -> None:
        self.connection = connection
        self.script = highlight_js.library()
        self.open: list[Tab] = []
        self.notes: list[str] = []
        """What the model should hear with its next observation."""
        self.known_ids: set[str] = set()
        self._recent: list[Tab] = []
        self._on_download = on_download
        self._news = asyncio.Event()
        self._preparing: dict[Tab, asyncio.Task[None]] = {}
        self._background: set[asyncio.Task[None]] = set()
        self._run_listeners: Listeners | None = None
        self._undo = contextlib.AsyncExitStack()

    @property
    def current(self) -> Tab:
        return self._recent[-1]

    @property
    def expects_tab(self) -> bool:
        return any(tab.traffic.expects_tab for tab in self.open)

    def expect_no_tab(self) -> None:
        for tab in self.open:
            tab.traffic.tab_resolved()

    async def start(self) -> None:
        connection, context = self.connection, self.connection.page.context
        if connection.kind != "attached":
            async with asyncio.timeout(CALL_SECONDS):
                script = await context.add_init_script(self.script)
            if connection.kind == "borrowed":
                await self._undo.enter_async_context(script)
                if connection.name == "chromium":
                    await attempt(context.grant_permissions([COPYING]))
        self._adopt(connection.page, ours=connection.owns_page)

    def listen(self) -> None:
        """Takes over dialogs, pop-ups and file choosers. A caller's page keeps its usual behaviour between runs."""
        if self._run_listeners is None:
            self._run_listeners = Listeners()
            self._run_listeners.add(self.connection.page.context, "page", self._on_page)
            self._run_listeners.add(self.connection.page.context, "requestfailed", self._on_failed_request)
            # On the context, because a pop-up can open a dialog before a listener of its own is in place.
            self._run_listeners.add(self.connection.page.context, "dialog", self._on_dialog)
            for tab in self.open:
                self._listen_to(tab, self._run_listeners)

    def stop_listening(self) -> None:
        if self._run_listeners:
            self._run_listeners.clear()
        self._run_listeners = None

    async def hand_back(self) -> None:
        """Gives a caller's page its usual behaviour again."""
        self.stop_listening()
        for tab in self.open:
            if tab.dialog:  # as Playwright would; the caller's next call would hang on it
                await attempt(tab.dialog.dismiss())
                tab.dialog_closed()

    async def news(self, until: float) -> None:
        """Returns when anything happens to a tab, or at that time."""
        self._news.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(until - time.monotonic()):
                await self._news.wait()

    async def until(self, happened: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not happened() and time.monotonic() < deadline:
            await self.news(deadline)
        return bool(happened())

    async def ready(self) -> Tab:
        """The current tab, replaced if it crashed. Raises `BrowserError` when there is none."""
        while True:
            tab = self.current
            if not self.connection.alive:
                raise BrowserError(BROWSER_GONE)
            if tab.page.is_closed():
                await self.check_link()
                raise BrowserError("The page was closed, and the run has no other tab.")
            if tab.crashed:
                await self._replace(tab)
            elif (preparing := self._preparing.get(tab)) and not tab.dialog:
                with contextlib.suppress(*TROUBLE):
                    await tab.call(asyncio.shield(preparing))
                if not (tab.dialog or tab.gone):
                    self._preparing.pop(tab, None)
            else:
                return tab

    async def check_link(self) -> None:
        if not await self.connection.responds():
            stalled = "The browser stopped answering: the connection to it has stalled."
            raise BrowserError(stalled if self.connection.alive else BROWSER_GONE)

    async def new(self) -> Tab:
        try:
            async with asyncio.timeout(CALL_SECONDS):
                page = await self._new_page()
        except (*TROUBLE, TimeoutError):
            await self.check_link()
            raise ActionFailed("this browser context cannot open another tab") from None
        self._adopt(page, ours=True)
        return await self.ready()

    async def _new_page(self) -> Page:
        # What killed one renderer may have killed the spare that Chromium gives to the next tab.
        for _ in range(_DEAD_SPARES):
            try:
                return await self.connection.page.context.new_page()
            except TROUBLE as error:
                if "crashed" not in str(error):
                    raise
        return await self.connection.page.context.new_page()

    async def show(self, tab: Tab) -> None:
        self._recent.remove(tab)
        self._recent.append(tab)
        await attempt(tab.page.bring_to_front())

    async def close(self) -> None:
        self.stop_listening()
        for task in self._preparing.values():
            task.cancel()
        await asyncio.gather(*map(self._release, list(self.open)))
        await attempt(self._undo.aclose())

    async def _release(self, tab: Tab) -> None:
        tab.listeners.clear()
        if self.connection.kind != "borrowed" and tab.ours:
            await attempt(tab.page.close())
        elif tab.connected:
            await attempt(tab.engine.close())

    def _adopt(self, page: Page, *, ours: bool) -> Tab:
        if known := next((tab for tab in self.open if tab.page == page), None):
            return known
        tab = Tab(page, self._news.set, self.connection.responds, ours=ours)
        tab.traffic.hooked_late = self.connection.kind == "attached" or not (ours or self.open)
        tab.listeners.add(page, "close", lambda _: self._forget(tab))
        if self._run_listeners:
            self._listen_to(tab, self._run_listeners)
        self.expect_no_tab()
        self.open.append(tab)
        self._recent.append(tab)
        self._preparing[tab] = asyncio.create_task(self._prepare(tab))
        return tab

    async def _prepare(self, tab: Tab) -> None:
        with contextlib.suppress(*TROUBLE):  # a pop-up may close at once
            await tab.connect(self.connection.engine)
            self.known_ids.add(tab.engine.id)
            if self.connection.kind == "attached":
                # Playwright reports no downloads of a browser whose download settings it has left alone.
                tab.on_download = self._download_started
                await tab.page.add_init_script(self.script)
                if self.connection.emulation:
                    await tab.call(tab.engine.emulate(self.connection.emulation))

    def _listen_to(self, tab: Tab, listeners: Listeners) -> None:
        listeners.add(tab.page, "popup", self._opened)
        listeners.add(tab.page, "filechooser", tab.chooser_opened)
        if self.connection.kind != "attached":
            listeners.add(tab.page, "download", self._download_started)

    def _on_page(self, page: Page) -> None:
        # A tab from a middle click has no opener, and so no pop-up event.
        if self.connection.kind == "launched" or self.expects_tab:
            self._opened(page)

    def _opened(self, page: Page) -> None:
        if any(tab.page == page for tab in self.open) or (page.url and len(self.open) < MOST_TABS):
            tab = self._adopt(page, ours=True)
            if page.url == "about:blank" and self.connection.announces_blank_tabs:
                tab.is_fresh_pop_up = True
                tab.navigation_requested()
            return
        if page.url and (note := f"A pop-up was closed, since {MOST_TABS} tabs are open.") not in self.notes:
            self.notes.append(note)
        # With no address, it gave a download. The full browser closes such a tab; the headless shell leaves it.
        self._in_background(page.close())
        self.expect_no_tab()

    def _on_failed_request(self, request: Request) -> None:
        # A new tab whose address answers "no content" is never announced.
        if not (request.is_navigation_request() and was_aborted(request.failure)):
            return
        frame = frame_of(request)
        for tab in list(self.open):
            if frame is None:
                tab.traffic.tab_aborted()
            elif tab.is_fresh_pop_up and frame == tab.page.main_frame:  # Firefox does announce it, and leaves it blank
                self._forget(tab)
                self._in_background(tab.page.close())
                self._news.set()

    def _on_dialog(self, dialog: Dialog) -> None:
        # A pop-up's first script can open a dialog before the pop-up itself is announced.
        if dialog.page and self.expects_tab:
            self._adopt(dialog.page, ours=True)
        if tab := next((tab for tab in self.open if tab.page == dialog.page), None):
            tab.dialog_opened(dialog)
            self._recent.remove(tab)
            self._recent.append(tab)
        elif self.connection.kind == "borrowed" and self.connection.listeners_for(dialog) == 1:
            # The caller's other tabs get the answer that Playwright gives when nobody listens.
            self._in_background(dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())

    def _in_background(self, call: Awaitable[None]) -> None:
        task = asyncio.create_task(attempt(call))
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    def _download_started(self, download: Download | OwnersDownload) -> None:
        self._on_download(download)
        for tab in self.open:
            tab.traffic.tab_resolved()
            tab.traffic.downloaded = True
            tab.traffic.request_resolved()

    def _forget(self, tab: Tab) -> None:
        if tab in self.open and len(self.open) > 1:
            self.open.remove(tab)
            self._recent.remove(tab)
            self._preparing.pop(tab, None)

    async def _replace(self, tab: Tab) -> None:
        if not tab.ours:
            raise BrowserError("The page crashed.")
        url = tab.page.url
        try:
            fresh = await self.new()
        except ActionFailed:
            raise BrowserError("The page crashed, and no other could be opened.") from None
        self._forget(tab)
        await attempt(tab.page.close())
        await attempt(fresh.call(fresh.page.goto(url, wait_until="commit")), CALL_SECONDS)
        self.notes.append("The page crashed and was opened again. What had been entered on it is lost.")
