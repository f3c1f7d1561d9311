"""What an X server's window manager says of its windows."""

from __future__ import annotations

import contextlib
import itertools
import select
import time
from typing import Any

import psutil
from Xlib import X
from Xlib.error import XError
from Xlib.protocol.event import ClientMessage

from browser_agent.core.text import fold
from browser_agent.operators.screen.pixels import Pixel

from .device import Focus, Window

_PING_SECONDS = 3
_SECONDS_WITHOUT_PING = 0.2
_MANAGER_SECONDS = 10


class Windows:
    def __init__(self, display: Any) -> None:
        self._display, self._root = display, display.screen().root
        self._pings = itertools.count(1)
        self._ancestors = {process.pid for process in psutil.Process().parents()}

    def focus(self) -> Focus:
        with contextlib.suppress(XError):  # a window may close at any moment
            if window := self._focused():
                utf8 = self._property(window, "_NET_WM_NAME")
                title = utf8.decode(errors="replace") if utf8 else str(window.get_wm_name() or "")
                names = [f"app:{name}" for name in window.get_wm_class()] + [f"window:{title}"] * bool(title)
                places = (f"{kind}:{fold(name)}" for kind, _, name in (each.partition(":") for each in names))
                return Focus(tuple(dict.fromkeys(places)))
        return Focus()

    def stack(self, origin: Pixel) -> list[Window]:
        windows = []
        with contextlib.suppress(XError):
            clients = [self._window(each) for each in self._property(self._root, "_NET_CLIENT_LIST") or ()]
            ours = {self._frame_of(each) for each in clients if self._is_ours(each)}
            focused = self._focused()
            active = focused and self._frame_of(focused)
            for frame in reversed(self._root.query_tree().children):
                attributes = frame.get_attributes()
                if attributes.map_state == X.IsViewable and attributes.win_class == X.InputOutput:
                    place = frame.get_geometry()
                    left, top = place.x - origin[0], place.y - origin[1]
                    is_behind = bool(active) and frame.id != active and not attributes.override_redirect
                    windows.append(
                        Window((left, top, left + place.width, top + place.height), is_behind, frame.id in ours)
                    )
        return windows

    def await_manager(self) -> None:
        """It holds each click back until it has handled all that came before, such as changes of the keyboard layout.

        It has no ping, but must answer a question about a new window's frame.
        """
        question = self._display.get_atom("_NET_REQUEST_FRAME_EXTENTS")
        is_running = self._root.get_attributes().all_event_masks & X.SubstructureRedirectMask
        if not (is_running and question in (self._property(self._root, "_NET_SUPPORTED") or ())):
            return
        window = self._root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        deadline = time.monotonic() + _MANAGER_SECONDS
        self._root.send_event(
            ClientMessage(window=window, client_type=question, data=(32, [0] * 5)),
            event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask,
        )
        while not self._property(window, "_NET_FRAME_EXTENTS") and time.monotonic() < deadline:
            time.sleep(0.002)
        window.destroy()

    def ping(self) -> None:
        """A program answers only after it has handled all that was sent before."""
        with contextlib.suppress(XError):
            window, ping = self._focused(), self._display.get_atom("_NET_WM_PING")
            if not (window and ping in window.get_wm_protocols()):
                time.sleep(_SECONDS_WITHOUT_PING)
                return
            # GTK answers under the first mask, and Qt under the second.
            self._root.change_attributes(event_mask=X.SubstructureNotifyMask | X.StructureNotifyMask)
            try:
                words = [ping, next(self._pings), window.id, 0, 0]
                protocols = self._display.get_atom("WM_PROTOCOLS")
                window.send_event(ClientMessage(window=window, client_type=protocols, data=(32, words)))
                self._await_answer(words)
            finally:
                self._root.change_attributes(event_mask=X.NoEventMask)

    def _await_answer(self, words: list[int]) -> None:
        deadline = time.monotonic() + _PING_SECONDS
        while time.monotonic() < deadline and (window := self._focused()) and window.id == words[2]:
            while self._display.pending_events():
                event = self._display.next_event()
                if event.type == X.ClientMessage and list(event.data[1][:3]) == words[:3]:
                    return
            select.select([self._display], [], [], 0.02)

    def _focused(self) -> Any:
        window = self._display.get_input_focus().focus
        if window == X.PointerRoot:  # no window manager
            window = self._root.query_pointer().child
        while not isinstance(window, int) and window != self._root:
            if window.get_wm_class():
                return window
            window = window.query_tree().parent
        return None

    def _frame_of(self, window: Any) -> int:
        while (parent := window.query_tree().parent) and parent != self._root:
            window = parent
        return int(window.id)

    def _is_ours(self, window: Any) -> bool:
        return not self._ancestors.isdisjoint(self._property(window, "_NET_WM_PID") or ())

    def _window(self, number: int) -> Any:
        return self._display.create_resource_object("window", number)

    def _property(self, window: Any, name: str) -> Any:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found and found.value
