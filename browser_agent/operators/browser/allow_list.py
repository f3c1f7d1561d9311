"""Keeps a run's tabs to the allowed hosts, and remembers what it stopped."""

from __future__ import annotations

from playwright.async_api import Page, WebSocketRoute

import highlight_js
from browser_agent.bridge import Proxy
from browser_agent.core.addresses import origin_of
from browser_agent.core.hosts import HostPatterns

from .engines.interface import RequestFilter
from .tabs.tabs import Tabs


class AllowList:
    def __init__(self, hosts: HostPatterns, tabs: Tabs, *, covers_all: bool) -> None:
        self.hosts = hosts
        self.covers_all = covers_all
        self.own_tab_ids = tabs.known_ids
        self._blocked_pages: list[str] = []
        self._blocked_frames: list[str] = []
        self._tabs = tabs
        tabs.script += f"; {highlight_js.HANDLE}('forbidPreloading')"
        self._filter: RequestFilter | None = None
        self._engaged = False
        # The list rests between runs on a caller's page, which is theirs then. It also rests in an attached browser
        # under the blocking API, since nothing would answer its owner's requests between our calls.
        kind = tabs.connection.kind
        self._always = kind == "launched" or (kind == "attached" and not isinstance(tabs.connection.page, Proxy))

    @property
    def own_pages(self) -> list[Page]:
        return [tab.page for tab in self._tabs.open if not tab.gone]

    @property
    def expects_tab(self) -> bool:
        return self._tabs.expects_tab

    def allows(self, url: str) -> bool:
        return self.hosts.allows(url)

    def document_blocked(self, url: str, *, is_page: bool) -> None:
        (self._blocked_pages if is_page else self._blocked_frames).append(url)

    def new_tab_blocked(self) -> None:
        self._tabs.expect_no_tab()

    def forget_blocked(self) -> None:
        self._blocked_pages.clear()
        self._blocked_frames.clear()

    @property
    def page_refusal(self) -> str:
        """A blocked page makes its action fail."""
        origins = _origins(self._blocked_pages)
        return f"{origins} is not allowed in this run, and was not opened" if origins else ""

    @property
    def frame_refusal(self) -> str:
        origins = _origins(self._blocked_frames)
        return f"a frame from {origins} was blocked" if origins else ""

    async def start(self) -> None:
        connection = self._tabs.connection
        launched = connection.kind == "launched"
        self._filter = await connection.engine.filter_requests(self, connection.page, own_context=launched)
        if self._always:
            await self.engage()
        if self.covers_all:
            owner = connection.page.context if launched else connection.page
            await owner.route_web_socket(lambda url: self._engaged and not self.allows(url), self._refuse_socket)

    async def engage(self) -> None:
        assert self._filter
        if not self._engaged:
            await self._filter.enable()
        self._engaged = True

    async def rest(self) -> None:
        if self._filter and self._engaged and not self._always:
            self._engaged = False
            await self._filter.disable()

    async def close(self) -> None:
        if self._filter:
            await self._filter.close()

    def _refuse_socket(self, route: WebSocketRoute) -> None:
        """A routed socket that is not connected to its server goes nowhere."""


def _origins(urls: list[str]) -> str:
    return ", ".join(sorted({origin_of(url) or url.partition(":")[0] for url in urls})[:3])
