"""Runs single tasks of a batch on Dask Distributed workers, with no shared disk."""

from __future__ import annotations

import asyncio
import contextlib
import uuid
from pathlib import Path
from typing import Any

import distributed

from browser_agent.core.addresses import public_part
from browser_agent.core.errors import BrowserAgentError, BrowserError, RecordError, SettingsError
from browser_agent.core.files import append_privately, write_atomically
from browser_agent.operators.browser.tabs.downloads import claim_file, safe_name

from .dask_worker import Files, Parcel, Sealed, end, run_once
from .local_runner import BatchSetup, Starting
from .results import INTERRUPTED, RUNS, TaskResult
from .tasks import Task

_WORKER_SECONDS = 60


class DaskRunner:
    def __init__(self, setup: BatchSetup, folder: Path, scheduler: str) -> None:
        settings = setup.settings
        uploads = {Path(file).name: Path(file).read_bytes() for file in settings.file}
        self._parcel = Parcel(
            uuid.uuid4().hex, setup, uploads, settings.storage_state.read_bytes() if settings.storage_state else None
        )
        self._folder, self._scheduler, self._recording = folder, scheduler, settings.recording
        self._client: Any = None
        self._started: dict[str, Starting] = {}
        self._connecting = asyncio.Lock()

    async def run(self, task: Task, starting: Starting) -> TaskResult:
        client, claim = await self._connect(), f"browser-agent-{uuid.uuid4().hex}"
        recording = (
            self._recording.read_text(encoding="utf-8") if self._recording and self._recording.exists() else None
        )
        starting(None)
        self._started[task.key] = starting
        future = client.submit(run_once, claim, Sealed((self._parcel, task, recording)), key=claim, pure=False)
        try:
            result, files, rewritten = await future
        except Exception as error:
            if isinstance(error, distributed.KilledWorker) or future.cancelled():
                return TaskResult.of(task, "interrupted", INTERRUPTED)
            return TaskResult.of(
                task, "error", f"The worker could not run it: {error}", acted=not isinstance(error, BrowserError)
            )
        finally:
            future.release()
        try:
            self._unpack(files)
            if self._recording and rewritten:
                self._recording.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self._recording, rewritten, private=False)
        except OSError as error:
            result.record_failure = str(RecordError.of(error, "The run record"))
            result.notices.append(result.record_failure)
        return result  # type: ignore[no-any-return]

    async def aclose(self) -> None:
        if self._client:
            with contextlib.suppress(OSError, TimeoutError):  # idle workers close their browsers by themselves
                async with asyncio.timeout(30):
                    records = await self._client.run(end, self._parcel.batch, on_error="ignore")
                for files, names in records.values():
                    self._unpack(files)
                    for key, name in names.items():
                        self._started[key](name)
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
