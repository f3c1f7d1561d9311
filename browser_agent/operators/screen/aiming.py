"""From an action's points and targets to pixels."""

from __future__ import annotations

import re
from dataclasses import dataclass

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed, TargetError, missing_extra
from browser_agent.core.targets import Element, Place, Point, Target
from browser_agent.core.text import PASSWORD_WORD

from . import targets
from .devices.device import Focus
from .likeness import can_be_read
from .pixels import Pixel, middle
from .state import ScreenState
from .watch import Frame

_PASSWORD = re.compile(PASSWORD_WORD, re.IGNORECASE)


@dataclass(frozen=True)
class Spot:
    pixel: Pixel
    frame: Frame
    """The picture in which it was chosen."""
    element: Element | None = None
    target: Target | None = None

    @property
    def field(self) -> Element | None:
        return self.element if self.element and self.element.editable else None

    @property
    def position(self) -> Point:
        width, height = self.frame.image.size
        return Point(x=(self.pixel[0] + 0.5) / width, y=(self.pixel[1] + 0.5) / height)


@dataclass(frozen=True)
class Aimed:
    action: actions.Operation
    at: Spot | None
    to: Spot | None
    focus: Focus

    @property
    def element(self) -> Element | None:
        return self.at.element if self.at else None

    @property
    def pixels(self) -> tuple[Pixel | None, Pixel | None]:
        return self.at.pixel if self.at else None, self.to.pixel if self.to else None

    @property
    def is_password(self) -> bool:
        field = self.element
        return bool(field and (field.kind == "password" or _PASSWORD.search(field.name)))


async def aim(state: ScreenState, action: actions.Operation) -> Aimed:
    await state.link.call(lambda device: device.check(action))
    at, to = [
        await _spot(state, place) if place else None
        for place in (actions.place_of(action, end) for end in ("at", "to"))
    ]
    if isinstance(action, actions.Scroll) and at is None:
        at = await _middle(state)
    if isinstance(action, actions.Type) and action.replace and isinstance(action.at, Target):
        assert at and at.element
        if not (at.element.editable or action.at.offset):
            raise ActionFailed(f"{action.at} is no text field. Click where the text belongs, then type")
    needs_focus = isinstance(action, actions.Type) and action.origins is not None
    if isinstance(action, actions.Type) and needs_focus:
        _refuse_unreadable_secrets(state, action.text)
    return Aimed(action, at, to, await state.link.call(lambda device: device.focus()) if needs_focus else Focus())


def pixel_of(point: Point, frame: Frame) -> Pixel:
    width, height = frame.image.size
    return min(width - 1, int(point.x * width)), min(height - 1, int(point.y * height))


def _refuse_unreadable_secrets(state: ScreenState, text: str) -> None:
    for start, end, stand_in in state.scope.redactor.spans(text):
        if not can_be_read(text[start:end]):
            raise ActionFailed(f"{stand_in} is in a script that OCR cannot read, so it could not be kept covered")


async def _spot(state: ScreenState, place: Place) -> Spot:
    redactor, task = state.scope.redactor, state.scope.recorded_task
    if isinstance(place, Target):
        if not state.can_read:
            raise TargetError(str(missing_extra("Finding a target by name", "ocr")).rstrip("."))
        reading = await state.reader.read()
        element = targets.resolve(place, reading, redactor)
        lasting = targets.lasting(element, reading, redactor, task) if task is not None and not place.offset else None
        return Spot(targets.place_of(place, element, reading), reading.frame, element, lasting or place)
    frame = state.shown or await state.look()
    pixel = pixel_of(place, frame)
    if not state.reads_effects:
        return Spot(pixel, frame)
    reading = await state.reader.read(frame)
    under = targets.element_at(pixel, reading)
    target = under and targets.lasting(under, reading, redactor, task or "")
    if not (target or (under and under.name)):  # a twin is not told from the others by where it stands
        target = targets.anchored(pixel, reading, await state.masked(frame, redactor), redactor, task or "")
    return Spot(pixel, frame, under, target or (under.target if under else None))


async def _middle(state: ScreenState) -> Spot:
    """Of the active window, where that is known."""
    frame, windows = await state.look(), await state.link.call(lambda device: device.windows())
    width, height = frame.image.size
    x, y = middle(next((each.box for each in windows if not each.is_behind), (0, 0, width, height)))
    return Spot((min(max(x, 0), width - 1), min(max(y, 0), height - 1)), frame)
