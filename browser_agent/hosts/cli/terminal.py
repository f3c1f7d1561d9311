"""The terminal: progress and questions on stderr, data on stdout, signals, and exit statuses."""

from __future__ import annotations

import asyncio
import contextlib
import signal
import sys
import threading
from collections.abc import Coroutine
from typing import Any

from rich.console import Console
from rich.text import Text

from browser_agent.core.actions import Finished
from browser_agent.core.addresses import public_part
from browser_agent.core.events import Acted, Began, Decided, Ended, Event, Observed
from browser_agent.core.placeholders import fill
from browser_agent.core.results import Result
from browser_agent.core.text import counted, printable, shorten
from browser_agent.settings import Settings

NOT_FINISHED, WRONG_USAGE, INTERRUPTED, TERMINATED = 1, 2, 130, 143
console = Console(stderr=True, highlight=False, soft_wrap=True)
_terminated = threading.Event()


def say(*parts: str | tuple[str, str]) -> None:
    """Parts are text, or text and a style. None is ever read as markup or as an escape sequence."""
    console.print(
        Text.assemble(*(printable(part) if isinstance(part, str) else (printable(part[0]), part[1]) for part in parts))
    )


def complain(message: str) -> None:
    say(("Error: ", "bold red"), message)


def data(text: str) -> None:
    print(printable(text), flush=True)


class LiveLines:
    """A listener that prints each thought and action."""

    def __init__(self) -> None:
        self._discreet = False
        self._follows_steps = False

    def __call__(self, event: Event) -> None:
        if isinstance(event, Observed):
            # A thought about a sign-in form may name the password before typing shows it to be one.
            self._discreet = event.observation.asks_password
        elif isinstance(event, Began):
            self._follows_steps = True
        elif isinstance(event, Decided):
            for notice in event.decision.notices:
                say((f"    {notice}", "yellow"))
            if event.decision.problem:
                say((f"{event.step:>3} ✗ ", "red"), f"Unusable reply: {event.decision.problem}.")
            elif event.decision.raw and event.decision.thought and not self._discreet:
                say((f"{event.step:>3}   {shorten(' '.join(event.decision.thought.split()), 200)}", "dim"))
        elif isinstance(event, Ended) and event.result.status == "stopped":  # a signal leaves no result to show
            _say_where_the_report_is(event.result)
        elif isinstance(event, Acted):
            number = "" if self._follows_steps and isinstance(event.action, Finished) else event.step
            mark = (f"{number:>3} ✓ ", "green") if event.outcome.ok else (f"{number:>3} ✗ ", "red")
            say(mark, " ".join(event.outcome.line(event.action).split()))


def show_result(result: Result, *, as_json: bool) -> int:
    shown = {notice for step in result.steps for notice in step.decision.notices}
    for notice in (notice for notice in result.notices if notice not in shown):
        say((notice, "yellow"))
    for download in result.downloads:
        say(f"Downloaded {download.path}" if download.path else f"Download {download.name}: {download.note}")
    figures = f"{counted(result.step_count, 'step')}, {result.seconds:.1f} s"
    figures += f", {result.usage.tokens} tokens" if result.usage.tokens else ""
    figures += f" with {result.usage.cached_tokens} cached" if result.usage.cached_tokens else ""
    figures += f", ${result.usage.cost:.4f}" if result.usage.cost is not None else ""
    figures += f", {result.replay}" if result.replay else ""
    if result.status == "finished":
        say(("Finished" + (" and verified" if result.verified else ""), "bold green"), f" ({figures}).")
    else:
        say((f"Not finished ({result.status}, {figures}): ", "bold red"), fill(result.reason, result.values))
    _say_where_the_report_is(result)
    if as_json:
        print(result.model_dump_json(ensure_ascii=True), flush=True)
    elif result.answer is not None:
        data(str(result.answer))
    return 0 if result.status == "finished" else NOT_FINISHED


def _say_where_the_report_is(result: Result) -> None:
    if result.record and (report := result.record / "report.html").exists():
        say((f"Report: {report}", "dim"))


async def ask(question: str) -> str | None:
    """A line from the person at the terminal, or None if there is no answer."""
    loop = asyncio.get_running_loop()
    answer: asyncio.Future[str] = loop.create_future()

    def read() -> None:
        line = sys.stdin.readline()
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(lambda: None if answer.done() else answer.set_result(line))

    console.print(Text(printable(question) + " ", "bold"), end="")
    threading.Thread(target=read, daemon=True).start()  # an executor's thread would keep Ctrl-C from ending the program
    return (await answer).strip() or None


def drive(work: Coroutine[Any, Any, int]) -> None:
    """Runs a command to its exit status. Ctrl-C and SIGTERM cancel it, and it cleans up."""

    async def main() -> int:
        task = asyncio.current_task()
        assert task

        def terminate() -> None:
            _terminated.set()
            task.cancel()

        with contextlib.suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, terminate)
        return await work

    try:
        status = asyncio.run(main())
    except (KeyboardInterrupt, asyncio.CancelledError):
        say(("Interrupted.", "yellow"))
        status = status_after_signal()
    sys.exit(status)


def status_after_signal() -> int:
    return TERMINATED if _terminated.is_set() else INTERRUPTED


def announce_desktop(settings: Settings) -> None:
    if "desktop" in settings.screens:
        say(("The agent uses this desktop's mouse and keyboard. To stop a run, move the mouse.", "bold"))


def announce_utio(settings: Settings) -> None:
    if settings.utio:
        say(
            (f"UTIO is on: each task's text and your system's name are sent to {public_part(settings.utio)}.", "yellow")
        )
