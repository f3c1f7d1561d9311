"""One tab, and calls into it that never hang."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from playwright.async_api import Dialog, FileChooser, Page
from playwright.async_api import Error as PlaywrightError

from browser_agent.core.text import fold
from browser_agent.operators.browser import calls
from browser_agent.operators.browser.calls import CALL_SECONDS, Interrupted, Unresponsive
from browser_agent.operators.browser.engines.interface import Engine, TabEngine

from .downloads import OwnersDownload
from .ledger import Ledger
from .traffic import Traffic

T = TypeVar("T")
_QUICKEST_PERSON = 0.5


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
    def __init__(
        self, page: Page, notify: Callable[[], None], responds: Callable[[], Awaitable[bool]], *, ours: bool
    ) -> None:
        self.page = page
        self.ours = ours
        self.dialog: Dialog | None = None
        self.chooser: FileChooser | None = None
        self.crashed = False
        self.documents = 0
        """How many documents the tab has loaded."""
        self.settled = False
        self.still = False
        """Whether its animations have been waited for too."""
        self.unfinished = False
        """Whether a timer that ends a transition was left running."""
        self.blank = False
        self.is_fresh_pop_up = False
        """Whether it was announced before it had a document, and still has none."""
        self.silent_since: float | None = None
        self.listeners = Listeners()
        self.traffic = Traffic(page, notify)
        self.ledger = Ledger(page)
        self.on_download: Callable[[OwnersDownload], None] | None = None
        self._engine: TabEngine | None = None
        self._dialog_opened_at = 0.0
        self._notify = notify
        self._browser_responds = responds
        self._calls: dict[asyncio.Future[Any], bool] = {}
        self.listeners.add(page, "crash", self._on_crash)
        self.listeners.add(page, "close", lambda _: self._interrupt())
        self.listeners.add(page, "request", self.traffic.started)
        self.listeners.add(page, "response", self.traffic.answered)
        self.listeners.add(page, "requestfinished", self.traffic.finished)
        self.listeners.add(page, "requestfailed", self.traffic.failed)
        self.listeners.add(page, "request", self.ledger.started)
        self.listeners.add(page, "response", self.ledger.answered)
        self.listeners.add(page, "requestfailed", self.ledger.failed)

    async def connect(self, engine: Engine) -> None:
        """Done early, since connecting to a hung page hangs too."""
        self._engine = await engine.open_tab(self.page)
        await self._engine.listen(self)

    @property
    def connected(self) -> bool:
        return self._engine is not None

    @property
    def engine(self) -> TabEngine:
        if self._engine is None:
            raise Interrupted
        return self._engine

    @property
    def gone(self) -> bool:
        return self.crashed or self.page.is_closed()

    async def call(self, awaitable: Awaitable[T], seconds: float | None = None, *, in_document: bool = False) -> T:
        """Awaits a browser call. `in_document` gives it up when the tab loads another document."""
        work = asyncio.ensure_future(awaitable)
        given_up = asyncio.get_running_loop().create_future()
        self._calls[given_up] = in_document
        try:
            if not (self.dialog or self.gone):
                await self._wait([work, given_up], seconds or calls.SILENCE_SECONDS)
            if work.done():
                return work.result()
            raise Interrupted if given_up.done() or self.dialog or self.gone else Unresponsive
        finally:
            del self._calls[given_up]
            work.cancel()

    async def _wait(self, endings: list[asyncio.Future[Any]], seconds: float) -> None:
        """A busy page gets all of `seconds`. A browser that does not answer either gets less."""
        deadline = time.monotonic() + seconds
        done, _ = await asyncio.wait(endings, timeout=min(seconds, CALL_SECONDS), return_when=asyncio.FIRST_COMPLETED)
        if not done and seconds > CALL_SECONDS and await self._browser_responds():
            await asyncio.wait(endings, timeout=deadline - time.monotonic(), return_when=asyncio.FIRST_COMPLETED)

    def document_loaded(self) -> None:
        self.documents += 1
        self.is_fresh_pop_up = False
        self.settled = False
        self.chooser = None
        self.traffic.committed()
        self.ledger.document_loaded()
        self._interrupt(only_in_document=True)

    def navigation_requested(self) -> None:
        self.traffic.navigation_requested()

    def navigated_in_place(self) -> None:
        self.traffic.request_resolved()

    def tab_requested(self) -> None:
        self.traffic.expect_tab()

    def form_sent(self) -> None:
        self.ledger.form_sent = True

    def body_sent(self, url: str, body: str | Sequence[object]) -> None:
        self.ledger.body_sent(url, body)

    def download_began(self, name: str, completed: asyncio.Future[bool]) -> None:
        if self.on_download:
            self.on_download(OwnersDownload(name, completed))

    def dialog_opened(self, dialog: Dialog) -> None:
        self.dialog, self._dialog_opened_at = dialog, time.monotonic()
        self._interrupt()

    def dialog_closed(self) -> None:
        self.dialog = None
        self.traffic.request_resolved()

    def dialog_answered(self, message: str) -> None:
        """By a person. The news of our own answer to one dialog must not close the next."""
        is_old_enough = time.monotonic() - self._dialog_opened_at > _QUICKEST_PERSON
        if self.dialog and is_old_enough and fold(self.dialog.message) == fold(message):
            self.dialog_closed()

    def chooser_opened(self, chooser: FileChooser) -> None:
        self.chooser = chooser
        self._notify()

    def _on_crash(self, _: Page) -> None:
        self.crashed = True
        self._interrupt()

    def _interrupt(self, *, only_in_document: bool = False) -> None:
        for given_up, in_document in self._calls.items():
            if not given_up.done() and (in_document or not only_in_document):
                given_up.set_result(None)
        self._notify()
