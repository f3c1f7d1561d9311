"""One tab, and calls into it that never hang."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Dialog, FileChooser, Page
from playwright.async_api import Error as PlaywrightError

from .traffic import Traffic

T = TypeVar("T")
CALL_SECONDS = 8.0


class Interrupted(Exception):
    """A call was given up because a dialog opened, or the document or the tab went away."""


class Unresponsive(Exception):
    """A call passed its deadline."""


TROUBLE = (Interrupted, Unresponsive, PlaywrightError)


def brief(error: BaseException) -> str:
    """Playwright's message without its call log and the name of the method."""
    line = str(error).strip().partition("\n")[0]
    method, colon, rest = line.partition(": ")
    return rest if colon and "." in method and " " not in method else line


async def attempt(awaitable: Awaitable[T], seconds: float = 3) -> T | None:
    """For calls whose failure changes nothing, such as those of clean-up."""
    with contextlib.suppress(*TROUBLE, TimeoutError):
        return await asyncio.wait_for(awaitable, seconds)
    return None


class Listeners:
    """Event subscriptions that end together."""

    def __init__(self) -> None:
        self._held: list[tuple[Any, str, Callable[..., Any]]] = []

    def add(self, emitter: Any, event: str, handler: Callable[..., Any]) -> None:
        emitter.on(event, handler)
        self._held.append((emitter, event, handler))

    def clear(self) -> None:
        while self._held:
            emitter, event, handler = self._held.pop()
            with contextlib.suppress(PlaywrightError):
                emitter.remove_listener(event, handler)


class Tab:
    def __init__(self, page: Page, notify: Callable[[], None], *, ours: bool) -> None:
        self.page = page
        self.ours = ours
        self.dialog: Dialog | None = None
        self.chooser: FileChooser | None = None
        self.crashed = False
        self.documents = 0
        """How many documents the tab has loaded."""
        self.settled = False
        self.silent_since: float | None = None
        self.target_id = ""
        self.listeners = Listeners()
        self.traffic = Traffic(page, notify)
        self.session: CDPSession | None = None
        self._notify = notify
        self._calls: dict[asyncio.Future[Any], bool] = {}
        self.listeners.add(page, "crash", self._on_crash)
        self.listeners.add(page, "close", lambda _: self._interrupt())
        self.listeners.add(page, "request", self.traffic.started)
        self.listeners.add(page, "response", self.traffic.answered)
        self.listeners.add(page, "requestfinished", self.traffic.finished)
        self.listeners.add(page, "requestfailed", self.traffic.failed)

    async def connect(self) -> None:
        """Opens the session early: one that is opened on a hung page hangs too."""
        session = self.session = await self.page.context.new_cdp_session(self.page)
        self.target_id = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        session.on("Page.frameNavigated", self._on_document)
        session.on("Page.frameRequestedNavigation", self._on_navigation_request)
        session.on("Page.navigatedWithinDocument", lambda _: self.traffic.request_resolved())
        session.on("Page.windowOpen", lambda _: self.traffic.expect_tab())
        session.on("Page.javascriptDialogClosed", lambda _: self.dialog_closed())
        await session.send("Page.enable")

    @property
    def gone(self) -> bool:
        return self.crashed or self.page.is_closed()

    async def call(self, awaitable: Awaitable[T], seconds: float = CALL_SECONDS, *, in_document: bool = False) -> T:
        """Awaits a browser call. `in_document` gives it up when the tab loads another document."""
        work = asyncio.ensure_future(awaitable)
        given_up = asyncio.get_running_loop().create_future()
        self._calls[given_up] = in_document
        try:
            if not (self.dialog or self.gone):
                await asyncio.wait([work, given_up], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if work.done():
                return work.result()
            raise Interrupted if given_up.done() or self.dialog or self.gone else Unresponsive
        finally:
            del self._calls[given_up]
            work.cancel()

    async def send(self, method: str, parameters: dict[str, Any] | None = None, **how: Any) -> dict[str, Any]:
        if self.session is None:
            raise Interrupted
        return await self.call(self.session.send(method, parameters), **how)

    def dialog_opened(self, dialog: Dialog) -> None:
        self.dialog = dialog
        self._interrupt()

    def dialog_closed(self) -> None:
        self.dialog = None
        self.traffic.request_resolved()

    def chooser_opened(self, chooser: FileChooser) -> None:
        self.chooser = chooser
        self._notify()

    def _on_crash(self, _: Page) -> None:
        self.crashed = True
        self._interrupt()

    def _on_navigation_request(self, event: dict[str, Any]) -> None:
        if event["disposition"] in ("newTab", "newWindow"):
            self.traffic.expect_tab()
        elif event["frameId"] == self.target_id and event["url"].startswith("http"):
            self.traffic.navigation_requested()

    def _on_document(self, event: dict[str, Any]) -> None:
        if "parentId" not in event["frame"]:
            self.documents += 1
            self.settled = False
            self.chooser = None
            self.traffic.committed()
            self._interrupt(only_in_document=True)

    def _interrupt(self, *, only_in_document: bool = False) -> None:
        for given_up, in_document in self._calls.items():
            if not given_up.done() and (in_document or not only_in_document):
                given_up.set_result(None)
        self._notify()
