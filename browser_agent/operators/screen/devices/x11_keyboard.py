"""Typing any character on an X server, whatever its layout."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from Xlib import X

from browser_agent.core.errors import ActionFailed

from .keysyms import KEYSYMS, keysym_of

_GROUP_BITS = 0x6000


class Keyboard:
    """A character that the layout lacks borrows a key code that has no meaning.

    Each change of the layout costs a window manager up to 0.1 s, in which it passes no click on.
    """

    def __init__(self, display: Any, catch_up: Callable[[], None]) -> None:
        self._display, self._catch_up = display, catch_up
        self._borrowed: dict[int, int] = {}
        self._layout: dict[int, tuple[int, bool]] = {}
        self._spare: list[int] = []
        self._in_transit: set[int] = set()
        """Borrowed codes that must keep their meaning, since a program looks a key up only when it gets to it."""

    def read_layout(self) -> None:
        first, last = self._display.display.info.min_keycode, self._display.display.info.max_keycode
        keys = dict(enumerate(self._display.get_keyboard_mapping(first, last - first + 1), first))
        self._spare = [code for code, symbols in keys.items() if not any(symbols) and code > first]
        self._borrowed = {symbol: code for symbol, code in self._borrowed.items() if keys[code][0] == symbol}
        self._layout = {}
        for shifted in (False, True):
            for code, symbols in keys.items():
                if code not in self._borrowed.values():
                    self._layout.setdefault(symbols[shifted], (code, shifted))

    def key(self, name: str, down: bool) -> None:
        code, shifted = self._layout.get(keysym_of(name)) or (self._borrow(keysym_of(name)), False)
        self._send(code, down, shifted)

    def write(self, text: str, guard: Callable[[], None]) -> None:
        state = self._display.screen().root.query_pointer().mask
        layout = {} if state & _GROUP_BITS else self._layout  # only the first group of a layout is known
        with self._caps_lock_off(bool(state & X.LockMask)):
            for character in text:
                guard()
                symbol = keysym_of(character)
                code, shifted = layout.get(symbol) or (self._borrow(symbol), False)
                self._send(code, True, shifted)
                self._send(code, False, shifted)
        self._await_arrival()

    def give_back(self) -> None:
        if self._borrowed:
            self._await_arrival()
            for code in self._borrowed.values():
                self._display.change_keyboard_mapping(code, [(X.NoSymbol,) * 4])
            self._catch_up()
            self.read_layout()

    def _borrow(self, symbol: int) -> int:
        if symbol not in self._borrowed:
            self._borrowed[symbol] = self._spare.pop() if self._spare else self._reclaim()
            self._display.change_keyboard_mapping(self._borrowed[symbol], [(symbol,) * 4])
        self._in_transit.add(self._borrowed[symbol])
        return self._borrowed[symbol]

    def _reclaim(self) -> int:
        if not self._borrowed:
            raise ActionFailed("the keyboard layout lacks a character, and has no free key for it", sent=True)
        if self._in_transit.issuperset(self._borrowed.values()):
            self._await_arrival()
        return self._borrowed.pop(next(each for each, code in self._borrowed.items() if code not in self._in_transit))

    def _await_arrival(self) -> None:
        if self._in_transit:
            self._catch_up()
            self._in_transit.clear()

    def _send(self, code: int, down: bool, shifted: bool = False) -> None:
        codes = [self._layout[KEYSYMS["Shift"]][0], code] if shifted else [code]
        for each in codes if down else reversed(codes):
            self._display.xtest_fake_input(X.KeyPress if down else X.KeyRelease, each)
        self._display.sync()

    @contextlib.contextmanager
    def _caps_lock_off(self, is_on: bool) -> Iterator[None]:
        def toggle() -> None:
            for down in (True, False) if is_on else ():
                self.key("CapsLock", down)

        toggle()
        try:
            yield
        finally:
            toggle()
