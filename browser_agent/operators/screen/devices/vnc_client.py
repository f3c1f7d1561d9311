"""vncdotool's protocol code on a plain socket. Its own way needs Twisted's reactor, which a process can run once."""

from __future__ import annotations

import socket
import struct
import zlib
from collections.abc import Callable
from types import SimpleNamespace

from PIL import Image
from vncdotool.client import VNCDoToolClient, VNCDoToolFactory
from vncdotool.rfb import Encoding

from browser_agent.core.errors import BrowserError
from browser_agent.operators.screen.pixels import Box, Pixel, holds

ANSWER_SECONDS = 15
# The Extended Clipboard of the community's RFB specification, which carries UTF-8.
_EXTENDED_CLIPBOARD = 0xC0A1E5CE - 2**32
_TEXT, _CAPS, _REQUEST, _NOTIFY, _PROVIDE = 1, 1 << 24, 1 << 25, 1 << 27, 1 << 28


class Client(VNCDoToolClient):  # type: ignore[misc]
    def __init__(self, host: str, port: int, password: str | None) -> None:
        super().__init__()
        self.is_ready = self.has_clipboard = self.is_mac = False
        self._needs_all = True
        self._updates: list[list[Box]] = []
        self._pictures = 0
        self.offered: str | None = None
        """Text that waits for a program to paste it."""
        self.factory = VNCDoToolFactory()
        self.factory.password, self.factory.nocursor = password, True
        self._socket = socket.create_connection((host, port), ANSWER_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.transport = SimpleNamespace(write=self._socket.sendall, loseConnection=self.close)

    def close(self) -> None:
        self._socket.close()

    def receive_until(self, is_done: Callable[[], bool], seconds: float | None = None) -> None:
        """Raises `TimeoutError` after that long a silence."""
        self._socket.settimeout(seconds or ANSWER_SECONDS)
        try:
            while not is_done():
                if not (data := self._socket.recv(1 << 20)):
                    raise ConnectionError("the server closed it")
                self.dataReceived(data)
        finally:
            if self._socket.fileno() >= 0:
                self._socket.settimeout(ANSWER_SECONDS)

    def picture(self) -> Image.Image:
        """A request for changes is answered only if there are any, so a corner's pixel is asked for outright.

        Two corners take turns, so that an answer left over from the last picture is known by its corner.
        """
        self._pictures += 1
        while not self._refresh():
            pass
        picture: Image.Image = self.screen.copy()
        return picture

    def _refresh(self) -> bool:
        """False if the server may have spent the request on something else, such as the pointer's shape."""
        corners = (self.width - 1, 0), (0, self.height - 1)
        own, last = corners if self._pictures % 2 else reversed(corners)

        def is_answer(update: list[Box]) -> bool:
            return _covers(update, own) or not _covers(update, last)

        self._updates.clear()
        self.framebufferUpdateRequest(incremental=not self._needs_all)
        self.framebufferUpdateRequest(*own, 1, 1)
        self._needs_all = False
        self.receive_until(lambda: self._needs_all or any(map(is_answer, self._updates)))
        return not self._needs_all and any(_covers(update, own) for update in self._updates)

    def offer(self, text: str | None) -> None:
        self.offered = text
        self._send_clipboard(_NOTIFY | (_TEXT if text else 0))

    def vncConnectionMade(self) -> None:
        self.setImageMode()
        self.setEncodings([Encoding.RAW, Encoding.PSEUDO_CURSOR, Encoding.PSEUDO_DESKTOP_SIZE, _EXTENDED_CLIPBOARD])
        self.is_ready, self.is_mac = True, self._version_server == (3, 889)

    def vncRequestPassword(self) -> None:
        if not self.factory.password:
            raise BrowserError("it asks for a password. Set BROWSER_AGENT_VNC_PASSWORD")
        super().vncRequestPassword()

    def ardRequestCredentials(self) -> None:
        raise BrowserError("it asks for a macOS account, which is not supported")

    def vncAuthFailed(self, reason: object) -> None:
        raise BrowserError("it refused the password. Check BROWSER_AGENT_VNC_PASSWORD")

    def vncProtocolError(self, reason: str) -> None:
        raise BrowserError(f"it does not speak plain VNC, with a password or none ({reason})")

    def commitUpdate(self, rectangles: list[tuple[int, int, int, int]]) -> None:
        self._updates.append([(x, y, x + width, y + height) for x, y, width, height in rectangles])

    def updateDesktopSize(self, width: int, height: int) -> None:
        super().updateDesktopSize(width, height)
        self.width, self.height, self._needs_all = width, height, True

    def _handleServerCutText(self, block: bytes) -> None:
        (length,) = struct.unpack("!xxxi", block)
        self.expect(self._hear_clipboard, abs(length), length < 0)

    def _hear_clipboard(self, block: bytes, is_extended: bool) -> None:
        flags = int.from_bytes(block[:4]) if is_extended else 0
        if flags & _CAPS:
            self.has_clipboard = bool(flags & _TEXT and flags & _NOTIFY)
            self._send_clipboard(_CAPS | _REQUEST | _NOTIFY | _PROVIDE | _TEXT, bytes(4))
        elif flags & _REQUEST and self.offered:
            text, self.offered = self.offered.encode() + b"\0", None
            self._send_clipboard(_PROVIDE | _TEXT, zlib.compress(len(text).to_bytes(4) + text))
        self.expect(self._handleConnection, 1)

    def _send_clipboard(self, flags: int, data: bytes = b"") -> None:
        self._socket.sendall(struct.pack("!BxxxiI", 6, -4 - len(data), flags) + data)


def _covers(update: list[Box], pixel: Pixel) -> bool:
    return any(holds(box, pixel) for box in update)
