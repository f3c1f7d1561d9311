"""An agent's records and their reports, kept as clean as its redactor's latest knowledge."""

from __future__ import annotations

import asyncio
from collections import deque
from pathlib import Path

from browser_agent.core.errors import RecordError
from browser_agent.core.events import Ended, Event, Listener
from browser_agent.core.redactor import Redactor

from .record import RecordWriter
from .report import write_report

_RUNS_KEPT_CLEAN = 50


class RecordStore:
    def __init__(self, redactor: Redactor) -> None:
        self.are_kept = True
        """False where a host keeps only those of failures, and makes their reports itself."""
        self.writers: deque[RecordWriter] = deque(maxlen=_RUNS_KEPT_CLEAN)
        self.failure: RecordError | None = None
        """The first write that failed."""
        self._redactor = redactor

    def open(self, parent: str | Path) -> tuple[Path, Listener]:
        """The folder of a new run, and the listener that fills it."""
        writer = RecordWriter(parent, self._redactor)
        self.writers.append(writer)

        async def listen(event: Event) -> None:
            try:
                await write(event)
            except RecordError as error:
                self.failure = self.failure or error
                raise

        async def write(event: Event) -> None:
            writer(event)
            if isinstance(event, Ended):
                # An earlier task may have named a password that only this run typed.
                for each in self.writers:
                    if each.folder.exists() and (each.redact_again() or each is writer) and self.are_kept:
                        await asyncio.to_thread(_report, each.folder)

        return writer.folder, listen


def _report(folder: Path) -> None:
    try:
        write_report(folder)
    except OSError as error:
        raise RecordError.of(error, f"The report in {folder.parent}") from None
