"""Actions as a mouse and a keyboard do them."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed
from browser_agent.core.keys import key_names
from browser_agent.operators.screen.pixels import Pixel

from .device import Device

Button = Literal["left", "middle", "right"]
_CLICKS: dict[str, tuple[Button, int]] = {
    "click": ("left", 1),
    "double_click": ("left", 2),
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "hover": ("left", 0),
}
_PIXELS_PER_NOTCH = 50
_NOTCHES, _MOST_NOTCHES = 5, 500
_UNTYPABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def refuse_control_characters(text: str) -> None:
    if found := _UNTYPABLE.search(text):
        raise ActionFailed(f"no key types the character U+{ord(found[0]):04X}")


def runs_of(text: str) -> list[str]:
    """Each line break and tab apart from the text around it."""
    return list(filter(None, re.split(r"([\n\t])", re.sub(r"\r\n?", "\n", text))))


class Computer(Device):
    is_mac = False

    def __init__(self) -> None:
        self._held: list[str] = []
        self._button_is_held = False

    @abstractmethod
    def button(self, button: Button, down: bool) -> None: ...

    @abstractmethod
    def notch(self, direction: actions.Direction) -> None: ...

    @abstractmethod
    def key(self, name: str, down: bool) -> None:
        """`name` is as `key_names` gives it."""

    @abstractmethod
    def has_key(self, name: str) -> bool: ...

    @abstractmethod
    def write(self, text: str) -> None:
        """Text with no line break or tab."""

    def check(self, action: actions.Operation) -> None:
        if isinstance(action, actions.Type):
            refuse_control_characters(action.text)
            if self._held:
                raise ActionFailed(f"{'+'.join(self._held)} is held down, which would change the text")
        for name in self._names(action.keys) if isinstance(action, actions.KeyAction) else ():
            if not self.has_key(name):
                raise ActionFailed(f"this keyboard has no key {name}")

    def perform(self, action: actions.Operation, at: Pixel | None, to: Pixel | None) -> None:
        if at:
            self.move(at)
        match action:
            case actions.Scroll(direction=direction, pixels=pixels):
                for _ in range(min(_MOST_NOTCHES, -(-pixels // _PIXELS_PER_NOTCH)) if pixels else _NOTCHES):
                    self.notch(direction)
            case actions.Type():
                self._type(action)
            case actions.Hotkey(keys=keys):
                self.press(keys)
            case actions.KeyDown(keys=keys):
                self._down(self._names(keys))
            case actions.KeyUp(keys=keys):
                self._up(self._names(keys))
            case _:
                self.click(*_CLICKS[action.kind])

    def click(self, button: Button, times: int) -> None:
        for down in (True, False) * times:
            self.button(button, down)

    def hold(self, held: bool) -> None:
        self._button_is_held = held
        self.button("left", held)

    def press(self, keys: Sequence[str]) -> None:
        fresh = [name for name in self._names(keys) if name not in self._held]
        try:
            self._down(fresh)
        finally:
            self._up(fresh)

    def release(self) -> None:
        self._up(self._held)
        if self._button_is_held:
            self.hold(False)

    def clear(self) -> None:
        # The rest is for where Ctrl+A goes to the start of the line, as in Tk, or is typed, as in Motif.
        for keys in (["primary", "a"], ["delete"], ["home"], ["shift", "end"], ["delete"]):
            self.press(keys)

    def _type(self, action: actions.Type) -> None:
        for run in runs_of(action.text):
            self.guard()
            if key := {"\n": "enter", "\t": "tab"}.get(run):
                self.press([key])
            else:
                self.write(run)

    def _names(self, keys: Sequence[str]) -> list[str]:
        """Models write Ctrl for a shortcut on any system, and some write Cmd."""
        primary = "Super" if self.is_mac else "Control"
        names = key_names(keys)
        meant = {"Primary": primary, "Control": primary, "Command": primary if len(names) > 1 else "Super"}
        if {"Control", "Command"} <= set(names):
            meant = {"Primary": primary, "Command": "Super"}
        return list(dict.fromkeys(meant.get(name, name) for name in names))

    def _down(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self._held:
                self.key(name, True)
                self._held.append(name)

    def _up(self, names: Sequence[str]) -> None:
        for name in reversed(list(names)):
            if name in self._held:
                self._held.remove(name)
                self.key(name, False)
