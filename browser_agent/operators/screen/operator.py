"""`ScreenOperator`, and its three kinds."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import os
from collections.abc import Callable, Sequence
from typing import Self

from browser_agent.core import actions, control
from browser_agent.core.actions import BaseAction, Operation
from browser_agent.core.addresses import vnc_address
from browser_agent.core.capabilities import Aim, PageReader, Scope, Screen
from browser_agent.core.errors import ActionFailed, BrowserError, SettingsError, missing_extra
from browser_agent.core.results import Download, Effect, Observation, Outcome, Screenshot, View
from browser_agent.core.targets import Element, Point
from browser_agent.operators.marks import draw_marks
from browser_agent.operators.pictures import encode
from browser_agent.settings import load_guards

from . import aiming, vigil
from .acting import Actor
from .devices import opening
from .devices.device import Device
from .link import Link
from .reader import ScreenReader, has_ocr
from .state import ScreenState
from .watch import Watch

_EVERYWHERE: set[type[BaseAction]] = {
    actions.Click,
    actions.DoubleClick,
    actions.Drag,
    actions.Type,
    actions.Hotkey,
    actions.Scroll,
    actions.Wait,
}
_COMPUTER: set[type[BaseAction]] = _EVERYWHERE | {
    actions.RightClick,
    actions.MiddleClick,
    actions.Hover,
    actions.KeyDown,
    actions.KeyUp,
}
_PHONE: set[type[BaseAction]] = _EVERYWHERE | {
    actions.LongPress,
    actions.Swipe,
    actions.Back,
    actions.Home,
    actions.OpenApp,
}
_MOST_MARKS = 250


class ScreenOperator:
    """Connects when it is first used."""

    def __init__(self, address: str, screen: Screen, open_device: Callable[[], Device]) -> None:
        if load_guards().allow:
            raise SettingsError(
                f"The settings have an allow-list, which cannot hold on {address}. Take it out for this run."
            )
        self.address, self.screen = address, screen
        self.credentials: Sequence[str] = ()
        self.closed = False
        self._vigil: asyncio.Task[None] | None = None
        link, watch = Link(address, open_device), Watch()
        self._state = ScreenState(link, watch, ScreenReader(link, watch), can_read=screen == "phone" or has_ocr())
        self._actor = Actor(self._state)
        self.actions: frozenset[type[BaseAction]] = frozenset(_PHONE if screen == "phone" else _COMPUTER)
        if self._state.can_read:
            self.actions |= {actions.Read}

    @property
    def page_reader(self) -> PageReader | None:
        return self._state.reader if self._state.can_read else None

    @property
    def alive(self) -> bool:
        return not (self.closed or self._state.link.lost)

    # Opening and closing

    async def __aenter__(self) -> Self:
        try:
            await self.start()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def start(self) -> None:
        """Raises `BrowserError` if the screen cannot be reached."""
        if self.closed:
            raise SettingsError(f"This {type(self).__name__} is closed.")
        self._state.link.reconnect()
        await self._state.link.call(lambda device: self._state.watch.look(device, is_reaction=True))

    async def close(self) -> None:
        if not self.closed:
            await self.end()
            self.closed = True
            self._state.link.close()

    # Lifecycle

    async def begin(self, scope: Scope) -> str:
        state = self._state
        if scope.files:
            raise SettingsError(f"Files to upload apply to a browser, not to {self.address}.")
        if scope.types_secrets and not state.can_read:
            raise missing_extra("Covering a secret in screenshots", "ocr")
        state.scope = scope
        state.has_had_secrets |= scope.types_secrets
        state.shown, self._actor = None, Actor(state)
        state.reader.begin(scope)
        await self.start()
        if run := control.current.get():
            await state.link.call(lambda device: device.hide_pointer())
            await vigil.await_still_mouse(state.link)
            self._vigil = asyncio.create_task(vigil.keep(state, run))
        return ""

    async def end(self, *, patient: bool = True) -> list[Download]:
        if self._vigil:
            self._vigil.cancel()
            await asyncio.wait([self._vigil])
            self._vigil = None
        if self._state.watch.last:
            with contextlib.suppress(BrowserError):
                await self._state.link.call(lambda device: device.release())
        return []

    # Looking and acting

    async def observe(self, view: View) -> Observation:
        state = self._state
        state.goes_by_words = not view.screenshot
        if not view.screenshot:
            state.shown = None
            return Observation()
        frame, earlier = await state.look(), state.shown
        state.shown, state.acted_since_shown = frame, False
        image = await state.masked(frame, state.scope.redactor)
        marks = (await state.reader.read(frame)).sure[:_MOST_MARKS] if view.marks and state.can_read else []
        if marks:
            draw_marks(image, marks, max(1, min(image.size) / 720))
        return Observation(
            screenshot=await asyncio.to_thread(encode, image),
            marks=tuple(marks),
            looks_the_same=bool(earlier and earlier.looks_like(frame)),
        )

    async def aim(self, action: Operation) -> Aim:
        aimed = await aiming.aim(self._state, action)
        return Aim(
            element=aimed.element,
            password=aimed.is_password,
            places=aimed.focus.places or ("a window that cannot be identified",),
            carry_out=lambda: self._actor.carry_out(aimed),
        )

    async def execute(self, action: Operation) -> Outcome:
        return await self._actor.carry_out(await aiming.aim(self._state, action))

    async def effect(self) -> Effect:
        return await self._actor.effect()

    async def late_refusal(self) -> str:
        return await self._actor.late_refusal()

    async def appearance(self) -> str:
        """A screen's pixels, since OCR may miss what changed."""
        return hashlib.sha256((await self._state.look()).image.tobytes()).hexdigest()

    async def picture(self, *, live: bool = False) -> Screenshot | None:
        state = self._state
        with contextlib.suppress(BrowserError):
            frame = await state.look()
            return encode(
                await state.masked(frame, state.scope.redactor.for_driver() if live else state.scope.redactor)
            )
        return None

    async def survey(self, limit: int) -> list[Screenshot]:
        return [encode(await self._state.masked(await self._state.look(), self._state.scope.redactor))]

    # Raw input

    async def live_picture(self) -> Screenshot | None:
        return await self.picture(live=True)

    async def move_pointer(self, to: Point) -> None:
        pixel = aiming.pixel_of(to, self._state.watch.last or await self._state.look())
        await self._raw(lambda device: device.move(pixel))

    async def hold_button(self, held: bool, clicks: int = 1) -> None:
        await self._raw(lambda device: device.hold(held))

    async def pass_on(self, action: Operation) -> None:
        at, frame = actions.place_of(action), self._state.watch.last or await self._state.look()
        if isinstance(action, actions.RightClick) and self.screen == "phone":
            action = actions.LongPress(at=action.at)
        if type(action) not in self.actions:
            raise ActionFailed(f"{action} cannot be done on {self.address}")
        await self._raw(lambda device: device.check(action))
        pixel = aiming.pixel_of(at, frame) if isinstance(at, Point) else None
        await self._raw(lambda device: device.perform(action, pixel, None))

    async def enter_text(self, text: str) -> Element | None:
        await self.pass_on(actions.Type(text=text))
        return None

    async def value_of(self, field: Element) -> str | None:
        return None

    async def _raw(self, work: Callable[[Device], None]) -> None:
        await self._state.link.call(work)
        self._state.watch.note_input()


class DesktopOperator(ScreenOperator):
    """One monitor of this computer; the first is the primary. `display` names an X server other than $DISPLAY."""

    def __init__(self, monitor: int = 1, *, display: str | None = None) -> None:
        super().__init__("the desktop", "desktop", lambda: opening.open_desktop(monitor, display))


class VNCOperator(ScreenOperator):
    """The computer at vnc://HOST:PORT. The password defaults to $BROWSER_AGENT_VNC_PASSWORD."""

    def __init__(self, address: str, *, password: str | None = None) -> None:
        try:
            address = vnc_address(address)
        except ValueError as error:
            raise SettingsError(f"The VNC address is wrong: {error}.") from None
        password = password or os.environ.get("BROWSER_AGENT_VNC_PASSWORD")
        super().__init__(address, "desktop", lambda: opening.open_vnc(address, password))
        self.credentials = [password] if password else []


class AndroidOperator(ScreenOperator):
    """The device with that serial, or the only one. `server` is the host and port of an ADB server."""

    def __init__(self, serial: str | None = None, *, server: tuple[str, int] | None = None) -> None:
        super().__init__(
            f"android:{serial}" if serial else "android", "phone", lambda: opening.open_android(serial, server)
        )
