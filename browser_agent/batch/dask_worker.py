"""A batch's side on a Dask worker."""

from __future__ import annotations

import asyncio
import functools
import shutil
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import distributed

from browser_agent.core.files import write_atomically

from .local_runner import BatchSetup, LocalRunner
from .results import INTERRUPTED, RUNS, TaskResult
from .tasks import Task

T = TypeVar("T")
_IDLE_SECONDS = 60
Files = dict[str, bytes]


@dataclass
class Parcel:
    """A set-up with the files that they name."""

    batch: str
    setup: BatchSetup
    uploads: Files
    storage_state: bytes | None


@dataclass(repr=False)
class Sealed:
    """Dask logs the arguments of a task that fails, and these hold secrets."""

    content: tuple[Parcel, Task, str | None]


class _WorkerBatch:
    """One batch's browsers and files on one worker."""

    def __init__(self, parcel: Parcel) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="browser-agent-"))
        self.running: set[asyncio.Task[TaskResult]] = set()
        self.records: dict[str, str | None] = {}
        """Of the tasks that have acted and not ended."""
        self.idle: asyncio.TimerHandle | None = None
        (self.folder / "uploads").mkdir()
        for name, data in parcel.uploads.items():
            (self.folder / "uploads" / name).write_bytes(data)
        update: dict[str, Any] = {
            "file": [str(self.folder / "uploads" / name) for name in parcel.uploads],
            "downloads": None,
        }
        if parcel.storage_state:
            update["storage_state"] = self.folder / "state.json"
            update["storage_state"].write_bytes(parcel.storage_state)
        self.recording = self.folder / "recording.json"
        update["recording"] = parcel.setup.settings.recording and self.recording
        self.runner = LocalRunner(
            replace(parcel.setup, settings=parcel.setup.settings.model_copy(update=update)), self.folder
        )

    def take_record(self, record: Path) -> Files:
        files = {
            file.relative_to(record.parent).as_posix(): file.read_bytes()
            for file in record.rglob("*")
            if file.is_file()
        }
        shutil.rmtree(record)
        return files

    async def aclose(self) -> None:
        await self.runner.aclose()
        shutil.rmtree(self.folder, ignore_errors=True)


_batches: dict[str, _WorkerBatch] = {}
_ended: set[str] = set()


async def run_once(claim: str, sealed: Sealed) -> tuple[TaskResult, Files, str | None]:
    if not await _claim(claim):
        return TaskResult.of(sealed.content[1], "interrupted", INTERRUPTED), {}, None
    tasks = distributed.get_worker().state.tasks

    def is_wanted() -> bool:
        """The scheduler cancels the tasks of a client that has gone, but Dask cannot stop one that is running."""
        return getattr(tasks.get(claim), "state", "cancelled") != "cancelled"

    return await _in_own_loop(_run(*sealed.content, is_wanted))


async def end(batch: str) -> tuple[Files, dict[str, str | None]]:
    """Stops the batch's tasks, which Dask would let run on. Gives their records, and which is whose."""
    return await _in_own_loop(_end(batch))


async def _in_own_loop(work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _own_loop()))


@functools.cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """On Windows, Dask's loop cannot start a process, and Playwright needs one."""
    if sys.platform == "win32":
        loop = asyncio.ProactorEventLoop()
    else:
        loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="browser-agent", daemon=True).start()
    return loop


async def _run(
    parcel: Parcel, task: Task, recording: str | None, is_wanted: Callable[[], bool]
) -> tuple[TaskResult, Files, str | None]:
    if parcel.batch in _ended:
        return TaskResult.of(task, "interrupted", INTERRUPTED), {}, None
    work = _batches[parcel.batch] = _batches.get(parcel.batch) or _WorkerBatch(parcel)
    if recording:
        write_atomically(work.recording, recording)
    starting = functools.partial(work.records.__setitem__, task.key)
    work.running.add(running := asyncio.create_task(work.runner.run(task, starting, is_wanted)))
    if work.idle:
        work.idle.cancel()
    try:
        await asyncio.wait([running])
        if running.cancelled():
            return TaskResult.of(task, "interrupted", INTERRUPTED), {}, None
        work.records.pop(task.key, None)
        result = running.result()
        rewritten = work.recording.read_text(encoding="utf-8") if result.replay in ("recorded", "healed") else None
        return result, work.take_record((work.folder / result.report).parent) if result.report else {}, rewritten
    finally:
        work.running.discard(running)
        if not work.running:  # the batch's own process may have been killed
            work.idle = asyncio.get_running_loop().call_later(
                _IDLE_SECONDS, lambda: asyncio.ensure_future(_dismiss(parcel.batch))
            )


async def _claim(name: str) -> bool:
    """True only the first time. Dask runs a lost worker's tasks again, and the scheduler outlives that worker."""
    scheduler: Any = distributed.get_worker().scheduler
    mine = uuid.uuid4().hex
    # The scheduler keeps entries in the order in which they came, so the first entry settles a race too.
    await scheduler.set_metadata(keys=["browser-agent", name, mine], value=True)
    return bool(next(iter(await scheduler.get_metadata(keys=["browser-agent", name]))) == mine)


async def _end(batch: str) -> tuple[Files, dict[str, str | None]]:
    _ended.add(batch)
    if not (work := _batches.pop(batch, None)):
        return {}, {}
    for running in (stopped := list(work.running)):
        running.cancel()
    await asyncio.gather(*stopped, return_exceptions=True)
    records = [work.take_record(each) for each in list((work.folder / RUNS).glob("*/")) if each.is_dir()]
    await work.aclose()
    return {name: data for files in records for name, data in files.items()}, work.records


async def _dismiss(batch: str) -> None:
    if (work := _batches.get(batch)) and not work.running:
        del _batches[batch]
        await work.aclose()
