"""What the operator needs from a browser beyond Playwright's public API."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from playwright.async_api import Page


@dataclass(frozen=True)
class Viewport:
    """In CSS pixels. Under pinch zoom, the visible part is smaller than the layout and lies inside it."""

    layout_width: float
    width: float
    height: float
    left: float
    top: float
    scrolled: float
    page_height: float


@dataclass(frozen=True)
class Emulation:
    """A size and a scale for an attached browser. None keeps its own."""

    size: tuple[int, int] | None
    scale: float | None


class TabEvents(Protocol):
    """What an engine tells a tab, sooner than Playwright would."""

    def document_loaded(self) -> None: ...

    def navigation_requested(self) -> None: ...

    def navigated_in_place(self) -> None: ...

    def tab_requested(self) -> None: ...

    def dialog_closed(self) -> None: ...

    def dialog_answered(self, message: str) -> None:
        """The page's own word for it, which may come late."""

    def form_sent(self) -> None: ...

    def body_sent(self, url: str, body: str | Sequence[object]) -> None:
        """From a browser whose requests come without theirs. That of a form is its values."""

    def download_began(self, name: str, completed: asyncio.Future[bool]) -> None: ...


class TabEngine(Protocol):
    """No call has a deadline of its own."""

    @property
    def id(self) -> str: ...

    async def listen(self, events: TabEvents) -> None: ...

    async def screenshot(self, quality: int) -> bytes:
        """The visible part, as a JPEG file."""

    async def viewport(self) -> Viewport: ...

    async def history(self) -> tuple[list[str], int] | None:
        """The addresses, and the index of the current one, if the browser tells."""

    async def type_character(self, character: str) -> None:
        """With key events where it can, which Playwright sends for ASCII only."""

    async def emulate(self, emulation: Emulation) -> None: ...

    async def stop_loading(self) -> None: ...

    async def stop_script(self) -> bool:
        """False if that cannot be done."""

    async def close(self) -> None: ...


class RequestPolicy(Protocol):
    """Which requests may go out, and which tabs that applies to."""

    @property
    def covers_all(self) -> bool:
        """Whether it applies to more than documents."""

    @property
    def own_pages(self) -> Sequence[Page]: ...

    @property
    def own_tab_ids(self) -> Collection[str]:
        """Of every tab that the run has had."""

    @property
    def expects_tab(self) -> bool: ...

    def allows(self, url: str) -> bool: ...

    def document_blocked(self, url: str, *, is_page: bool) -> None: ...

    def new_tab_blocked(self) -> None: ...


class RequestFilter(Protocol):
    """Stops what a policy forbids before it is sent, redirects and pop-ups included."""

    async def enable(self) -> None: ...

    async def disable(self) -> None: ...

    async def close(self) -> None: ...


class Engine(Protocol):
    """One for each operator."""

    @property
    def is_mac(self) -> bool: ...

    async def start(self) -> None: ...

    async def ping(self) -> bool:
        """Returns True once the browser has answered."""

    async def open_tab(self, page: Page) -> TabEngine: ...

    async def filter_requests(self, policy: RequestPolicy, first: Page, *, own_context: bool) -> RequestFilter:
        """With `own_context`, every tab of the first page's context is the run's."""

    async def close(self) -> None: ...
