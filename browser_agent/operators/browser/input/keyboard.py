"""Pressing keys and typing text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from browser_agent.core.actions import Type
from browser_agent.core.errors import ActionFailed
from browser_agent.core.field_formats import FORMATS, as_value
from browser_agent.core.playwright_terms import MODIFIERS, PRIMARY
from browser_agent.core.targets import Element
from browser_agent.core.text import quote
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.page.elements import Elements, Focus
from browser_agent.operators.browser.tabs.tab import Tab

KEY_BY_KEY_UP_TO = 100
_MOST_NOTCHES = 1000


class Keyboard:
    def __init__(self, elements: Elements) -> None:
        self.is_mac = False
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

    async def type(self, tab: Tab, action: Type, focus: Focus) -> None:
        text = re.sub(r"\r\n?", "\n", action.text)
        submits = text.endswith("\n")
        text = text.removesuffix("\n")
        field = focus.element
        if field and field.kind in FORMATS and (text or action.replace):
            await self._enter_value(text, focus)
        elif field and field.role == "slider":
            await self._slide(tab, field, text)
        else:
            if field and field.editable and not focus.multiline:
                text = text.replace("\n", " ")  # as a paste does: Enter would submit half the text
            if action.replace and field and field.editable and field.value != "":
                await focus.surface.ask("selectContent")
                if not text:
                    await self.press(tab, ["Backspace"])
            await self._enter_text(tab, text, action, focus)
        if submits:
            await self.press(tab, ["Enter"])

    async def _enter_text(self, tab: Tab, text: str, action: Type, focus: Focus) -> None:
        editable = bool(focus.element and focus.element.editable)
        if editable and (action.paste or len(text) > KEY_BY_KEY_UP_TO) and len(text) > 1 and not focus.one_character:
            if action.origins is not None:
                await self._check_origin(tab, action.origins)
            await self._insert(tab, text[:-1])
            text = text[-1]  # a real key last, for listeners that wait for one
        for character in text:
            if action.origins is not None:
                await self._check_origin(tab, action.origins)
            if character in "\n\t" and editable:
                await self._insert(tab, character)  # Enter would send a chat message, Tab would leave the field
            elif character.isascii():
                await tab.call(tab.page.keyboard.type(character))
            else:
                await tab.call(tab.engine.type_character(character))
            if focus.one_character:
                await focus.surface.ask("settle", 300, 1)  # the page moves the focus to the next box

    async def _insert(self, tab: Tab, text: str) -> None:
        await tab.call(tab.page.keyboard.insert_text(text), 8 + len(text) / 20_000)

    async def _check_origin(self, tab: Tab, origins: Sequence[str]) -> None:
        focus = await self._elements.focus(tab)
        if not (focus.element and focus.element.editable and focus.surface.origin in origins):
            raise ActionFailed("the focus is not in a field that may receive this secret", sent=True)

    async def _enter_value(self, text: str, focus: Focus) -> None:
        """Keys would go into the parts of a date in the locale's order, and a colour takes none."""
        assert focus.element
        kind = focus.element.kind
        if not await focus.surface.ask("setValue", focus.element.ref, as_value(kind, text)):
            raise ActionFailed(f"this field does not take {quote(text)}; type it like {FORMATS[kind]}")

    async def _slide(self, tab: Tab, slider: Element, text: str) -> None:
        """A scripted slider has no value to set, but it moves with the arrow keys."""
        try:
            wanted, now = float(text), float(slider.value or "")
            key = "ArrowRight" if wanted > now else "ArrowLeft"
            for _ in range(_MOST_NOTCHES):
                if now == wanted:
                    return
                await self.press(tab, [key])
                before, now = now, float((await self._elements.state(slider, thorough=False)).get("value") or "")
                if now == before or (now - wanted) * (before - wanted) < 0:
                    break
        except ValueError:
            raise ActionFailed("a slider takes a number, and must state its own", sent=True) from None
        raise ActionFailed(f"the slider cannot be set to {text}; it is at {now:g}", sent=True)

    def _real(self, key: str) -> str:
        return key if key != PRIMARY else "Meta" if self.is_mac else "Control"
