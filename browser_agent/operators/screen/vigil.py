"""Keeps an eye on a device between a run's actions: for a person's hand, a lost connection, and a ticking clock."""

from __future__ import annotations

import asyncio
import contextlib
import time

from browser_agent.core.control import Control
from browser_agent.core.errors import BrowserError, EndRun, ScreenshotError

from .link import Link
from .state import ScreenState

_POINTER_SECONDS = 0.04
_LOOK_SECONDS = 0.25
_HAND_OFF_SECONDS = 0.6


async def await_still_mouse(link: Link) -> None:
    """Whoever has just started or resumed the run may still be letting go of it."""
    link.minds_people = lambda: False
    await link.call(lambda device: device.person_moved())
    seconds = _POINTER_SECONDS
    while True:
        await asyncio.sleep(seconds)
        if not await link.call(lambda device: device.person_moved()):
            return
        seconds = _HAND_OFF_SECONDS


async def keep(state: ScreenState, control: Control) -> None:
    link, next_look = state.link, time.monotonic() + _LOOK_SECONDS
    try:
        while True:
            link.minds_people = lambda: not control.paused
            while not control.paused:
                await asyncio.sleep(_POINTER_SECONDS)
                await link.call(lambda device: device.guard())
                if (started := time.monotonic()) >= max(next_look, state.watch.looked_at + _LOOK_SECONDS):
                    with contextlib.suppress(ScreenshotError):
                        await state.look()
                    next_look = started + 8 * (time.monotonic() - started)  # a phone's pictures are slow
            link.minds_people = lambda: False
            while control.paused:
                await asyncio.sleep(_POINTER_SECONDS)
            await await_still_mouse(link)
    except EndRun as ending:
        control.stop(ending)
    except BrowserError as error:
        control.stop(EndRun("error", str(error)))
    finally:
        link.minds_people = lambda: False
