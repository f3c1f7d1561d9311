"""What a tab is loading. Requests that scripts make are tracked in the page, where their cause is known."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable

from playwright.async_api import Frame, Page, Request, Response

from browser_agent.operators.browser.calls import frame_of, was_aborted

# How long each kind of resource is worth waiting for. Fonts, media, beacons and event streams are not.
_PATIENCE = {"document": 5.0, "script": 3.0, "stylesheet": 3.0, "image": 1.0}
_FETCH_PATIENCE = 5.0
_REQUEST_TO_START = 0.5
_FRAME_TO_COMMIT = 0.25
_TAB_TO_OPEN = 10.0


class Traffic:
    def __init__(self, page: Page, notify: Callable[[], None]) -> None:
        self.hooked_late = True
        """The document ran before our script did, so it may hold a `fetch` that the script cannot see."""
        self.status: int | None = None
        self.asks_credentials = False
        self.failure: str | None = None
        self.downloaded = False
        self.new_frames: list[Frame] = []
        self._page = page
        self._notify = notify
        self._navigation: Request | None = None
        self._requested_until = 0.0
        self._tab_until = 0.0
        self._resources: dict[Request, float] = {}
        self._acting = True
        self._not_worth_it: deque[str] = deque(maxlen=100)

    @property
    def loading(self) -> bool:
        """Whether the tab waits for another document. Until that comes, scripts cannot be run in it."""
        return self._navigation is not None

    def leaving_until(self) -> float:
        """The time until which another document or tab is expected."""
        return float("inf") if self._navigation else max(self._requested_until, self._tab_until)

    def busy_until(self) -> float:
        return max(self._resources.values(), default=0.0)

    @property
    def expects_tab(self) -> bool:
        return time.monotonic() < self._tab_until

    def begin_action(self) -> None:
        self._acting = True
        self._resources.clear()
        self.status = self.failure = None
        self.downloaded = False
        self.new_frames = []

    def end_action(self) -> None:
        self._acting = False
        self._not_worth_it.extend(_path(request) for request in self._resources)
        self._resources.clear()
        self._tab_until = 0

    def expect_tab(self) -> None:
        self._tab_until = time.monotonic() + _TAB_TO_OPEN

    def tab_resolved(self) -> None:
        self._tab_until = 0
        self._notify()

    def tab_aborted(self) -> None:
        self._tab_until = min(self._tab_until, time.monotonic() + _REQUEST_TO_START)  # a download may come next
        self._notify()

    def navigation_requested(self) -> None:
        self._requested_until = time.monotonic() + _REQUEST_TO_START

    def request_resolved(self) -> None:
        self._requested_until = 0
        self._notify()

    def committed(self) -> None:
        self._navigation = None
        self._acting = True
        self._resources.clear()
        self.hooked_late = False
        self.request_resolved()

    def started(self, request: Request) -> None:
        kind = request.resource_type
        if kind == "document":
            if not (frame := frame_of(request)):
                return
            if frame == self._page.main_frame:
                self._navigation, self._requested_until = request, 0
                return
            self.new_frames = [*self.new_frames[-7:], frame]
        patience = _FETCH_PATIENCE if kind == "fetch" and self.hooked_late else _PATIENCE.get(kind)
        if not patience or _path(request) in self._not_worth_it:
            return
        if self._acting:
            self._resources[request] = time.monotonic() + patience
        elif kind == "fetch":
            self._not_worth_it.append(_path(request))  # polling

    def answered(self, response: Response) -> None:
        if response.request == self._navigation:
            self.status = response.status
            self.asks_credentials = response.status == 401 and "www-authenticate" in response.headers
        elif response.request.resource_type == "fetch":
            self.finished(response.request)  # its body may be a stream

    def finished(self, request: Request) -> None:
        if request == self._navigation:
            self._navigation = None
            self.navigation_requested()  # a redirect or the commit comes next
        is_uncommitted = request.resource_type == "document" and (frame := frame_of(request)) and not frame.url
        if self._resources.pop(request, None) and is_uncommitted and not request.failure:
            self._resources[request] = time.monotonic() + _FRAME_TO_COMMIT  # in Firefox, that comes later
        self._notify()

    def failed(self, request: Request) -> None:
        if request == self._navigation:
            self._navigation = None
            if not was_aborted(request.failure):  # as for a download, or a 204
                self.failure = request.failure
            if not self.downloaded:
                self.navigation_requested()  # an error page or a download comes next
        self.finished(request)


def _path(request: Request) -> str:
    return request.url.partition("?")[0][:300]
