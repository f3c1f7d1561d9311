"""A desktop under X11. Keys go through XTEST, since GTK ignores those that are sent to a window."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Sequence

from PIL import Image, ImageGrab
from Xlib import X, protocol
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError

from browser_agent.core.actions import Direction, Operation
from browser_agent.core.errors import BrowserError
from browser_agent.operators.screen.pixels import Box, Pixel

from .computer import Button
from .device import Focus, Window
from .keysyms import BUTTONS, WHEEL
from .local import Local, chosen
from .x11_keyboard import Keyboard
from .x11_windows import Windows


class X11(Local):
    breakages = (ConnectionClosedError, OSError)

    def __init__(self, name: str, monitor: int) -> None:
        super().__init__()
        # The library keeps one table of events for all servers, and fails at a second one that numbers them otherwise.
        protocol.display.Display.event_classes = protocol.event.event_class.copy()
        try:
            with contextlib.redirect_stdout(sys.stderr):  # it prints warnings
                self._display = Display(name)
        except DisplayError as error:
            raise BrowserError(f"{error}. Check DISPLAY and XAUTHORITY.") from None
        if not self._display.has_extension("XTEST"):
            raise BrowserError(f"The X server {name} takes no input from programs. Turn its XTEST extension on.")
        self._name, self._monitor, self._root = name, monitor, self._display.screen().root
        self._windows = Windows(self._display)
        self._keyboard = Keyboard(self._display, self.catch_up)

    def capture(self) -> Image.Image:
        self.area = chosen(self._monitors(), self._monitor)
        picture = ImageGrab.grab(self.area, xdisplay=self._name)
        self.size = picture.size
        return picture

    def _monitors(self) -> list[Box]:
        found = self._root.xrandr_get_monitors().monitors if hasattr(self._root, "xrandr_get_monitors") else []
        ordered = sorted(found, key=lambda each: (not each.primary, each.x, each.y))
        boxes = [(each.x, each.y, each.x + each.width_in_pixels, each.y + each.height_in_pixels) for each in ordered]
        whole = self._root.get_geometry()
        return boxes or [(0, 0, whole.width, whole.height)]

    def perform(self, action: Operation, at: Pixel | None, to: Pixel | None) -> None:
        if not at:
            self._keyboard.read_layout()
        super().perform(action, at, to)
        if at:  # or the next keys could overtake the click
            self._windows.await_manager()

    def clear(self) -> None:
        self._keyboard.read_layout()
        super().clear()

    def pointer(self) -> Pixel:
        found = self._root.query_pointer()
        return found.root_x, found.root_y

    def put_pointer(self, at: Pixel) -> None:
        self._display.xtest_fake_input(X.MotionNotify, x=at[0], y=at[1])
        self._display.sync()

    def button(self, button: Button, down: bool) -> None:
        # For a left-handed mouse, the physical button that means "left" is another one.
        self._button(list(self._display.get_pointer_mapping()).index(BUTTONS[button]) + 1, down)

    def notch(self, direction: Direction) -> None:
        for down in (True, False):
            self._button(WHEEL[direction], down)

    def _button(self, number: int, down: bool) -> None:
        self._display.xtest_fake_input(X.ButtonPress if down else X.ButtonRelease, number)
        self._display.sync()

    def has_key(self, name: str) -> bool:
        return True

    def key(self, name: str, down: bool) -> None:
        self._keyboard.key(name, down)

    def write(self, text: str) -> None:
        self._keyboard.write(text, self.guard)

    def focus(self) -> Focus:
        return self._windows.focus()

    def windows(self) -> Sequence[Window]:
        return self._windows.stack(self.area[:2])

    def catch_up(self) -> None:
        self._windows.await_manager()
        self._windows.ping()

    def release(self) -> None:
        super().release()
        self._keyboard.give_back()

    def close(self) -> None:
        self._display.close()
