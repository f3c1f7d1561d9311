"""Drags with a mouse. It blocks, and runs in the device's thread."""

from __future__ import annotations

import time

from .devices.device import Device
from .pixels import Pixel
from .watch import QUIET_SECONDS, Watch

_MOVES = 12
_SIGN_SECONDS = 1.0


def drag(device: Device, watch: Watch, start: Pixel, end: Pixel) -> None:
    """A program that is behind would miss the drag, or drop on the way. It is waited for halfway and at the end."""
    device.move(start)
    device.hold(True)
    try:
        for move in range(1, _MOVES + 1):
            time.sleep(1 / 60)  # programs take the moves of one frame as one, and then miss the drag
            share = move / _MOVES
            device.move((round(start[0] + (end[0] - start[0]) * share), round(start[1] + (end[1] - start[1]) * share)))
            if move in (_MOVES // 2, _MOVES):
                device.catch_up()
                watch.await_answer(device, reaction=_SIGN_SECONDS, quiet=QUIET_SECONDS)
    finally:
        device.hold(False)
