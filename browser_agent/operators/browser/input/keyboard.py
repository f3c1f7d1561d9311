"""Pressing keys and typing text."""

from __future__ import annotations

from collections.abc import Sequence

from browser_agent.core.errors import ActionFailed
from browser_agent.core.playwright_terms import MODIFIERS, PRIMARY
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.page.elements import Elements, Focus
from browser_agent.operators.browser.tabs.tab import Tab

KEY_BY_KEY_UP_TO = 100


class Keyboard:
    def __init__(self, elements: Elements) -> None:
        self.is_mac = False
        self.is_traced = False
        self._elements = elements
        self._held: list[tuple[Tab, str]] = []

    @property
    def held(self) -> list[str]:
        return [key for _, key in self._held]

    async def down(self, tab: Tab, keys: Sequence[str]) -> None:
        for key in keys:
            self._held.append((tab, key))
            await tab.call(tab.page.keyboard.down(self._real(key)))

    async def up(self, keys: Sequence[str]) -> None:
        for tab, key in reversed([held for held in self._held if held[1] in keys]):
            self._held.remove((tab, key))
            # With a dialog open the page does not answer, but Playwright must still learn that the key is up.
            await attempt(tab.page.keyboard.up(self._real(key)), 0.05 if tab.dialog or tab.gone else 2)

    async def press(self, tab: Tab, keys: Sequence[str]) -> None:
        modifiers = [key for key in keys if key in MODIFIERS and key not in self.held]
        others = [key for key in keys if key not in MODIFIERS]
        try:
            await self.down(tab, modifiers)
            for key in others:
                await self.down(tab, [key])
                await self.up([key])
        finally:
            await self.up([*modifiers, *others])

    async def type(self, tab: Tab, text: str, focus: Focus, *, at_once: bool, origins: Sequence[str] | None) -> None:
        """With `origins`, the focus is checked before each key."""
        editable = bool(focus.element and focus.element.editable)
        if self.is_traced and editable and (origins is not None or focus.password) and text and not focus.one_character:
            await self.check_origin(tab, origins)
            await self.insert(tab, text)  # a trace would keep the page as it was after each key
            return
        if editable and (at_once or len(text) > KEY_BY_KEY_UP_TO) and len(text) > 1 and not focus.one_character:
            await self.check_origin(tab, origins)
            await self.insert(tab, text[:-1])
            text = text[-1]  # a real key last, for listeners that wait for one
        for character in text:
            await self.check_origin(tab, origins)
            if character in "\n\t" and editable:
                await self.insert(tab, character)  # Enter would send a chat message, Tab would leave the field
            elif character.isascii():
                await tab.call(tab.page.keyboard.type(character))
            else:
                await tab.call(tab.engine.type_character(character))
            if focus.one_character:
                await focus.surface.ask("settle", 300, 1, True)  # the page moves the focus to the next box

    async def insert(self, tab: Tab, text: str) -> None:
        await tab.call(tab.page.keyboard.insert_text(text), 20 + len(text) / 20_000)

    async def check_origin(self, tab: Tab, origins: Sequence[str] | None) -> None:
        if origins is None:
            return
        focus = await self._elements.focus(tab)
        if not (focus.element and focus.element.editable and focus.surface.origin in origins):
            raise ActionFailed("the focus is not in a field that may receive this secret", sent=True)

    def _real(self, key: str) -> str:
        return key if key != PRIMARY else "Meta" if self.is_mac else "Control"
