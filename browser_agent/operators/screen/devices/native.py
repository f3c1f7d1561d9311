"""A desktop under macOS or Windows."""

from __future__ import annotations

import contextlib
import ctypes
import re
import sys
import time

import mss
import psutil
from PIL import Image
from pynput import keyboard, mouse

from browser_agent.core.actions import Direction
from browser_agent.core.errors import BrowserError
from browser_agent.core.text import fold
from browser_agent.operators.screen.pixels import Pixel

from .computer import Button
from .device import Focus
from .local import Local, chosen

_KEYS = {
    "Control": "ctrl", "Super": "cmd", "Escape": "esc", "ContextMenu": "menu", "ShiftRight": "shift_r",
    "ControlRight": "ctrl_r", "AltRight": "alt_r", "MetaRight": "cmd_r",
}  # fmt: skip
_WHEEL = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}


class Native(Local):
    breakages = (mss.ScreenShotError, OSError)
    is_mac = sys.platform == "darwin"

    def __init__(self, monitor: int) -> None:
        super().__init__()
        if self.is_mac:
            _require_permissions()
        self._monitor = monitor
        self._screens = mss.MSS()  # first: on Windows it makes the process count in real pixels
        self._mouse, self._keyboard = mouse.Controller(), keyboard.Controller()

    def capture(self) -> Image.Image:
        monitors = sorted(self._screens.monitors[1:], key=lambda each: (each["left"], each["top"]) != (0, 0))
        boxes = [(it["left"], it["top"], it["left"] + it["width"], it["top"] + it["height"]) for it in monitors]
        self.area = chosen(boxes, self._monitor)
        shot = self._screens.grab(self.area)
        self.size = shot.width, shot.height
        return Image.frombytes("RGB", self.size, shot.bgra, "raw", "BGRX")

    def pointer(self) -> Pixel:
        x, y = self._mouse.position
        return round(x), round(y)

    def put_pointer(self, at: Pixel) -> None:
        self._mouse.position = at
        deadline = time.monotonic() + 0.1
        while self.pointer() != at and time.monotonic() < deadline:  # macOS moves it later, and clicks where it is
            time.sleep(0.002)

    def button(self, button: Button, down: bool) -> None:
        (self._mouse.press if down else self._mouse.release)(mouse.Button[button])

    def click(self, button: Button, times: int) -> None:
        self._mouse.click(mouse.Button[button], times)  # which tells macOS that two are a double click

    def notch(self, direction: Direction) -> None:
        self._mouse.scroll(*_WHEEL[direction])

    def has_key(self, name: str) -> bool:
        return _key(name) is not None

    def key(self, name: str, down: bool) -> None:
        self._keyboard.touch(_key(name), down)

    def write(self, text: str) -> None:
        for character in text:
            self.guard()
            self._keyboard.type(character)

    def focus(self) -> Focus:
        app, title = _front_window()
        return Focus(tuple(f"{kind}:{fold(name)}" for kind, name in (("app", app), ("window", title)) if name))

    def close(self) -> None:
        self._screens.close()


def _key(name: str) -> object:
    if len(name) == 1:
        return name
    return getattr(
        keyboard.Key, _KEYS.get(name) or re.sub("(?<=.)(?=[A-Z])", "_", name.removeprefix("Arrow")).lower(), None
    )


def _require_permissions() -> None:
    services = ctypes.CDLL("/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices")
    for name, is_granted in (
        ("Screen Recording", services.CGPreflightScreenCaptureAccess),
        ("Accessibility", services.AXIsProcessTrusted),
    ):
        is_granted.restype = ctypes.c_bool
        if not is_granted():
            raise BrowserError(
                f"macOS withholds the {name} permission. In System Settings > Privacy & Security > {name}, "
                "turn it on for the terminal or program that runs this, and start that again."
            )


def _front_window() -> tuple[str, str]:
    """Its program and its title."""
    if sys.platform == "win32":
        user32, process, title = ctypes.windll.user32, ctypes.c_ulong(), ctypes.create_unicode_buffer(512)
        window = user32.GetForegroundWindow()
        user32.GetWindowThreadProcessId(window, ctypes.byref(process))
        user32.GetWindowTextW(window, title, len(title))
        with contextlib.suppress(psutil.Error):
            return psutil.Process(process.value).name().lower().removesuffix(".exe"), title.value
    if sys.platform == "darwin":
        import Quartz  # comes with pynput

        for window in Quartz.CGWindowListCopyWindowInfo(Quartz.kCGWindowListOptionOnScreenOnly, Quartz.kCGNullWindowID):
            if window["kCGWindowLayer"] == 0:
                return window.get("kCGWindowOwnerName", ""), window.get("kCGWindowName", "")
    return "", ""
