"""A computer behind a VNC server."""

from __future__ import annotations

from urllib.parse import urlsplit

from PIL import Image

from browser_agent.core.actions import Direction, Operation, Type
from browser_agent.core.errors import ActionFailed, BrowserError
from browser_agent.operators.screen.pixels import Pixel, middle

from .computer import Button, Computer
from .device import Focus
from .keysyms import BUTTONS, WHEEL, keysym_of
from .vnc_client import Client

_PASTE_SECONDS = 3


class VNC(Computer):
    def __init__(self, address: str, password: str | None) -> None:
        super().__init__()
        self._address, parts = address, urlsplit(address)
        try:
            self._client = Client(parts.hostname or "", parts.port or 0, password)
            try:
                self._client.receive_until(lambda: self._client.is_ready)
            except BaseException:
                self._client.close()
                raise
        except (OSError, BrowserError) as error:
            raise BrowserError(f"{address} cannot be used: {getattr(error, 'strerror', None) or error}.") from None
        self.is_mac, self._has_moved = self._client.is_mac, False

    def capture(self) -> Image.Image:
        return self._client.picture()

    def check(self, action: Operation) -> None:
        super().check(action)
        if isinstance(action, Type) and not (action.text.isascii() or self._client.has_clipboard):
            raise ActionFailed("this VNC server has no Unicode clipboard, so only ASCII can be typed exactly")

    def move(self, to: Pixel) -> None:
        self._has_moved = True
        self._client.mouseMove(*to)

    def hide_pointer(self) -> None:
        """Until we have moved it, the server draws it into the picture. A new screen has it in the middle."""
        if not self._has_moved:
            x, y = middle((0, 0, *self.capture().size))
            for place in ((x + 1, y), (x, y)):  # a move to where it stands would not wipe it
                self.move(place)
                self.capture()  # or the two moves may count as none

    def button(self, button: Button, down: bool) -> None:
        (self._client.mouseDown if down else self._client.mouseUp)(BUTTONS[button])

    def notch(self, direction: Direction) -> None:
        self._client.mousePress(WHEEL[direction])

    def has_key(self, name: str) -> bool:
        return True

    def key(self, name: str, down: bool) -> None:
        self._client.keyEvent(keysym_of(name), down)

    def write(self, text: str) -> None:
        if not text.isascii():
            return self._paste(text)
        for character in text:
            self.guard()
            self.key(character, True)
            self.key(character, False)
        return None

    def _paste(self, text: str) -> None:
        """A server drops in silence the keys that its layout lacks. A paste can be seen to arrive."""
        client = self._client
        client.offer(text)
        self.press(["primary", "v"] if self.is_mac else ["shift", "insert"])
        try:
            client.receive_until(lambda: client.offered is None, _PASTE_SECONDS)
        except TimeoutError:
            client.offer(None)
            raise ActionFailed("text beyond ASCII is pasted over VNC, and no program took it", sent=True) from None
        self.capture()  # by its answer, the server has passed the text on
        client.offer(None)

    def focus(self) -> Focus:
        return Focus((self._address,))

    def close(self) -> None:
        self._client.close()
