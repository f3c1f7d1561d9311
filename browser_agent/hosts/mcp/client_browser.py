"""One client's browser, started at its first call."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from browser_agent.agent import GUIAgent, make_agent
from browser_agent.core.actions import Operation
from browser_agent.core.errors import (
    ActionFailed,
    BrowserAgentError,
    BrowserError,
    ScreenshotError,
    SettingsError,
    TargetError,
)
from browser_agent.core.gate import Gate
from browser_agent.core.placeholders import Secret, placeholder
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import Observation, Screenshot, View
from browser_agent.core.targets import Element, Target
from browser_agent.operators.browser.from_settings import open_browser
from browser_agent.operators.browser.operator import BrowserOperator
from browser_agent.operators.browser.pool import Pool
from browser_agent.settings import Settings

T = TypeVar("T")


def pinned_secrets(settings: Settings) -> dict[str, Secret]:
    """The client chooses the pages, so the first page that it opens must not decide where a secret may go."""
    secrets = settings.secrets()
    for name, secret in secrets.items():
        if not (secret.origins or settings.url):
            raise SettingsError(
                f"The secret {name} needs an origin. Give --url, or --secret {name}@https://example.com"
            )
    return {name: replace(secret, origins=secret.origins or [settings.url or ""]) for name, secret in secrets.items()}


class ClientBrowser:
    browser: BrowserOperator
    agent: GUIAgent
    gate: Gate

    def __init__(self, settings: Settings, *, own_context: bool) -> None:
        self.settings = settings
        self.redactor = Redactor()
        for name, secret in settings.secrets().items():  # a file may show one before any browser is open
            self.redactor.hide(secret.value, placeholder(name))
        self.marks: tuple[Element, ...] = ()
        self.capture: Screenshot | None = None
        """What points refer to, until another look takes its place."""
        self._own_context = own_context
        self._open: contextlib.AsyncExitStack | None = None
        self._turn = asyncio.Lock()
        self._calls: set[asyncio.Task[object]] = set()

    async def call(self, work: Callable[[], Awaitable[T]]) -> T:
        """One call at a time, in a task of its own: the SDK's way of cancelling would also cancel its clean-up."""

        async def in_turn() -> T:
            async with self._turn:
                try:
                    return await work()
                except BrowserError as error:
                    if not isinstance(error, ScreenshotError):
                        await self.close_browser()  # the next call starts another
                    raise

        task = asyncio.create_task(in_turn())
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            task.cancel()
            raise

    async def open_browser(self) -> None:
        if self._open:
            return
        settings = self.settings
        async with contextlib.AsyncExitStack() as stack:
            if self._own_context:
                pool = Pool(settings)
                stack.push_async_callback(pool.close)
                self.browser = await stack.enter_async_context(pool.operator(settings.url or ""))
                if settings.url:
                    await self.browser.goto(settings.url)
            else:
                self.browser = await stack.enter_async_context(open_browser(settings, settings.url))
            self.agent = make_agent(settings, self.browser, secrets=pinned_secrets(settings), tools=())
            self.redactor, self.gate = self.agent.redactor, self.agent.gate(downloads=settings.output / "downloads")
            await self.gate.open()
            self._open = stack.pop_all()

    async def await_downloads(self) -> None:
        if self._open:
            await self.browser.await_downloads()

    async def close_browser(self) -> None:
        stack, self._open, self.marks = self._open, None, ()
        if stack:
            async with stack:
                with contextlib.suppress(BrowserAgentError):
                    await self.gate.close(patient=False)

    async def close(self) -> None:
        for task in self._calls:
            task.cancel()
        async with self._turn:
            await self.close_browser()

    async def look(self, *, marks: bool) -> Observation:
        """What later calls are checked against. Numbers from an earlier look no longer count."""
        try:
            seen = await self.gate.observe(View(marks=marks))
        except ScreenshotError:
            seen = await self.gate.observe(View(marks=marks))
        self.marks, self.capture = seen.marks, None if marks else seen.screenshot
        return seen

    async def act(self, action: Operation) -> str:
        if self.browser.inspector.has_dialog:
            if action.kind != "answer_dialog":
                raise ActionFailed("A browser dialog is open. Answer it with browser_answer_dialog.")
            await self.gate.observe(View(screenshot=False))
        outcome = await self.gate.perform(action)
        if not outcome.ok:
            advice = " Call browser_get_clickable_elements again." if outcome.target_lost else ""
            raise ActionFailed(outcome.message + advice)
        advice = " Answer it with browser_answer_dialog." if outcome.effect.dialog else ""
        return outcome.message + advice

    async def target(self, index: int | None, selector: str | None = None) -> Target:
        if index is None and selector:
            return self.redactor.for_model(await self.browser.inspector.query(selector)).target
        if index is None or not 1 <= index <= len(self.marks):
            raise TargetError(f"There is no element {index}. Give an index from browser_get_clickable_elements.")
        return self.marks[index - 1].target
