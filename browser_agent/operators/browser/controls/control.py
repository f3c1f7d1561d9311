"""A control in the page, and what must be true of it after an action."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from browser_agent.core.targets import Element
from browser_agent.core.text import quote
from browser_agent.operators.browser.page.frames import Surface

PATIENCE_SECONDS = 1.0


@dataclass(frozen=True)
class Reading:
    text: str = ""
    """What was typed or slid into it."""
    entries: list[str] = field(default_factory=list)
    """What it shows as chosen."""
    value: str | None = None
    """Both of those as one text. None for a password or a tick."""
    face: str = ""
    """The words on a menu's button, which may be its name or its choice."""
    selected: str = ""
    code: str = ""
    """The characters of a row of boxes that starts with it."""
    checked: bool | None = None
    focused: bool = False
    remote: bool = False
    """It takes keys in a hidden field, so `text` is only what is in view."""
    decimal_mark: str = "."
    hint: str = ""
    spoken_value: str = ""

    def __str__(self) -> str:
        shown = self.code or self.text or ", ".join(self.entries)
        return quote(shown, 200) if shown else "nothing"


@dataclass(frozen=True)
class Control:
    surface: Surface
    element: Element

    def __str__(self) -> str:
        return str(self.element.target)

    async def ask(self, name: str, *parameters: Any) -> Any:
        return await self.surface.ask(name, self.element.ref, *parameters)

    async def read(self) -> Reading | None:
        """None if it has gone. The first reading lets later ones follow it if the page replaces it with a copy."""
        answer = await self.ask("read")
        return Reading(**answer) if answer else None

    async def commit(self) -> None:
        """Waits for the page's handlers of what was just done."""
        await self.surface.ask("commit")


@dataclass
class Claim:
    """What an action has to bring about. It is checked once the page has settled."""

    control: Control
    fault: Callable[[Reading], str]
    """What is wrong with a reading, or ""."""
    finish: Callable[[], Awaitable[object]] | None = None
    """Whatever is left to do first, such as closing a list."""
    read: Callable[[], Awaitable[Reading | None]] | None = None
    typed: str = ""
    """Set where the field may still change its mind when it loses the focus."""
    excuse: Callable[[], Awaitable[bool]] | None = None
    """Other evidence, for a control that hands its value on."""
    last: Reading | None = None

    async def check(self) -> str | None:
        """What is wrong, "" if nothing is, or None if the control has gone and nothing can be known."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            self.last = await (self.read or self.control.read)()
            fault = self.fault(self.last) if self.last else None
            if fault and self.excuse and await self.excuse():
                return ""
            if not fault or time.monotonic() >= deadline:
                return fault
            await self.control.surface.ask("waitForChange", 100)
