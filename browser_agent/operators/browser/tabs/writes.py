"""Notices whether anything that may change a site's data has left a browser context."""

from __future__ import annotations

from urllib.parse import urlsplit

from playwright.async_api import Page, Request, WebSocket

from browser_agent.core.evidence import READING_METHODS

from .ledger import ANALYTICS


class WriteWatch:
    """It errs towards yes: a write to any host counts, and so does any message on a WebSocket."""

    def __init__(self, page: Page) -> None:
        self.seen = False
        self._watching = False
        page.context.on("request", self._requested)
        page.context.on("page", self._watch_sockets)
        self._watch_sockets(page)

    def begin(self) -> None:
        """What the start page sent by itself is not the task's doing."""
        self._watching = True

    def _requested(self, request: Request) -> None:
        is_ping = request.resource_type == "ping" and ANALYTICS.search(urlsplit(request.url).path)
        if request.method not in READING_METHODS and not is_ping:
            self._note()

    def _watch_sockets(self, page: Page) -> None:
        def opened(socket: WebSocket) -> None:
            socket.on("framesent", lambda _: self._note())

        page.on("websocket", opened)

    def _note(self) -> None:
        self.seen |= self._watching
