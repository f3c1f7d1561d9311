"""A page with its browser, and how we came by it: launched, attached to, or borrowed from the caller."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from playwright.async_api import Browser, Dialog, Page

from browser_agent.bridge import unwrap
from browser_agent.core.errors import SettingsError
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.engines.chromium import Chromium
from browser_agent.operators.browser.engines.interface import Emulation, Engine
from browser_agent.operators.browser.engines.portable import Portable

CONNECT_SECONDS = 20
COPYING = "clipboard-write"
"""A person's browser lets a Copy button write without asking. The headless shell does not."""


@dataclass
class Connection:
    page: Page
    kind: Literal["launched", "attached", "borrowed"]
    owns_page: bool = False
    emulation: Emulation | None = None
    closers: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    credentials: list[str] = field(default_factory=list, repr=False)

    @property
    def browser(self) -> Browser:
        if (browser := self.page.context.browser) is None:
            raise SettingsError("This page belongs to no browser that Playwright can reach.")
        return browser

    @property
    def name(self) -> str:
        return self.browser.browser_type.name

    @property
    def lacks_gestures(self) -> bool:
        """Whether the page must complete a double click or a drag. See highlight_js/gestures.js."""
        return self.name == "firefox"

    @property
    def announces_blank_tabs(self) -> bool:
        """Whether a pop-up is announced before it has a document."""
        return self.name != "chromium"

    @property
    def alive(self) -> bool:
        return self.browser.is_connected()

    @property
    def is_traced(self) -> bool:
        # Playwright has no public way to ask. A test fails if a release renames this.
        tracing: Any = unwrap(self.page.context.tracing)
        return bool(tracing._impl_obj._is_tracing)

    def listeners_for(self, dialog: Dialog) -> int:
        # Private too, and likewise tested.
        emitters: list[Any] = [unwrap(each) for each in (self.page.context, dialog.page) if each]
        return sum(len(emitter._impl_obj.listeners("dialog")) for emitter in emitters)

    @cached_property
    def engine(self) -> Engine:
        return Chromium(self.browser) if self.name == "chromium" else Portable(self.browser)

    async def responds(self) -> bool:
        return bool(self.alive and await attempt(self.engine.ping(), 4))

    async def close(self) -> None:
        await attempt(self.engine.close(), 1)
        while self.closers:
            await attempt(self.closers.pop()(), 2 if self.kind == "attached" else 15)
