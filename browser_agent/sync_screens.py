"""The blocking API's operators for a desktop, a VNC server and an Android device."""

from __future__ import annotations

from typing import Self

from .bridge import Driver
from .operators.screen import operator


class ScreenOperator:
    """Connects when it is first used, or on entering `with`."""

    def __init__(self, core: operator.ScreenOperator) -> None:
        self.core, self.drive = core, Driver()

    def close(self) -> None:
        self.drive(self.core.close())

    def __enter__(self) -> Self:
        self.drive(self.core.__aenter__())
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class DesktopOperator(ScreenOperator):
    """One monitor of this computer; the first is the primary. `display` names an X server other than $DISPLAY."""

    def __init__(self, monitor: int = 1, *, display: str | None = None) -> None:
        super().__init__(operator.DesktopOperator(monitor, display=display))


class VNCOperator(ScreenOperator):
    """The computer at vnc://HOST:PORT. The password defaults to $BROWSER_AGENT_VNC_PASSWORD."""

    def __init__(self, address: str, *, password: str | None = None) -> None:
        super().__init__(operator.VNCOperator(address, password=password))


class AndroidOperator(ScreenOperator):
    """The device with that serial, or the only one. `server` is the host and port of an ADB server."""

    def __init__(self, serial: str | None = None, *, server: tuple[str, int] | None = None) -> None:
        super().__init__(operator.AndroidOperator(serial, server=server))
