"""Gives a field the focus. It blocks, and runs in the device's thread."""

from __future__ import annotations

import time

from PIL import Image

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed

from .aiming import Spot
from .devices.device import Device
from .pixels import Box, change_between, grown, in_pixels, ink_in, is_a_caret
from .watch import Watch

_SIGN_SECONDS = 1.2
_POLL_SECONDS = 0.01
_HALF_A_LINE = 12
_BORDER = 3


def focus(device: Device, watch: Watch, at: Spot, before: Image.Image) -> None:
    """Keys can overtake a click, and a disabled field does not take the focus. Either would spoil another field."""
    device.perform(actions.Click(at=at.position), at.pixel, None)
    if not device.has_a_pointer:  # a phone's tap returns once it is handled
        return
    if not (field := at.field):
        line = 0, at.pixel[1] - _HALF_A_LINE, before.width, at.pixel[1] + _HALF_A_LINE
        _shows_the_focus(device, watch, line, before)
        return
    box = in_pixels(field.box, before.size)
    if _shows_the_focus(device, watch, box, before):
        return
    # The click may only have closed a pop-up, or left a caret that does not blink where it was.
    device.perform(actions.DoubleClick(at=at.position), at.pixel, None)
    if not _shows_the_focus(device, watch, box, before):
        raise ActionFailed(f"{field.target} shows no sign of the focus, so nothing was typed", sent=True)


def _shows_the_focus(device: Device, watch: Watch, inside: Box, before: Image.Image) -> bool:
    watch.note_input()
    box, deadline = grown(inside, _BORDER, 0, before.size), time.monotonic() + _SIGN_SECONDS
    while True:
        is_late = time.monotonic() >= deadline
        now = watch.look(device, is_reaction=True).image
        change, ink = change_between(before.crop(box), now.crop(box)), ink_in(now.crop(inside))
        if change.tiles or change.carets or (ink and is_a_caret(ink)):
            return True
        if is_late:
            return False
        time.sleep(_POLL_SECONDS)
