"""Runs single tasks of a batch on Dask Distributed workers, with no shared disk."""

from __future__ import annotations

import asyncio
import contextlib
import shutil
import tempfile
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import distributed

from browser_agent.core.addresses import public_part
from browser_agent.core.errors import BrowserAgentError, RecordError, SettingsError
from browser_agent.core.files import append_privately, write_atomically
from browser_agent.operators.browser.tabs.downloads import claim_file, safe_name

from .local_runner import RUNS, BatchSetup, LocalRunner
from .results import INTERRUPTED, TaskResult
from .tasks import Task

_WORKER_SECONDS = 60
_IDLE_SECONDS = 60
Files = dict[str, bytes]


@dataclass
class _Parcel:
    """A set-up with the files that they name."""

    batch: str
    setup: BatchSetup
    uploads: Files
    storage_state: bytes | None


class DaskRunner:
    def __init__(self, setup: BatchSetup, folder: Path, scheduler: str) -> None:
        settings = setup.settings
        uploads = {Path(file).name: Path(file).read_bytes() for file in settings.file}
        self._parcel = _Parcel(
            uuid.uuid4().hex, setup, uploads, settings.storage_state.read_bytes() if settings.storage_state else None
        )
        self._folder, self._scheduler, self._recording = folder, scheduler, settings.recording
        self._client: Any = None
        self._connecting = asyncio.Lock()

    async def run(self, task: Task, starting: Callable[[], object]) -> TaskResult:
        client, claim = await self._connect(), f"browser-agent-{uuid.uuid4().hex}"
        recording = (
            self._recording.read_text(encoding="utf-8") if self._recording and self._recording.exists() else None
        )
        starting()
        future = client.submit(_run_once, claim, _Sealed((self._parcel, task, recording)), key=claim, pure=False)
        try:
            result, files, rewritten = await future
        except Exception as error:
            if isinstance(error, distributed.KilledWorker) or future.cancelled():
                return TaskResult.of(task, "interrupted", INTERRUPTED)
            return TaskResult.of(task, "error", f"The worker could not run it: {error}")
        finally:
            future.release()
        try:
            self._unpack(files)
            if self._recording and rewritten:
                self._recording.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self._recording, rewritten, private=False)
        except OSError as error:
            result.notices.append(str(RecordError.of(error, "The run record")))
        return result  # type: ignore[no-any-return]

    async def aclose(self) -> None:
        if self._client:
            with contextlib.suppress(OSError, TimeoutError):  # idle workers close their browsers by themselves
                records = await asyncio.wait_for(self._client.run(_end, self._parcel.batch, on_error="ignore"), 30)
                for files in records.values():
                    self._unpack(files)
            await self._client.close()

    async def _connect(self) -> Any:
        async with self._connecting:
            if self._client is None:
                shown = public_part(self._scheduler if "://" in self._scheduler else f"tcp://{self._scheduler}")
                try:
                    self._client = await distributed.Client(
                        self._scheduler, asynchronous=True, timeout=10, set_as_default=False
                    )  # type: ignore[no-untyped-call]
                    await self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
                except (OSError, ValueError, TimeoutError) as error:
                    cause = (
                        f"has had no worker for {_WORKER_SECONDS} s" if self._client else f"cannot be reached: {error}"
                    )
                    raise SettingsError(f"The Dask scheduler at {shown} {cause}.") from None
        if self._client.status != "running":
            raise BrowserAgentError("The connection to the Dask scheduler was lost. Run the batch again to carry on.")
        return self._client

    def _unpack(self, files: Files) -> None:
        runs = (self._folder / RUNS).resolve()
        downloads = self._parcel.setup.settings.downloads
        for name, data in files.items():
            if downloads and Path(name).parent.name == "downloads":
                claim_file(Path(downloads), safe_name(name)).write_bytes(data)
            elif (path := (runs / name).resolve()).is_relative_to(runs):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                append_privately(path, data)


@dataclass(repr=False)
class _Sealed:
    """Dask logs the arguments of a task that fails, and these hold secrets."""

    content: tuple[_Parcel, Task, str | None]


class _WorkerBatch:
    """One batch's browsers and files on one worker."""

    def __init__(self, parcel: _Parcel) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="browser-agent-"))
        self.running: set[asyncio.Task[TaskResult]] = set()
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


async def _run_once(claim: str, sealed: _Sealed) -> tuple[TaskResult, Files, str | None]:
    parcel, task, recording = sealed.content
    if not await _claim(claim) or parcel.batch in _ended:
        return TaskResult.of(task, "interrupted", INTERRUPTED), {}, None
    work = _batches[parcel.batch] = _batches.get(parcel.batch) or _WorkerBatch(parcel)
    if recording:
        write_atomically(work.recording, recording)
    work.running.add(running := asyncio.create_task(work.runner.run(task, lambda: None)))
    if work.idle:
        work.idle.cancel()
    try:
        await asyncio.wait([running])
        if running.cancelled():
            return TaskResult.of(task, "interrupted", INTERRUPTED), {}, None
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


async def _end(batch: str) -> Files:
    """Stops the batch's tasks, which Dask would let run on, and gives their records."""
    _ended.add(batch)
    if not (work := _batches.pop(batch, None)):
        return {}
    for running in (stopped := list(work.running)):
        running.cancel()
    await asyncio.gather(*stopped, return_exceptions=True)
    records = [work.take_record(each) for each in list((work.folder / RUNS).glob("*/")) if each.is_dir()]
    await work.aclose()
    return {name: data for files in records for name, data in files.items()}


async def _dismiss(batch: str) -> None:
    if (work := _batches.get(batch)) and not work.running:
        del _batches[batch]
        await work.aclose()
