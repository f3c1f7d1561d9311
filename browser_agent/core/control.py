"""Pause, resume and stop, from any thread or task."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextvars import ContextVar
from typing import Any

from .capabilities import PageReader
from .errors import EndRun, TargetError

USED_BY_A_PERSON = "a person has used the screen since the screenshot. Look at the new one"


class Control:
    """Belongs to one run."""

    def __init__(self) -> None:
        self.paused = False
        self.stopped = False
        self.ending = EndRun("stopped", "Stopped on request.")
        """What a stop is reported as."""
        self.page_changed = False
        """Someone has used the page since the last observation."""
        self.idle = asyncio.Event()
        """Clear while an action is being sent."""
        self.idle.set()
        self._paused_at = self._seconds_paused = 0.0
        self._woken = asyncio.Event()
        self._worker: asyncio.Task[Any] | None = None

    def govern(self, worker: asyncio.Task[Any]) -> None:
        self._worker = worker

    def now(self) -> float:
        """A clock that stands still during a pause."""
        return (self._paused_at if self.paused else time.monotonic()) - self._seconds_paused

    async def sleep(self, seconds: float) -> None:
        end = self.now() + seconds
        while (left := end - self.now()) > 0:
            await asyncio.sleep(max(left, 0.05) if self.paused else left)

    def pause(self) -> None:
        if not self.paused:
            self._paused_at, self.paused = time.monotonic(), True

    def resume(self, *, page_changed: bool = False) -> None:
        self.page_changed |= page_changed
        self._seconds_paused += time.monotonic() - self._paused_at if self.paused else 0
        self.paused = False
        self._in_loop(lambda _: self._woken.set())

    def stop(self, ending: EndRun | None = None) -> None:
        self.stopped, self.ending = True, ending or self.ending
        self._in_loop(lambda worker: worker.cancel())

    async def checkpoint(self) -> bool:
        """Waits out a pause, and says whether there was one. Nothing runs past here after a stop."""
        self.idle.set()
        waited = False
        while self.paused and not self.stopped:
            waited = True
            self._woken.clear()
            await self._woken.wait()
        if self.stopped:
            raise asyncio.CancelledError
        return waited

    async def before_acting(self) -> bool:
        waited = await self.checkpoint()
        if self.page_changed:
            raise TargetError(USED_BY_A_PERSON)
        self.idle.clear()
        return waited

    def _in_loop(self, act: Callable[[asyncio.Task[Any]], object]) -> None:
        if (worker := self._worker) and not worker.done():
            with contextlib.suppress(RuntimeError):  # its loop has just closed
                worker.get_loop().call_soon_threadsafe(act, worker)


current: ContextVar[Control | None] = ContextVar("control", default=None)
"""That of the run which the code is working for."""


def run_clock() -> float:
    """For deadlines, none of which may pass during a pause."""
    return control.now() if (control := current.get()) else time.monotonic()


async def hold_during_pause() -> bool:
    """For a search, which reads the page afresh afterwards. Says whether there was a pause."""
    if not ((control := current.get()) and control.paused):
        return False
    await control.checkpoint()
    control.page_changed = False
    return True


async def await_change(reader: PageReader, seconds: float) -> bool:
    """One round of a wait or a search. The next round comes only after a pause is over."""
    changed = await reader.wait_for_change(seconds)
    return await hold_during_pause() or changed


async def sleep(seconds: float) -> None:
    await (control.sleep(seconds) if (control := current.get()) else asyncio.sleep(seconds))


@contextlib.asynccontextmanager
async def timeout(seconds: float | None) -> AsyncIterator[asyncio.Timeout]:
    """Like `asyncio.timeout`, on the clock that stands still during a pause."""

    async def expire(seconds: float) -> None:
        await sleep(seconds)
        deadline.reschedule(0)

    async with asyncio.timeout(None) as deadline:
        watch = asyncio.create_task(expire(seconds)) if seconds else None
        try:
            yield deadline
        finally:
            if watch:
                watch.cancel()


async def until_paused(waiting: Coroutine[Any, Any, object]) -> None:
    """Ends a wait early at a pause, so that a person need not sit through it before they take over."""
    control, task = current.get(), asyncio.create_task(waiting)
    try:
        while not (task.done() or (control and control.paused)):
            await asyncio.wait([task], timeout=0.1)
        if task.done():
            task.result()
    finally:
        task.cancel()
