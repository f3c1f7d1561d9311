"""Chromium, through the Chrome DevTools Protocol."""

from __future__ import annotations

import asyncio
import base64
from typing import Any

from playwright.async_api import Browser, CDPSession, Page

from .chromium_requests import ChromiumRequestFilter
from .interface import Emulation, RequestPolicy, TabEvents, Viewport


class Chromium:
    def __init__(self, browser: Browser) -> None:
        self.is_mac = False
        self._browser = browser
        self._cdp: CDPSession | None = None

    async def start(self) -> None:
        self._cdp = await self._browser.new_browser_cdp_session()
        self.is_mac = "Macintosh" in (await self._cdp.send("Browser.getVersion"))["userAgent"]

    async def ping(self) -> bool:
        return self._cdp is not None and bool(await self._cdp.send("Browser.getVersion"))

    async def open_tab(self, page: Page) -> ChromiumTab:
        cdp = await page.context.new_cdp_session(page)
        return ChromiumTab(cdp, (await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"])

    async def filter_requests(self, policy: RequestPolicy, first: Page, *, own_context: bool) -> ChromiumRequestFilter:
        requests = ChromiumRequestFilter(await self._browser.new_browser_cdp_session(), policy)
        await requests.start(await first.context.new_cdp_session(first), own_context=own_context)
        return requests

    async def close(self) -> None:
        if self._cdp:
            await self._cdp.detach()


class ChromiumTab:
    def __init__(self, cdp: CDPSession, target_id: str) -> None:
        self.id = target_id
        self._cdp = cdp

    async def listen(self, events: TabEvents) -> None:
        def navigated(event: dict[str, Any]) -> None:
            if "parentId" not in event["frame"]:
                events.document_loaded()

        def requested(event: dict[str, Any]) -> None:
            if event["reason"].startswith("formSubmission"):
                events.form_sent()
            if event["disposition"] in ("newTab", "newWindow"):
                events.tab_requested()
            elif event["frameId"] == self.id and event["url"].startswith("http"):
                events.navigation_requested()

        downloads: dict[str, asyncio.Future[bool]] = {}

        def began(event: dict[str, Any]) -> None:
            downloads[event["guid"]] = asyncio.get_running_loop().create_future()
            events.download_began(event["suggestedFilename"], downloads[event["guid"]])

        def progressed(event: dict[str, Any]) -> None:
            if event["state"] != "inProgress" and (end := downloads.pop(event["guid"], None)) and not end.done():
                end.set_result(event["state"] == "completed")

        self._cdp.on("Page.frameNavigated", navigated)
        self._cdp.on("Page.frameRequestedNavigation", requested)
        self._cdp.on("Page.navigatedWithinDocument", lambda _: events.navigated_in_place())
        self._cdp.on("Page.windowOpen", lambda _: events.tab_requested())
        self._cdp.on("Page.javascriptDialogClosed", lambda _: events.dialog_closed())
        self._cdp.on("Page.downloadWillBegin", began)
        self._cdp.on("Page.downloadProgress", progressed)
        await self._cdp.send("Page.enable")

    async def screenshot(self, quality: int) -> bytes:
        # page.screenshot is slower, edits the DOM, waits for fonts and resets pinch zoom. A clip would reset the scale.
        shot = await self._cdp.send("Page.captureScreenshot", {"format": "jpeg", "quality": quality})
        return base64.b64decode(shot["data"])

    async def viewport(self) -> Viewport:
        metrics = await self._cdp.send("Page.getLayoutMetrics")
        visual = metrics["cssVisualViewport"]
        return Viewport(
            layout_width=metrics["cssLayoutViewport"]["clientWidth"],
            width=visual["clientWidth"],
            height=visual["clientHeight"],
            left=visual["offsetX"],
            top=visual["offsetY"],
            scrolled=visual["pageY"],
            page_height=metrics["cssContentSize"]["height"],
        )

    async def history(self) -> tuple[list[str], int]:
        history = await self._cdp.send("Page.getNavigationHistory")
        return [entry["url"] for entry in history["entries"]], history["currentIndex"]

    async def type_character(self, character: str) -> None:
        await self._cdp.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": character, "text": character})
        await self._cdp.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": character})

    async def emulate(self, emulation: Emulation) -> None:
        width, height = emulation.size or (0, 0)
        metrics = {"width": width, "height": height, "deviceScaleFactor": emulation.scale or 0, "mobile": False}
        await self._cdp.send("Emulation.setDeviceMetricsOverride", metrics)

    async def stop_loading(self) -> None:
        await self._cdp.send("Page.stopLoading")

    async def stop_script(self) -> bool:
        await self._cdp.send("Runtime.terminateExecution")
        return True

    async def close(self) -> None:
        await self._cdp.detach()
