"""Stops requests to other hosts before they are sent.

Interception is at the browser's level: page routes miss redirects and pop-ups, and turn off the cache.
"""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from typing import Any

from playwright.async_api import CDPSession, Frame, WebSocketRoute

import highlight_js

from ..bridge import Proxy
from ..core.hosts import HostPatterns
from .tab import Tab, attempt
from .tabs import Tabs


class AllowList:
    def __init__(self, hosts: HostPatterns, tabs: Tabs, *, covers_all: bool) -> None:
        self.hosts = hosts
        self.blocked_pages: list[str] = []
        self.blocked_frames: list[str] = []
        self._tabs = tabs
        tabs.script += f"; {highlight_js.HANDLE}('forbidPreloading')"
        self._covers_all = covers_all
        self._session: CDPSession | None = None
        self._context_id: str | None = None
        self._judging: set[asyncio.Task[object]] = set()
        self._tab_session: CDPSession | None = None
        self._engaged = False
        # Every tab's requests wait for our verdict, and a sync program gives none between its calls. And between runs,
        # a caller's page is the caller's.
        kind = tabs.connection.kind
        self._always = kind == "launched" or (kind == "attached" and not isinstance(tabs.connection.page, Proxy))

    async def start(self) -> None:
        connection = self._tabs.connection
        session = self._session = await connection.browser.new_browser_cdp_session()
        tab = await self._tabs.ready()
        if connection.kind == "launched":
            self._context_id = (await self._target(tab.target_id) or {}).get("browserContextId")
        session.on("Fetch.requestPaused", self._paused)
        if self._covers_all and tab.session and connection.kind != "launched":
            # The browser's interception misses the requests of a document that is already loaded; the tab's does not.
            self._tab_session = tab.session
            tab.session.on("Fetch.requestPaused", self._paused_in_tab)
        if self._always:
            await self.engage()
        if self._covers_all:
            owner = connection.page.context if connection.kind == "launched" else connection.page
            await owner.route_web_socket(lambda url: self._engaged and not self.hosts.allows(url), self._refuse_socket)

    async def engage(self) -> None:
        pattern = {"urlPattern": "*"} | ({} if self._covers_all else {"resourceType": "Document"})
        assert self._session
        if not self._engaged:
            answers = {"resourceType": "Document", "requestStage": "Response"}
            await self._session.send("Fetch.enable", {"patterns": [pattern, answers]})
            if self._tab_session:
                await attempt(self._tab_session.send("Fetch.enable", {"patterns": [pattern]}))
        self._engaged = True

    async def rest(self) -> None:
        if self._engaged and not self._always:
            self._engaged = False
            for session in filter(None, (self._session, self._tab_session)):
                await attempt(session.send("Fetch.disable"))

    async def close(self) -> None:
        if self._session:
            await attempt(self._session.detach())

    def _paused(self, event: dict[str, Any]) -> None:
        answered = "responseStatusCode" in event or "responseErrorReason" in event
        self._keep(self._pass_on(event) if answered else self._judge(event))

    def _paused_in_tab(self, event: dict[str, Any]) -> None:
        assert self._tab_session
        request = {"requestId": event["requestId"]}
        if self.hosts.allows(event["request"]["url"]) or event["resourceType"] == "Document":
            self._keep(attempt(self._tab_session.send("Fetch.continueRequest", request)))
        else:
            self._keep(attempt(self._tab_session.send("Fetch.failRequest", {**request, "errorReason": "Aborted"})))

    def _keep(self, work: Coroutine[Any, Any, object]) -> None:
        task = asyncio.create_task(work)
        self._judging.add(task)
        task.add_done_callback(self._judging.discard)

    def _refuse_socket(self, route: WebSocketRoute) -> None:
        """A routed socket that is not connected to its server goes nowhere."""

    async def _judge(self, event: dict[str, Any]) -> None:
        assert self._session
        url, request, frame_id = event["request"]["url"], {"requestId": event["requestId"]}, event.get("frameId", "")
        target = None if self.hosts.allows(url) else await self._target(frame_id) or {}
        if target is None or not await self._is_ours(frame_id, target):
            await attempt(self._session.send("Fetch.continueRequest", request))
            return
        is_page = event["resourceType"] == "Document" and target.get("type") == "page"
        if event["resourceType"] == "Document":
            (self.blocked_pages if is_page else self.blocked_frames).append(url)
        # "Aborted" leaves the current page in place, where "BlockedByClient" would show an error page.
        await attempt(self._session.send("Fetch.failRequest", {**request, "errorReason": "Aborted"}))
        if is_page and frame_id not in self._tabs.known_targets:
            await attempt(self._session.send("Target.closeTarget", {"targetId": frame_id}))
            for tab in self._tabs.open:
                tab.traffic.tab_resolved()

    async def _pass_on(self, event: dict[str, Any]) -> None:
        """Without the header that has documents preloaded, since nothing can intercept those."""
        assert self._session
        request, headers = {"requestId": event["requestId"]}, event.get("responseHeaders", [])
        kept = [header for header in headers if header["name"].lower() != "speculation-rules"]
        if kept == headers:
            await attempt(self._session.send("Fetch.continueRequest", request))
        else:
            answer = {"responseCode": event["responseStatusCode"], "responseHeaders": kept}
            await attempt(self._session.send("Fetch.continueResponse", request | answer))

    async def _target(self, frame_id: str) -> dict[str, Any] | None:
        assert self._session
        answer = await attempt(self._session.send("Target.getTargetInfo", {"targetId": frame_id})) if frame_id else None
        return answer["targetInfo"] if answer else None

    async def _is_ours(self, frame_id: str, target: dict[str, Any]) -> bool:
        if self._context_id and target:
            return target.get("browserContextId") == self._context_id
        if {frame_id, target.get("openerId")} & self._tabs.known_targets:
            return True
        if target.get("type") == "page":
            # A middle click opens a tab with no opener; a pop-up may open another before it is announced.
            opener = await self._target(target.get("openerId", ""))
            if opener:
                return await self._is_ours(opener["targetId"], opener)
            return not target["url"].startswith("http") and any(tab.traffic.expects_tab for tab in self._tabs.open)
        if target.get("type", "").endswith("worker"):
            return self.hosts.allows(target["url"])
        trees = await asyncio.gather(*(attempt(self._frame_ids(tab)) for tab in self._tabs.open if not tab.gone))
        return any(ids is None or frame_id in ids for ids in trees)  # a tab that does not answer might own it

    async def _frame_ids(self, tab: Tab) -> set[str]:
        async def of_process(frame: Frame) -> set[str]:
            # Only a frame with a process of its own has a session of its own.
            if (session := await attempt(tab.page.context.new_cdp_session(frame))) is None:
                return set()
            try:
                return _ids((await session.send("Page.getFrameTree"))["frameTree"])
            finally:
                await attempt(session.detach())

        return set().union(*await asyncio.gather(*map(of_process, tab.page.frames)))


def _ids(tree: dict[str, Any]) -> set[str]:
    return {tree["frame"]["id"]}.union(*map(_ids, tree.get("childFrames", [])))
