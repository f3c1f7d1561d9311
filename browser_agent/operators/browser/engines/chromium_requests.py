"""Stops requests in Chromium before they are sent.

Interception is at the browser's level: page routes miss redirects and pop-ups, and turn off the cache.
"""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from typing import Any

from playwright.async_api import CDPSession, Frame, Page

from browser_agent.operators.browser.calls import attempt

from .interface import RequestPolicy


class ChromiumRequestFilter:
    def __init__(self, cdp: CDPSession, policy: RequestPolicy) -> None:
        self._cdp = cdp
        self._policy = policy
        self._tab_cdp: CDPSession | None = None
        self._context_id: str | None = None
        self._judging: set[asyncio.Task[object]] = set()

    async def start(self, first_tab: CDPSession, *, own_context: bool) -> None:
        if own_context:
            self._context_id = (await first_tab.send("Target.getTargetInfo"))["targetInfo"].get("browserContextId")
        self._cdp.on("Fetch.requestPaused", self._paused)
        if self._policy.covers_all and not own_context:
            # The browser's interception misses the requests of a document that is already loaded; the tab's does not.
            self._tab_cdp = first_tab
            first_tab.on("Fetch.requestPaused", self._paused_in_tab)
        else:
            await first_tab.detach()

    async def enable(self) -> None:
        requests = {"urlPattern": "*"} | ({} if self._policy.covers_all else {"resourceType": "Document"})
        answers = {"resourceType": "Document", "requestStage": "Response"}
        # A prefetched document is announced as a fetch.
        prefetches = [] if self._policy.covers_all else [{"urlPattern": "*", "resourceType": "Fetch"}]
        await self._cdp.send("Fetch.enable", {"patterns": [requests, *prefetches, answers]})
        if self._tab_cdp:
            await attempt(self._tab_cdp.send("Fetch.enable", {"patterns": [requests]}))

    async def disable(self) -> None:
        for cdp in filter(None, (self._cdp, self._tab_cdp)):
            await attempt(cdp.send("Fetch.disable"))

    async def close(self) -> None:
        for cdp in filter(None, (self._cdp, self._tab_cdp)):
            await attempt(cdp.detach())

    def _paused(self, event: dict[str, Any]) -> None:
        answered = "responseStatusCode" in event or "responseErrorReason" in event
        self._keep(self._pass_on(event) if answered else self._judge(event))

    def _paused_in_tab(self, event: dict[str, Any]) -> None:
        assert self._tab_cdp
        request = {"requestId": event["requestId"]}
        if self._policy.allows(event["request"]["url"]) or event["resourceType"] == "Document":
            self._keep(attempt(self._tab_cdp.send("Fetch.continueRequest", request)))
        else:
            self._keep(attempt(self._tab_cdp.send("Fetch.failRequest", {**request, "errorReason": "Aborted"})))

    def _keep(self, work: Coroutine[Any, Any, object]) -> None:
        task = asyncio.create_task(work)
        self._judging.add(task)
        task.add_done_callback(self._judging.discard)

    async def _judge(self, event: dict[str, Any]) -> None:
        url, request, frame_id = event["request"]["url"], {"requestId": event["requestId"]}, event.get("frameId", "")
        is_prefetch = any(name.lower() == "sec-purpose" for name in event["request"]["headers"])
        is_covered = self._policy.covers_all or is_prefetch or event["resourceType"] == "Document"
        target = None if self._policy.allows(url) or not is_covered else await self._target(frame_id) or {}
        if target is None or not await self._is_ours(frame_id, target):
            await attempt(self._cdp.send("Fetch.continueRequest", request))
            return
        is_page = event["resourceType"] == "Document" and target.get("type") == "page"
        if event["resourceType"] == "Document":
            self._policy.document_blocked(url, is_page=is_page)
        # "Aborted" leaves the current page in place, where "BlockedByClient" would show an error page.
        await attempt(self._cdp.send("Fetch.failRequest", {**request, "errorReason": "Aborted"}))
        if is_page and frame_id not in self._policy.own_tab_ids:
            await attempt(self._cdp.send("Target.closeTarget", {"targetId": frame_id}))
            self._policy.new_tab_blocked()

    async def _pass_on(self, event: dict[str, Any]) -> None:
        """Without the header that has documents preloaded, since nothing can intercept those."""
        request, headers = {"requestId": event["requestId"]}, event.get("responseHeaders", [])
        kept = [header for header in headers if header["name"].lower() != "speculation-rules"]
        if kept == headers:
            await attempt(self._cdp.send("Fetch.continueRequest", request))
        else:
            answer = {"responseCode": event["responseStatusCode"], "responseHeaders": kept}
            await attempt(self._cdp.send("Fetch.continueResponse", request | answer))

    async def _target(self, frame_id: str) -> dict[str, Any] | None:
        answer = await attempt(self._cdp.send("Target.getTargetInfo", {"targetId": frame_id})) if frame_id else None
        return answer["targetInfo"] if answer else None

    async def _is_ours(self, frame_id: str, target: dict[str, Any]) -> bool:
        if self._context_id and target:
            return target.get("browserContextId") == self._context_id
        if any(each in self._policy.own_tab_ids for each in (frame_id, target.get("openerId"))):
            return True
        if target.get("type") == "page":
            # A middle click opens a tab with no opener; a pop-up may open another before it is announced.
            opener = await self._target(target.get("openerId", ""))
            if opener:
                return await self._is_ours(opener["targetId"], opener)
            return not target["url"].startswith("http") and self._policy.expects_tab
        if target.get("type", "").endswith("worker"):
            return self._policy.allows(target["url"])
        trees = await asyncio.gather(*(attempt(self._frame_ids(page)) for page in self._policy.own_pages))
        return any(ids is None or frame_id in ids for ids in trees)  # a tab that does not answer might own it

    async def _frame_ids(self, page: Page) -> set[str]:
        async def of_process(frame: Frame) -> set[str]:
            # Only a frame with a process of its own has a session of its own.
            if (cdp := await attempt(page.context.new_cdp_session(frame))) is None:
                return set()
            try:
                return _ids((await cdp.send("Page.getFrameTree"))["frameTree"])
            finally:
                await attempt(cdp.detach())

        return set().union(*await asyncio.gather(*map(of_process, page.frames)))


def _ids(tree: dict[str, Any]) -> set[str]:
    return {tree["frame"]["id"]}.union(*map(_ids, tree.get("childFrames", [])))
