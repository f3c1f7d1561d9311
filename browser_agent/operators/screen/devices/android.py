"""An Android device, through an ADB server."""

from __future__ import annotations

import base64
import io
import math
import re
import shlex
import subprocess
import time

import adbutils
from PIL import Image, UnidentifiedImageError

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed, BrowserError, ScreenshotError
from browser_agent.core.keys import key_names, phone_key
from browser_agent.core.text import quote
from browser_agent.operators.screen.pixels import Pixel

from .android_views import read_views
from .computer import refuse_control_characters, runs_of
from .device import Device, Focus, Views

_COMMAND_SECONDS = 20
_CHARACTERS_AT_ONCE = 200
_UNICODE_KEYBOARD = "com.android.adbkeyboard/.AdbIME"
_DUMP = "/data/local/tmp/browser-agent-views.xml"
_KEYS = {
    "back": "BACK", "home": "HOME", "menu": "MENU", "power": "POWER", "lock": "SLEEP", "mute": "VOLUME_MUTE",
    "volumeup": "VOLUME_UP", "volumedown": "VOLUME_DOWN", "Enter": "ENTER", "Backspace": "DEL",
    "Delete": "FORWARD_DEL", "Tab": "TAB", "Space": "SPACE", "Escape": "ESCAPE", "End": "MOVE_END",
    "PageUp": "PAGE_UP", "PageDown": "PAGE_DOWN", "ArrowUp": "DPAD_UP", "ArrowDown": "DPAD_DOWN",
    "ArrowLeft": "DPAD_LEFT", "ArrowRight": "DPAD_RIGHT", "Control": "CTRL_LEFT", "Primary": "CTRL_LEFT",
    "Command": "CTRL_LEFT", "Shift": "SHIFT_LEFT", "Alt": "ALT_LEFT",
}  # fmt: skip
_ADVICE = {
    "unauthorized": "has not authorised this computer. Unlock it, and accept the prompt about USB debugging",
    "offline": "is offline. Plug it in again, or run: adb reconnect",
}
_SWIPE_MS, _SCROLL_MS, _DRAG_MS = 300, 600, 1000
_MOST_SWIPES = 15


class Android(Device):
    breakages = (adbutils.AdbError, OSError, EOFError, subprocess.SubprocessError)
    has_a_pointer = False
    reaction_seconds = 0.3

    def __init__(self, serial: str | None, server: tuple[str, int] | None) -> None:
        client = adbutils.AdbClient(*server or (), socket_timeout=_COMMAND_SECONDS)
        try:
            states = {each.serial: each.state for each in client.list()}
        except self.breakages as error:
            raise BrowserError(
                f"No ADB server answers at {client.host}:{client.port} ({error}). "
                "Install Android's platform tools, and run: adb start-server"
            ) from None
        self._device = client.device(_chosen(serial, states))
        self._size = self._finger = (0, 0)
        self._touch: tuple[Pixel, float] | None = None

    def capture(self) -> Image.Image:
        data = self._device.shell("screencap -p 2>/dev/null", timeout=_COMMAND_SECONDS, encoding=None)
        try:
            picture = Image.open(io.BytesIO(data), formats=["PNG"]).convert("RGB")
        except (UnidentifiedImageError, OSError):
            raise ScreenshotError("The device gave no screenshot. An app may forbid them.") from None
        self._size = picture.size
        return picture

    def check(self, action: actions.Operation) -> None:
        if isinstance(action, actions.Hotkey):
            _key_codes(action)
        if isinstance(action, actions.Type):
            refuse_control_characters(action.text)
            keyboard = ("settings", "get", "secure", "default_input_method")
            if not action.text.isascii() and self._run(*keyboard).strip() != _UNICODE_KEYBOARD:
                raise ActionFailed(
                    "Android types only ASCII by itself. For other text, install ADBKeyBoard, and run: "
                    f"adb shell ime set {_UNICODE_KEYBOARD}"
                )

    def perform(self, action: actions.Operation, at: Pixel | None, to: Pixel | None) -> None:
        match action:
            case actions.Click() if at:
                self._run("input", "tap", *at)
            case actions.DoubleClick() if at:  # side by side, since each start of `input` takes too long
                self._shell("input tap {0:d} {1:d} & sleep 0.1; input tap {0:d} {1:d}; wait".format(*at))
            case actions.LongPress(seconds=seconds) if at:
                self._run("input", "swipe", *at, *at, round(seconds * 1000))
            case actions.Swipe() if at and to:
                self._run("input", "swipe", *at, *to, _SWIPE_MS)
            case actions.Drag() if at and to:
                self._run("input", "draganddrop", *at, *to, _DRAG_MS)
            case actions.Scroll() if at:
                self._scroll(action, at)
            case actions.Type():
                self._type(action)
            case actions.Hotkey():
                codes = _key_codes(action)
                self._run("input", "keyevent" if len(codes) == 1 else "keycombination", *codes)
            case actions.Back() | actions.Home():
                self._run("input", "keyevent", f"KEYCODE_{action.kind.upper()}")
            case actions.OpenApp(text=name):
                self._run("monkey", "-p", self._package(name), "-c", "android.intent.category.LAUNCHER", 1)

    def move(self, to: Pixel) -> None:
        self._finger = to

    def hold(self, held: bool) -> None:
        """A touch is sent as one gesture when it ends."""
        touch, self._touch = self._touch, (self._finger, time.monotonic()) if held else None
        if touch and not held:
            self._run(
                "input", "swipe", *touch[0], *self._finger, min(5000, round((time.monotonic() - touch[1]) * 1000))
            )

    def focus(self) -> Focus:
        found = re.search(r"mCurrentFocus=Window\{\S+ \S+ ([\w.]+)/", self._run("dumpsys", "window"))
        return Focus((f"app:{found[1].lower()}",)) if found else Focus()

    def views(self) -> Views | None:
        dump = self._device.shell(
            f"uiautomator dump {_DUMP} >/dev/null 2>&1; cat {_DUMP}; rm -f {_DUMP}", timeout=_COMMAND_SECONDS
        )
        return read_views(dump, self._size)

    def _scroll(self, action: actions.Scroll, at: Pixel) -> None:
        """The finger keeps off the edges, where a swipe belongs to the system."""
        axis = int(action.direction in ("up", "down"))
        side, sign = self._size[axis], -1 if action.direction in ("down", "right") else 1
        swipes = min(_MOST_SWIPES, math.ceil(action.pixels / (0.4 * side))) if action.pixels else 1
        span = round(min(0.4 * side, action.pixels / swipes if action.pixels else side))
        low, high = round(0.1 * side), round(0.9 * side)
        start, end = list(at), list(at)
        start[axis] = min(max(at[axis], low + span * (sign < 0)), high - span * (sign > 0))
        end[axis] = start[axis] + sign * span
        for _ in range(swipes):
            self.guard()
            self._run("input", "swipe", *start, *end, _SCROLL_MS)

    def _type(self, action: actions.Type) -> None:
        for run in runs_of(action.text):
            if key := {"\n": "KEYCODE_ENTER", "\t": "KEYCODE_TAB"}.get(run):
                self.guard()
                self._run("input", "keyevent", key)
                continue
            for start in range(0, len(run), _CHARACTERS_AT_ONCE):
                self.guard()
                self._write(run[start : start + _CHARACTERS_AT_ONCE])

    def _write(self, text: str) -> None:
        if text.isascii():
            for piece in re.split("(?<=%)(?=s)", text):  # `input` reads %s as a space
                self._run("input", "text", piece.replace(" ", "%s"))
        else:
            self._run("am", "broadcast", "-a", "ADB_INPUT_B64", "--es", "msg", base64.b64encode(text.encode()).decode())

    def clear(self) -> None:
        views = self.views()
        field = next((each for each in (views.elements if views else ()) if each.focused and each.editable), None)
        if field is None:
            raise ActionFailed("no text field has the focus, so there is none to clear", sent=True)
        for start in range(0, len(field.value or ""), 50):
            count = min(50, len(field.value or "") - start)
            self._run("input", "keyevent", *["KEYCODE_DEL", "KEYCODE_FORWARD_DEL"] * count)

    def _package(self, name: str) -> str:
        """ADB does not tell the labels of apps, so a name must be the last word of one package."""
        packages = re.findall(r"(?m)^package:([\w.]+)", self._run("pm", "list", "packages"))
        word = "".join(name.split()).lower()
        found = [each for each in packages if each == name] or [
            each for each in packages if each.rpartition(".")[2].lower() == word
        ]
        if len(found) == 1:
            return str(found[0])
        like = ", ".join((found or [each for each in packages if word in each.lower()])[:8])
        hint = f"Name its package: {like}" if like else "Name its package, or tap its icon"
        raise ActionFailed(f"{'several apps are' if found else 'no app is'} called {quote(name)}. {hint}")

    def _run(self, *words: object) -> str:
        return self._shell(shlex.join(map(str, words)))

    def _shell(self, command: str) -> str:
        done = self._device.shell2(command, timeout=_COMMAND_SECONDS)
        if done.returncode or re.match(r"\s*(Error:|Exception occurred)", done.output):
            raise ActionFailed(f"the device answered {quote(done.output.strip(), 200)}", sent=True)
        return str(done.output)


def _key_codes(action: actions.Hotkey) -> list[str]:
    names = [key] if (key := phone_key(action.keys)) else key_names(action.keys)
    if unknown := [name for name in names if name not in _KEYS and not (len(name) == 1 and name.isalnum())]:
        raise ActionFailed(f"a phone has no key {unknown[0]}")
    return [f"KEYCODE_{_KEYS.get(name, name.upper())}" for name in names]


def _chosen(serial: str | None, states: dict[str, str]) -> str:
    known = ", ".join(states)
    if not states:
        raise BrowserError("No Android device is connected. Plug one in with USB debugging on, or start an emulator.")
    if serial is None and len(states) > 1:
        raise BrowserError(f"Several Android devices are connected: {known}. Choose one, as android:SERIAL.")
    serial = serial or next(iter(states))
    if serial not in states:
        raise BrowserError(f"The Android device {serial} is not connected. These are: {known}.")
    if (state := states[serial]) != "device":
        raise BrowserError(f"The Android device {serial} {_ADVICE.get(state, f'is not ready: {state}')}.")
    return serial
