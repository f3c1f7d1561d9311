"""Opens a back end, or says what is missing."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec

from browser_agent.core.errors import BrowserError, missing_extra

from .device import Device


def open_desktop(monitor: int, display: str | None) -> Device:
    if sys.platform in ("darwin", "win32"):
        _require("The desktop", "desktop", "mss", "pynput")
        from .native import Native

        return Native(monitor)
    if display is None and (os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"):
        raise BrowserError(
            "Wayland lets no program see the screen or press keys. Sign in to an X11 session, "
            "or share the desktop with a VNC server and use vnc://localhost:5900."
        )
    if not (display := display or os.environ.get("DISPLAY")):
        raise BrowserError("There is no desktop here: DISPLAY is not set. For a virtual one, use xvfb-run.")
    _require("The desktop", "desktop", "Xlib")
    from .x11 import X11

    return X11(display, monitor)


def open_vnc(address: str, password: str | None) -> Device:
    _require("VNC", "vnc", "vncdotool")
    from .vnc import VNC

    return VNC(address, password)


def open_android(serial: str | None, server: tuple[str, int] | None) -> Device:
    _require("Android", "android", "adbutils")
    from .android import Android

    return Android(serial, server)


def _require(feature: str, extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise missing_extra(feature, extra)
