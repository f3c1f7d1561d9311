"""What a batch's tasks came to, and the ledger that lets it carry on after a kill."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from browser_agent.core.addresses import SIGN_IN
from browser_agent.core.errors import RecordError, SettingsError, Status
from browser_agent.core.files import append_privately, make_private_folder, read_json_lines, write_atomically
from browser_agent.runs.record import read_record
from browser_agent.runs.report import BATCH_LEDGER, REPORT, write_report

from .tasks import Task

VERSION = 1
RESULTS = "results.jsonl"
INTERRUPTED = "It was cut off while running, and may have acted. Check, then use --retry-acted to run it again."
RUNS = "runs"


class TaskResult(BaseModel):
    version: int = VERSION
    id: str
    row: str = ""
    """Where it is in the file."""
    status: Status | Literal["interrupted"]
    reason: str = ""
    answer: str | None = None
    verified: bool | None = None
    task: str = ""
    values: dict[str, str] = {}
    """Those of the row that the run used."""
    url: str = ""
    steps: int = 0
    model_calls: int = 0
    tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None
    seconds: float = 0
    replay: str | None = None
    notices: list[str] = []
    report: str | None = None
    """Relative to the batch's folder."""
    may_have_acted: bool = True
    """False only if it is known to have sent no write."""
    record_failure: str = Field(default="", exclude=True)
    """Why its record could not be written, which ends the batch."""
    key: str
    fingerprint: str
    attempt: int = 1

    @classmethod
    def of(cls, task: Task, status: Status | Literal["interrupted"], reason: str, *, acted: bool = True) -> TaskResult:
        # Without the task's text: only a run can tell whether that holds a password.
        return cls(
            id=task.id,
            row=task.row,
            key=task.key,
            fingerprint=task.fingerprint,
            status=status,
            reason=reason,
            may_have_acted=acted,
        )


@dataclass(frozen=True)
class BatchResult:
    results: Sequence[TaskResult]
    """In the order of the rows, with those that earlier runs of the batch completed."""
    folder: Path

    @property
    def ok(self) -> bool:
        return all(result.status == "finished" for result in self.results)

    def __bool__(self) -> bool:
        return self.ok


class Ledger:
    """A task is noted on disk before it first acts and when it ends, so a start with no end is an interruption."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._latest: dict[str, TaskResult] = {}
        self._attempts: dict[str, int] = {}
        self._records: dict[str, str | None] = {}
        self._begun: set[str] = set()

    @contextlib.contextmanager
    def opened(self, tasks: Sequence[Task]) -> Iterator[None]:
        with self._writing():
            if self.folder.exists() and any(self.folder.iterdir()) and not (self.folder / BATCH_LEDGER).exists():
                raise SettingsError(
                    f"{self.folder} holds other files. Give a batch a folder of its own, with --output."
                )
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            append_privately(self.folder / BATCH_LEDGER, b"\n")  # ends a line that a kill cut short
            make_private_folder(self.folder)
        try:
            lock = FileLock(self.folder / ".lock", thread_local=False).acquire(timeout=0)
        except Timeout:
            raise SettingsError(f"Another batch is running in {self.folder}.") from None
        with lock:
            self._read()
            self._check(tasks)
            self.tidy(tasks)
            yield

    def result_of(self, task: Task) -> TaskResult | None:
        result = self._latest.get(task.key)
        return result and result.model_copy(update={"id": task.id, "row": task.row})

    def note_start(self, task: Task, record: str | None) -> None:
        """`record` names its folder. Where that is known only later, this is called again."""
        attempt = self._attempt(task.key)
        self._append(
            BATCH_LEDGER, json.dumps({"version": VERSION, "key": task.key, "attempt": attempt, "record": record})
        )
        self._begin(task.key)
        self._records[task.key] = record

    def _attempt(self, key: str) -> int:
        return self._attempts.get(key, 0) + (key not in self._begun)

    def _begin(self, key: str) -> None:
        self._attempts[key] = self._attempt(key)
        self._begun.add(key)

    def note_end(self, result: TaskResult) -> None:
        self._begin(result.key)
        result.attempt = self._attempts[result.key]
        self._latest[result.key] = result
        self._append(RESULTS, result.model_dump_json(ensure_ascii=True))

    def _read(self) -> None:
        files = [self.folder / name for name in (BATCH_LEDGER, RESULTS)]
        starts, ends = (read_json_lines(file) if file.exists() else [] for file in files)
        if any(line.get("version") != VERSION for line in (*starts, *ends)):
            raise SettingsError(f"The results in {self.folder} have another format version. Upgrade browser-agent.")
        self._latest = {line["key"]: TaskResult.model_validate(line) for line in ends}
        self._attempts = {
            line["key"]: line["attempt"] for line in sorted(ends + starts, key=lambda line: line["attempt"])
        }
        self._records = {line["key"]: line.get("record") for line in starts}

    def _check(self, tasks: Sequence[Task]) -> None:
        keys = {task.key for task in tasks}
        gone = [self._latest.get(key) for key in self._attempts.keys() - keys]
        if keys - self._attempts.keys() and any(
            not each or each.status in ("finished", "interrupted") for each in gone
        ):
            raise SettingsError(
                f"Rows that have run in {self.folder} are gone and others are new, so an edited row might run twice.\n"
                "Keep the old rows as they were, or use another --output."
            )
        for task in tasks:
            if (
                (done := self._latest.get(task.key))
                and done.status == "finished"
                and done.fingerprint != task.fingerprint
            ):
                raise SettingsError(
                    f"The task with id {task.id} has changed since it finished in {self.folder}. "
                    "Give it a new id, or use another --output."
                )

    def tidy(self, tasks: Sequence[Task]) -> None:
        """Marks what was cut off, and leaves one line for each task."""
        for task in tasks:
            attempt, last = self._attempts.get(task.key, 0), self._latest.get(task.key)
            if attempt > (last.attempt if last else 0):
                self._latest[task.key] = TaskResult.of(task, "interrupted", INTERRUPTED).model_copy(
                    update={"attempt": attempt, **self._told_by_record(task)}
                )
        ordered = {task.key: result for task in tasks if (result := self.result_of(task))}
        lines = (*ordered.values(), *(result for key, result in self._latest.items() if key not in ordered))
        with self._writing():
            write_atomically(
                self.folder / RESULTS, "".join(each.model_dump_json(ensure_ascii=True) + "\n" for each in lines)
            )

    def _told_by_record(self, task: Task) -> dict[str, object]:
        told: dict[str, object] = {"url": SIGN_IN.sub("", task.url)}
        if name := self._records.get(task.key):
            folder = self.folder / RUNS / Path(name).name
            with contextlib.suppress(SettingsError, OSError, LookupError):  # it may have been cut off too
                events = read_record(folder).events
                told |= {"task": events[0]["task"], "steps": max(event.get("step", 0) for event in events)}
                if not (folder / REPORT).exists():
                    write_report(folder)
                told["report"] = f"{RUNS}/{folder.name}/{REPORT}"
        return told

    def _append(self, name: str, line: str) -> None:
        with self._writing():
            append_privately(self.folder / name, line.encode() + b"\n", durable=True)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RecordError.of(error, f"The batch's results in {self.folder}") from None
