"""Runs a batch: what is not done yet, so many at a time."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from pydantic import InstanceOf, SkipValidation
from typing_extensions import TypedDict

from browser_agent.core.errors import RecordError, SettingsError, missing_extra
from browser_agent.core.hosts import HostPatterns
from browser_agent.core.options import checked, closed
from browser_agent.core.placeholders import declare_secrets
from browser_agent.core.protocols import Model
from browser_agent.models.capabilities import FollowsSteps
from browser_agent.models.factory import make_model, make_planner
from browser_agent.operators.screen.from_settings import screens_in
from browser_agent.replay import recording
from browser_agent.run_options import Secrets, check_files
from browser_agent.settings import Settings, load_settings

from .local_runner import BatchSetup, LocalRunner
from .results import BatchResult, Ledger, TaskResult
from .summaries import write_summaries
from .tasks import Defaults, Source, Task, load_tasks

if TYPE_CHECKING:
    from .dask_runner import DaskRunner

_TRIES_TO_RECORD = 3


@closed
class BatchOptions(TypedDict, total=False):
    task: str | None
    """One task for all rows."""
    workers: int | None
    retry: bool
    """Run unfinished tasks again if they sent no write."""
    retry_acted: bool
    """Run all unfinished tasks again."""
    scheduler: str | None
    model: SkipValidation[Model | None]
    secrets: Secrets
    settings: InstanceOf[Settings] | Mapping[str, Any]
    """Any of the command line's settings, by name."""
    on_progress: Callable[[TaskResult | None, int, int], object]
    """Called at the start with None, and with each result; then how many are done, and of how many."""


async def run_batch(source: Source, output: str | Path, **options: Unpack[BatchOptions]) -> BatchResult:
    """Runs the rows of a file, or the given mappings. Run again with the same `output`, it carries on."""
    options = checked(BatchOptions, options, "run_batch", hint=" Settings go in settings={...}.")
    setup = _setup(options)
    settings, folder = setup.settings, Path(output).absolute()
    if screens_in(settings) and options.get("scheduler"):
        raise SettingsError("--scheduler applies to browsers. Screens are all driven from this machine.")
    if (workers := options.get("workers")) is None:
        workers = len(settings.screens) or 4
    if workers < 1:
        raise SettingsError("workers must be at least 1.")
    defaults = Defaults(options.get("task"), settings.url, setup.secrets, _checker(setup), not settings.screens)
    tasks = load_tasks(source, defaults)
    if settings.recording and len({task.text for task in tasks}) > 1:
        raise SettingsError("A recording is of one task. Give that with --task, and let the columns fill it in.")
    ledger = Ledger(folder)
    runner = _runner(setup, folder, options.get("scheduler"))
    report = options.get("on_progress", lambda *_: None)
    with ledger.opened(tasks):
        waiting = [task for task in tasks if _is_due(ledger.result_of(task), options)]
        done = len(tasks) - len(waiting)
        report(None, done, len(tasks))

        async def run(task: Task) -> TaskResult:
            nonlocal done
            ledger.note_end(result := await runner.run(task, functools.partial(ledger.note_start, task)))
            done += 1
            report(result, done, len(tasks))
            if result.record_failure:
                raise RecordError(f"{result.record_failure} Run the batch again to carry on.")
            return result

        try:
            async with contextlib.aclosing(runner):
                await _run_all(
                    waiting, run, workers, record_first=bool(settings.recording) and settings.replay != "off"
                )
        finally:
            ledger.tidy(tasks)
            results = [
                ledger.result_of(task) or TaskResult.of(task, "stopped", "It has not been run yet.", acted=False)
                for task in tasks
            ]
            write_summaries(folder, results)
    return BatchResult(results, folder)


async def _run_all(waiting: Sequence[Task], run: Callable[[Task], Any], workers: int, *, record_first: bool) -> None:
    queue = iter(waiting)
    # Tasks run one at a time until there is a recording, so that the model is paid once.
    for _, task in zip(range(_TRIES_TO_RECORD if record_first else 0), queue, strict=False):
        if (await run(task)).replay:
            break
    errors: list[Exception] = []

    async def work() -> None:
        # After an error, the tasks that are running end properly, and no more are started.
        while not errors and (task := next(queue, None)):
            try:
                await run(task)
            except Exception as error:
                errors.append(error)

    async with asyncio.TaskGroup() as group:
        for _ in range(min(workers, len(waiting))):
            group.create_task(work())
    if errors:
        raise errors[0]


def _is_due(result: TaskResult | None, options: BatchOptions) -> bool:
    if result is None or result.status == "finished":
        return result is None
    if options.get("retry_acted"):
        return True
    return not result.may_have_acted and (options.get("retry", False) or result.status == "stopped")


def _setup(options: BatchOptions) -> BatchSetup:
    given = options.get("settings", {})
    settings = given if isinstance(given, Settings) else load_settings(**given)
    if settings.profile:
        raise SettingsError("Tasks of a batch share no profile. To start each signed in, use --storage-state.")
    if settings.storage_state and not settings.storage_state.is_file():
        raise SettingsError(f"The storage state {settings.storage_state} does not exist.")
    check_files(settings.file)
    secrets = declare_secrets({**settings.secrets(), **options.get("secrets", {})})
    return BatchSetup(settings, options.get("model") or make_model(settings), make_planner(settings), secrets)


def _checker(setup: BatchSetup) -> Callable[[str, str], None]:
    settings = setup.settings
    hosts = HostPatterns(settings.allow or ["*"])
    recorded = settings.recording and settings.replay in (None, "auto", "strict") and recording.load(settings.recording)
    parse = functools.cache(setup.model.steps) if isinstance(setup.model, FollowsSteps) else None

    def check(task: str, url: str) -> None:
        if url and not hosts.allows(url):
            raise SettingsError("its url is not on the allow-list")
        if parse and not (setup.planner or recorded):
            parse(task)

    return check


def _runner(setup: BatchSetup, folder: Path, scheduler: str | None) -> LocalRunner | DaskRunner:
    if not scheduler:
        return LocalRunner(setup, folder)
    try:
        from .dask_runner import DaskRunner
    except ModuleNotFoundError:
        raise missing_extra("--scheduler", "dask") from None
    return DaskRunner(setup, folder, scheduler)
