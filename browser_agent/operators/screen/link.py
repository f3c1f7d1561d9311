"""The one thread in which a device is used, and what happens when the device goes away."""

from __future__ import annotations

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from browser_agent.core.errors import BrowserError, EndRun
from browser_agent.core.text import shorten

from .devices.device import Device

T = TypeVar("T")
SILENT_SECONDS = 25
Job = tuple[Callable[[Device], Any], Future[Any], threading.Event]


class Link:
    def __init__(self, address: str, open_device: Callable[[], Device]) -> None:
        self.lost: BrowserError | None = None
        self.minds_people: Callable[[], bool] = lambda: False
        """Whether a move of the mouse by someone else ends the run."""
        self._address, self._open_device = address, open_device
        self._jobs: queue.SimpleQueue[Job | None] | None = None
        self._last_sign_of_life = 0.0

    async def call(self, work: Callable[[Device], T]) -> T:
        """Once its caller is cancelled, `work` is cut short at the device's next `guard`."""
        if self.lost:
            raise self.lost
        if self._jobs is None:
            self._jobs = queue.SimpleQueue()
            threading.Thread(target=self._serve, args=[self._jobs], daemon=True).start()  # it may hang for good
        done, abandoned = Future[T](), threading.Event()
        self._jobs.put((work, done, abandoned))
        waiting, asked = asyncio.wrap_future(done), time.monotonic()
        try:
            while not (await asyncio.wait([waiting], timeout=0.5))[0]:
                if self.lost or time.monotonic() - max(asked, self._last_sign_of_life) > SILENT_SECONDS:
                    raise self._lose("it does not answer")
            return waiting.result()
        finally:
            abandoned.set()
            waiting.cancel()

    def reconnect(self) -> None:
        """The next call opens the device anew, if it was lost."""
        if self.lost:
            self.close()
            self.lost = None

    def close(self) -> None:
        if self._jobs:
            self._jobs.put(None)
            self._jobs = None

    def _serve(self, jobs: queue.SimpleQueue[Job | None]) -> None:
        device = None
        while job := jobs.get():
            work, done, abandoned = job
            if done.set_running_or_notify_cancel():
                self._last_sign_of_life = time.monotonic()
                try:
                    device = device or self._open_device()
                    done.set_result(self._do(work, device, abandoned))
                except BaseException as error:
                    done.set_exception(error)
        if device:
            with contextlib.suppress(*device.breakages):
                device.close()

    def _do(self, work: Callable[[Device], T], device: Device, abandoned: threading.Event) -> T:
        def guard() -> None:
            self._last_sign_of_life = time.monotonic()
            if abandoned.is_set():
                raise EndRun("stopped", "Interrupted.")
            if device.person_moved() and self.minds_people():
                raise EndRun("stopped", "A person moved the mouse.")

        if self.lost:
            raise self.lost
        device.guard = guard
        try:
            return work(device)
        except device.breakages as error:
            raise self._lose(getattr(error, "strerror", None) or str(error) or "it does not answer") from None

    def _lose(self, why: str) -> BrowserError:
        self.lost = self.lost or BrowserError(f"The connection to {self._address} is lost: {shorten(why, 200)}.")
        return self.lost
