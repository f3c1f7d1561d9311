"""Gives a field the focus. It blocks, and runs in the device's thread."""

from __future__ import annotations

import time

from PIL import Image

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed

from .aiming import Spot
from .devices.device import Device
from .pixels import change_between, drawn_in, grown, in_pixels
from .watch import Watch

_SIGN_SECONDS = 2.0
_POLL_SECONDS = 0.01
_HALF_A_LINE = 12
_BORDER = 3


def focus(device: Device, watch: Watch, at: Spot, before: Image.Image) -> None:
    """Keys can overtake a click, and a disabled field does not take the focus. Either would spoil another field."""
    device.perform(actions.Click(at=at.position), at.pixel, None)
    watch.note_input()
    if not device.has_a_pointer:  # a phone's tap returns once it is handled
        return
    field = at.element if at.element and at.element.editable else None
    line = (0, at.pixel[1] - _HALF_A_LINE, before.width, at.pixel[1] + _HALF_A_LINE)
    inner = in_pixels(field.box, before.size) if field else line
    box, deadline = grown(inner, _BORDER, 0, before.size), time.monotonic() + _SIGN_SECONDS
    while True:
        is_late = time.monotonic() >= deadline
        now = watch.look(device, is_reaction=True).image
        change = change_between(before.crop(box), now.crop(box))
        if change.tiles or change.carets or (field and _holds_only_a_caret(now.crop(inner))):
            return
        if is_late:
            break
        time.sleep(_POLL_SECONDS)
    if field:
        raise ActionFailed(f"{field.target} shows no sign of the focus after a click, so nothing was typed", sent=True)


def _holds_only_a_caret(field: Image.Image) -> bool:
    """It may be one that does not blink."""
    drawn = drawn_in(field)
    return len(drawn.carets) == 1 and not drawn.tiles
