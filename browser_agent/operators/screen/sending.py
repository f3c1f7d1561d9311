"""Sends one input, and waits for the screen to answer. It blocks, and runs in the device's thread."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed, TargetError

from .aiming import Aimed, Spot
from .devices.device import Device
from .dragging import drag
from .focusing import focus
from .pixels import TILE, change_between, tiles_of
from .reader import TypedSecret
from .reading_back import is_one_line
from .state import ScreenState
from .targets import surroundings
from .watch import QUIET_SECONDS, Frame

# With no model to look again, a dialog that is slow to open must be waited for.
_UNSEEN_QUIET_SECONDS = 0.3
_UNSEEN_REACTION_SECONDS = 1.5
_STILL_BEFORE_KEYS = 0.8
_A_WINDOW = 0.02
"""The share of the screen that changes when one opens."""
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/-]*")


@dataclass(frozen=True)
class Sent:
    before: Frame
    after: Frame
    action_seconds: float
    settle_seconds: float
    lit_up: bool
    """Whether the target answered the pointer, as a button does and mere words do not."""


def send(device: Device, state: ScreenState, aimed: Aimed) -> Sent:
    action, watch, started = aimed.action, state.watch, time.monotonic()
    takes_keys = isinstance(action, actions.Type | actions.KeyAction) and aimed.at is None
    if takes_keys and state.goes_by_words and watch.awaits_a_window:
        watch.settle(device, reaction=watch.changed_at + _STILL_BEFORE_KEYS - started, quiet=_UNSEEN_QUIET_SECONDS)
    before = watch.look(device)
    if not isinstance(action, actions.Scroll):
        _refuse_if_stale(before, [spot for spot in (aimed.at, aimed.to) if spot])
    if takes_keys and not isinstance(action, actions.KeyUp) and state.shown and not state.acted_since_shown:
        _refuse_if_replaced(state.shown, before)
    state.acted_since_shown = True
    lit_up = False
    if aimed.at and state.goes_by_words and isinstance(action, actions.Pointing) and action.kind != "hover":
        unlit, before = before, _hover(device, state, aimed.at)
        near = tiles_of(surroundings(aimed.at.pixel, before.image.size))
        lit_up = bool(change_between(unlit.image, before.image, noise=0).tiles & near - before.restless)
    if isinstance(action, actions.Type):
        before = _type(device, state, action, aimed.at) or before
    elif aimed.at and aimed.to and device.has_a_pointer:
        drag(device, watch, aimed.at.pixel, aimed.to.pixel)
    else:
        device.perform(action, *aimed.pixels)
    sent = time.monotonic()
    must_show = isinstance(action, actions.Type | actions.OpenApp) or (
        state.goes_by_words
        and isinstance(action, actions.Click | actions.DoubleClick | actions.LongPress | actions.Drag)
    )
    after = settle(device, state, must_show=must_show)
    watch.awaits_a_window = not isinstance(action, actions.Type) or action.text.endswith("\n")
    return Sent(before, after, sent - started, time.monotonic() - sent, lit_up)


def settle(device: Device, state: ScreenState, *, must_show: bool = False) -> Frame:
    quiet = _UNSEEN_QUIET_SECONDS if state.reads_effects else QUIET_SECONDS
    reaction = _UNSEEN_REACTION_SECONDS if must_show else max(quiet, device.reaction_seconds)
    if state.goes_by_words:
        device.catch_up()
    return state.watch.await_answer(device, reaction=reaction, quiet=quiet)


def _hover(device: Device, state: ScreenState, spot: Spot) -> Frame:
    """So that a highlight under the pointer is not taken for the click's effect."""
    device.move(spot.pixel)
    reaction = device.reaction_seconds * device.has_a_pointer
    return state.watch.await_answer(device, reaction=reaction, quiet=QUIET_SECONDS)


def _type(device: Device, state: ScreenState, action: actions.Type, at: Spot | None) -> Frame | None:
    """Returns the screen as it was once the field was ready, so that only the text counts as a change."""
    ready = None
    if at:
        focus(device, state.watch, at, _hover(device, state, at).image)
        ready = _answered(device, state)
    with contextlib.nullcontext() if action.origins is None else _only_into(device, action.origins):
        if action.replace:
            device.clear()
            ready = _answered(device, state) if action.text else ready
        if action.origins is None or not device.has_a_pointer:  # a phone tells what its fields hold
            device.perform(action, None, None)
        else:
            _type_with_secrets(device, state, action)
    if at and state.goes_by_words and action.replace and device.has_a_pointer and _is_for_numbers(at, action.text):
        # A spin box puts another value in place of one out of its range, but only once it is left.
        for keys in (["tab"], ["shift", "tab"], ["end"]):
            device.perform(actions.Hotkey(keys=tuple(keys)), None, None)
    return ready


def _is_for_numbers(at: Spot, text: str) -> bool:
    if not (at.field and text and is_one_line(text)):
        return False
    return any(map(_NUMBER_OR_DATE.fullmatch, (text, at.field.value or "")))


def _type_with_secrets(device: Device, state: ScreenState, action: actions.Type) -> None:
    """Each secret is typed by itself, to see which pixels it makes before a key such as Enter moves them."""

    def write(text: str) -> None:
        if text:
            device.perform(action.model_copy(update={"text": text}), None, None)
            device.catch_up()
            state.watch.await_answer(device, reaction=_UNSEEN_REACTION_SECONDS, quiet=_UNSEEN_QUIET_SECONDS)

    done = 0
    for start, end, stand_in in state.scope.redactor.spans(action.text):
        write(action.text[done:start])
        secret, done, before = action.text[start:end], end, device.capture()
        try:
            write(secret)
        finally:
            state.reader.typed_secrets.append(TypedSecret(secret, stand_in, before, device.capture()))
    if action.text[done:]:
        device.perform(action.model_copy(update={"text": action.text[done:]}), None, None)


def _answered(device: Device, state: ScreenState) -> Frame:
    return state.watch.await_answer(device, reaction=device.reaction_seconds, quiet=2 * QUIET_SECONDS)


@contextlib.contextmanager
def _only_into(device: Device, origins: Sequence[str]) -> Iterator[None]:
    """The click, a Tab in the text or a pop-up may pass the focus on."""
    usual = device.guard

    def guard() -> None:
        usual()
        if set(device.focus().places).isdisjoint(origins):
            raise ActionFailed("another window took the focus, so the secret was not typed to its end", sent=True)

    guard()
    device.guard = guard
    try:
        yield
    finally:
        device.guard = usual


def _refuse_if_stale(now: Frame, spots: Sequence[Spot]) -> None:
    for spot in spots:
        if spot.frame.image.size != now.image.size:
            raise TargetError("the screen has turned or changed its size since the screenshot. Look at the new one")
        if not spot.frame.shows_the_same_at(surroundings(spot.pixel, now.image.size), now):
            raise TargetError("what is at that point has changed since the screenshot. Look at the new one")


def _refuse_if_replaced(shown: Frame, now: Frame) -> None:
    tiles = change_between(shown.image, now.image).tiles - shown.restless
    if len(tiles) * TILE**2 > _A_WINDOW * now.image.width * now.image.height:
        raise TargetError("the screen has changed since the screenshot, so the keys might go elsewhere. Look again")
