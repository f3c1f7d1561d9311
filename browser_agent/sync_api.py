"""The blocking API: thin forwarding to the async core."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack

from playwright.sync_api import Locator, Page, Playwright, sync_playwright

from . import agent, public
from .batch import running
from .batch.results import BatchResult
from .batch.tasks import Source
from .bridge import Driver, apart_from_running_loop, has_running_loop, unwrap, user_callback, wrap
from .core.errors import SettingsError
from .core.events import Event
from .core.protocols import Model, Operator
from .core.results import Result, Usage
from .models.vision import VisionModel
from .operators.browser import operator
from .operators.browser.launch.opening import Opening
from .operators.browser.options import AttachOptions, LaunchOptions, PageOptions
from .operators.browser.page.markdown import PAGE_CHARACTERS, Readable
from .public import *  # noqa: F403
from .run_options import Options, QuestionOptions, RunOptions
from .sync_screens import AndroidOperator, DesktopOperator, ScreenOperator, VNCOperator
from .web_search import search as searching

__all__ = ["AndroidOperator", "BrowserOperator", "DesktopOperator", "GUIAgent", "VNCOperator", "run_batch", "search"]
__all__ += public.__all__

T = TypeVar("T")


class BrowserOperator:
    """Drives the caller's page. `launch` and `connect` give one that brings its own."""

    def __init__(self, page: Page, **options: Unpack[PageOptions]) -> None:
        if not isinstance(page, Page):
            raise SettingsError(
                "This BrowserOperator takes a sync Playwright page. For an async one, use browser_agent.async_api."
            )
        self._hold(operator.BrowserOperator(wrap(page), **options), Driver(page), contextlib.ExitStack())
        self.drive(self.core.start())

    @classmethod
    def launch(
        cls, url: str | None = None, *, playwright: Playwright | None = None, **options: Unpack[LaunchOptions]
    ) -> Self:
        """Starts a browser, headless by default. Pass `playwright` if this thread already runs one."""
        return cls._open(playwright, lambda driver: operator.BrowserOperator.launch(url, playwright=driver, **options))

    @classmethod
    def connect(
        cls,
        cdp_url: str,
        url: str | None = None,
        *,
        playwright: Playwright | None = None,
        **options: Unpack[AttachOptions],
    ) -> Self:
        """Attaches to a running Chromium: to its current tab, or to a new one if `url` is given."""
        return cls._open(
            playwright, lambda driver: operator.BrowserOperator.connect(cdp_url, url, playwright=driver, **options)
        )

    @property
    def page(self) -> Page:
        """The tab that the agent is in."""
        page: Page = unwrap(self.core.page)
        return page

    def markdown(self, page: int = 1, size: int = PAGE_CHARACTERS) -> Readable:
        """The main content as Markdown, in pages of at most `size` characters."""
        return self.drive(self.core.markdown(page, size))

    def close(self) -> None:
        """Closes what we opened, and nothing else."""
        if not self.core.closed:
            with self._resources:
                self.drive(self.core.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @classmethod
    def _open(cls, playwright: Playwright | None, opening: Callable[[Any], Opening[operator.BrowserOperator]]) -> Self:
        with contextlib.ExitStack() as resources:
            playwright = playwright or resources.enter_context(_thread_playwright())
            drive = Driver(playwright)
            opened = cls.__new__(cls)
            opened._hold(drive(opening(wrap(playwright))), drive, resources.pop_all())
            return opened

    def _hold(self, core: operator.BrowserOperator, drive: Driver, resources: contextlib.ExitStack) -> None:
        self.core, self.drive, self._resources = core, drive, resources


class GUIAgent:
    """With no `model`, uses the one in the settings, or else the built-in step model."""

    def __init__(
        self,
        browser: BrowserOperator | ScreenOperator | Operator,
        model: Model | None = None,
        *,
        planner: VisionModel | None = None,
        **options: Unpack[Options],
    ) -> None:
        if isinstance(browser, Page):
            raise SettingsError("GUIAgent takes an operator. Wrap the page: GUIAgent(BrowserOperator(page)).")
        self._browser = browser if isinstance(browser, BrowserOperator | ScreenOperator) else None
        self._drive = self._browser.drive if self._browser else Driver()
        core = browser.core if isinstance(browser, BrowserOperator | ScreenOperator) else browser
        self.core = agent.GUIAgent(core, model, planner=planner, **_bridged(options))

    @property
    def usage(self) -> Usage:
        """Of all runs and questions so far."""
        return self.core.usage

    def run(self, task: str, **options: Unpack[RunOptions]) -> Result:
        """Returns the result if the task finished, and raises `RunFailed` otherwise."""
        __tracebackhide__ = True
        return self._drive(self.core.run(task, **_bridged(options)))

    def stream(self, task: str, **options: Unpack[RunOptions]) -> Iterator[Event]:
        """The same run as events. The last is `Ended`, whatever the status. Leaving the loop stops the run."""
        events = self.core.stream(task, **_bridged(options))
        try:
            while (event := self._drive(anext(events, None))) is not None:
                yield event
        finally:
            if not (self._browser and self._browser.core.closed):  # its loop would be gone
                self._drive(events.aclose())

    def pause(self) -> None:
        """Holds the run before its next action. Like `resume` and `stop`, safe from any thread."""
        self.core.pause()

    def resume(self, *, page_changed: bool = False) -> None:
        """With `page_changed`, what the model decided before the pause is dropped, and it looks again."""
        self.core.resume(page_changed=page_changed)

    def stop(self) -> None:
        """Ends the run at once, as `stopped`."""
        self.core.stop()

    def extract(self, question: str, schema: type[T], **options: Unpack[QuestionOptions]) -> T:
        """Typed data from the whole page. `schema` is a pydantic model, or any type that pydantic can check."""
        __tracebackhide__ = True
        return self._drive(self.core.extract(question, schema, **options))

    def expect(self, statement: str, **options: Unpack[QuestionOptions]) -> None:
        """Raises `AssertionError` unless the page clearly shows that `statement` is true."""
        __tracebackhide__ = True
        self._drive(self.core.expect(statement, **options))

    def locate(self, description: str, **options: Unpack[QuestionOptions]) -> Locator:
        """A Playwright locator for the one element that `description` means. Raises `TargetError`."""
        __tracebackhide__ = True
        locator: Locator = unwrap(self._drive(self.core.locate(description, **options)))
        return locator


def run_batch(source: Source, output: str | Path, **options: Unpack[running.BatchOptions]) -> BatchResult:
    """Runs the rows of a file, or the given mappings. Run again with the same `output`, it carries on."""
    return _run_alone(running.run_batch(source, output, **options))


def search(
    query: str, engine: searching.Engine = "duckduckgo", **options: Unpack[searching.SearchOptions]
) -> list[searching.SearchResult]:
    """An empty list means that the engine said it found nothing. A block or a CAPTCHA raises `SearchError`."""
    return _run_alone(searching.search(query, engine, **options))


def _run_alone(work: Coroutine[Any, Any, T]) -> T:
    """For work that shares no Playwright object with its caller."""
    return apart_from_running_loop(lambda: asyncio.run(work))


def _bridged(options: Any) -> Any:
    callbacks = ("verify", "confirm", "on_question", "on_event")
    return {name: user_callback(value) if name in callbacks and value else value for name, value in options.items()}


class _Shared(threading.local):
    playwright: Playwright | None = None
    users = 0


_shared = _Shared()


@contextlib.contextmanager
def _thread_playwright() -> Iterator[Playwright]:
    """A thread can run one sync Playwright only, so its operators share it."""
    if _shared.playwright is None:
        if has_running_loop():
            raise SettingsError(
                "This thread already runs an event loop. In async code or a notebook, use browser_agent.async_api.\n"
                "Inside sync_playwright() or a pytest-playwright test, pass playwright=, or use BrowserOperator(page)."
            )
        _shared.playwright = sync_playwright().start()
    _shared.users += 1
    try:
        yield _shared.playwright
    finally:
        _shared.users -= 1
        if not _shared.users:
            playwright, _shared.playwright = _shared.playwright, None
            playwright.stop()
