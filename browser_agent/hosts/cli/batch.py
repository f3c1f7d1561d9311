"""`browser-agent batch`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Unpack

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from browser_agent.batch.results import TaskResult
from browser_agent.batch.running import BatchOptions, run_batch
from browser_agent.batch.summaries import INDEX
from browser_agent.core.text import counted
from browser_agent.settings import Settings

from .terminal import NOT_FINISHED, announce_desktop, console, data, say


async def run_batch_command(settings: Settings, file: Path, /, **options: Unpack[BatchOptions]) -> int:
    folder = settings.output if "output" in settings.model_fields_set else settings.output / f"batch-{file.stem}"
    announce_desktop(settings)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=None)

        def show(result: TaskResult | None, done: int, total: int) -> None:
            progress.update(bar, completed=done, total=total)
            if result is None and done:
                say(f"{done} of {total} tasks were run before, and are not repeated.")
            elif result:
                mark = ("✓", "green") if result.status == "finished" else ("✗", "red")
                detail = " ".join(filter(None, [result.reason.partition("\n")[0], *result.notices]))
                say((f"{done}/{total} ", "dim"), mark, f" {result.id}: {result.status}. {detail}".rstrip())

        options |= {"settings": settings, "on_progress": show}
        batch = await run_batch(file, folder, **options)
    counts = ", ".join(
        f"{count} {status}" for status, count in Counter(each.status for each in batch.results).most_common()
    )
    unfinished = Counter(each.may_have_acted for each in batch.results if each.status != "finished")
    say(
        (f"{counts}.", "bold green" if batch.ok else "bold red"),
        f" {unfinished[False]} sent no write, and can be run again with --retry." if unfinished[False] else "",
        f" {unfinished[True]} may have acted: check the site before --retry-acted." if unfinished[True] else "",
    )
    if costs := [each.cost for each in batch.results if each.cost is not None]:
        say(f"{counted(len(costs), 'task')} cost ${sum(costs):.4f}.")
    data(str(batch.folder / INDEX))
    return 0 if batch.ok else NOT_FINISHED
