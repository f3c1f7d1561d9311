"""Any browser, through Playwright's public API alone."""

from __future__ import annotations

import contextlib
import functools
import sys
import time
import uuid
from collections.abc import Callable
from typing import Any

from playwright.async_api import Browser, Frame, Page, Request, Response
from playwright.async_api import TimeoutError as PlaywrightTimeout

from browser_agent.core.addresses import origin_of
from browser_agent.core.errors import SettingsError
from browser_agent.operators.browser.calls import frame_of, was_aborted

from .interface import Emulation, RequestFilter, RequestPolicy, TabEvents, Viewport
from .notices import Notices

_VIEWPORT = """() => {
  const { width, height, offsetLeft, offsetTop, pageTop } = visualViewport;
  const { clientWidth = width, scrollHeight = height } = document.scrollingElement ?? {};
  return [clientWidth, width, height, offsetLeft, offsetTop, pageTop, scrollHeight];
}"""
_FONTS_SECONDS = 6
_OVERTAKING_SECONDS = 0.3
"""By which the news of a tab may come before the page's notice of it."""


def no_allow_list(browser: str) -> SettingsError:
    return SettingsError(
        f"The allow-list cannot hold in {browser}, where Playwright does not see where a redirect leads. "
        "Use Chromium, or go without --allow (in Python, allow=None)."
    )


class Portable:
    is_mac = sys.platform == "darwin"

    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._notices: Notices | None = None

    async def start(self) -> None:
        pass

    async def ping(self) -> bool:
        for context in self._browser.contexts[:1]:
            await context.cookies("http://localhost")  # answered by the browser, however busy its pages are
        return True

    async def open_tab(self, page: Page) -> PortableTab:
        self._notices = self._notices or Notices(page.context)
        return PortableTab(page, self._notices)

    async def filter_requests(self, policy: RequestPolicy, first: Page, *, own_context: bool) -> RequestFilter:
        raise no_allow_list(self._browser.browser_type.name)

    async def close(self) -> None:
        if self._notices:
            await self._notices.close()


class PortableTab:
    def __init__(self, page: Page, notices: Notices) -> None:
        self.id = uuid.uuid4().hex
        self._page, self._notices = page, notices
        self._undo = contextlib.AsyncExitStack()
        self._awaits_document = False
        self._address = page.url
        self._tab_opened_at = -1e9

    async def listen(self, events: TabEvents) -> None:
        page = self._page
        self._on(page, "response", self._answered)
        self._on(page, "requestfailed", self._failed)
        self._on(page, "download", lambda _: setattr(self, "_awaits_document", False))
        self._on(page, "framenavigated", lambda frame: self._navigated(frame, events))
        self._on(page.context, "page", lambda _: setattr(self, "_tab_opened_at", time.monotonic()))
        self._undo.callback(self._notices.stop_listening, page)
        await self._notices.listen(page, lambda *notice: self._hear(events, *notice))

    def _on(self, emitter: Any, event: str, handler: Callable[[Any], object]) -> None:
        emitter.on(event, handler)
        self._undo.callback(emitter.remove_listener, event, handler)

    def _hear(self, events: TabEvents, *notice: object) -> None:
        """The page could send anything."""
        match notice:
            case ("navigation",):
                events.navigation_requested()
            case ("restored",):
                events.document_loaded()
            case ("form",):
                events.form_sent()
            case ("tab",) if time.monotonic() - self._tab_opened_at > _OVERTAKING_SECONDS:
                events.tab_requested()
            case ("answered", str(message)):
                events.dialog_answered(message)
            case ("body", str(url), str() | list() as body):
                events.body_sent(url, body)

    def _answered(self, response: Response) -> None:
        self._awaits_document |= self._is_for_the_page(response.request)

    def _failed(self, request: Request) -> None:
        if self._is_for_the_page(request):
            self._awaits_document = not was_aborted(request.failure)  # an error page is a document

    def _is_for_the_page(self, request: Request) -> bool:
        return request.is_navigation_request() and frame_of(request) == self._page.main_frame

    def _navigated(self, frame: Frame, events: TabEvents) -> None:
        """Playwright does not say whether it is a new document. It is, if one was fetched."""
        if frame != self._page.main_frame:
            return
        is_new = self._awaits_document or origin_of(frame.url) != origin_of(self._address)
        self._awaits_document, self._address = False, frame.url
        if is_new:
            events.document_loaded()
        else:
            events.navigated_in_place()

    async def screenshot(self, quality: int) -> bytes:
        """Playwright waits for the page's fonts, which are never ready while a script is still awaited."""
        take = functools.partial(self._page.screenshot, type="jpeg", quality=quality, caret="initial")
        with contextlib.suppress(PlaywrightTimeout):
            return await take(timeout=_FONTS_SECONDS * 1000)
        await self._page.evaluate("document.readyState === 'complete' || stop()")
        return await take(timeout=0)

    async def viewport(self) -> Viewport:
        return Viewport(*await self._page.evaluate(_VIEWPORT))

    async def history(self) -> None:
        return None

    async def type_character(self, character: str) -> None:
        await self._page.keyboard.type(character)

    async def emulate(self, emulation: Emulation) -> None:
        raise SettingsError("Only Chromium can be attached to.")

    async def stop_loading(self) -> None:
        await self._page.evaluate("stop()")

    async def stop_script(self) -> bool:
        return False

    async def close(self) -> None:
        await self._undo.aclose()
