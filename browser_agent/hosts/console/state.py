"""The console's state: one browser, the run in it, and what viewers are shown. No viewer is ever waited for."""

from __future__ import annotations

import asyncio
import contextlib
import tempfile
import uuid
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from browser_agent.agent import GUIAgent, make_agent
from browser_agent.core.actions import Operation
from browser_agent.core.capabilities import reader_of
from browser_agent.core.errors import BrowserAgentError, EndRun, SettingsError
from browser_agent.core.events import Ended, Event, screenshot_of
from browser_agent.core.files import write_atomically
from browser_agent.core.redactor import map_text
from browser_agent.core.targets import Element, Target
from browser_agent.hosts.examples import SHOP_PASSWORD, secrets_for
from browser_agent.models.factory import make_model
from browser_agent.operators.browser.operator import BrowserOperator
from browser_agent.operators.factory import AnyOperator, open_operator
from browser_agent.runs.record import Line, as_line
from browser_agent.settings import Settings

from .take_over import TakeOver
from .wording import in_console_words

RECORDING = "recording.json"
_FRAME_SECONDS = {"driving": 0.05, "idle": 0.5}
_DONE_BY_HAND = "I have done it in the browser. Look again and go on."


class ConsoleState:
    def __init__(self, settings: Settings, start_url: str | None, site_url: str | None) -> None:
        """`site_url` is that of the bundled shop, if it is served."""
        self.site_url = site_url
        self.settings = settings
        self.start_url = start_url
        self.lines: list[Line] = []
        """The current run's events. Replaced, never edited, so that a viewer can tell when to start again."""
        self.shots: list[bytes] = []
        self.frame = b""
        self.address = ""
        self.tabs: list[tuple[str, bool]] = []
        self.problem = ""
        self.question: dict[str, str] | None = None
        self.confirming = False
        self.runs_ended = 0
        self.viewers: set[asyncio.Event] = set()
        self._browser: AnyOperator | None = None
        self._agent: GUIAgent | None = None
        self._resources = contextlib.AsyncExitStack()
        self._opening = asyncio.Lock()
        self._run: asyncio.Task[None] | None = None
        self._paused = False
        self._take_over: TakeOver | None = None
        self._taking_over = False
        self._taken_over = False
        self._short_codes: list[tuple[Element, str]] = []
        self._answer: asyncio.Future[str | None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def mode(self) -> str:
        if self._take_over:
            return "driving"
        if self._taking_over:
            return "taking_over"
        if self._run is None:
            return "idle"
        if self._paused:
            return "paused"
        return "asking" if self.question else "running"

    @property
    def screen(self) -> str:
        screens = self.settings.screens
        return "browser" if not screens else "phone" if screens[0].startswith("android") else "desktop"

    @property
    def running(self) -> bool:
        return self._run is not None

    def changed(self) -> None:
        for viewer in self.viewers:
            viewer.set()

    def explain(self, error: BrowserAgentError) -> str:
        return in_console_words(self._agent.redactor.for_output(str(error)) if self._agent else str(error))

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Work that outlives the viewer who asked for it."""

        async def reporting() -> None:
            try:
                await work
            except BrowserAgentError as error:
                self.problem = self.explain(error)
            finally:
                self.changed()

        self._tasks.add(task := asyncio.create_task(reporting()))
        task.add_done_callback(self._tasks.discard)
        return task

    async def film(self) -> None:
        with contextlib.suppress(BrowserAgentError):  # the first run will report it
            await self._open()
        while True:
            if self.viewers and self._browser and self._agent and (shot := await self._browser.live_picture()):
                open_tabs = self._browser.inspector.tabs if isinstance(self._browser, BrowserOperator) else []
                address, tabs = self._agent.redactor.for_output((self._browser.address, open_tabs))
                if (shot.data, address, tabs) != (self.frame, self.address, self.tabs):
                    self.frame, self.address, self.tabs = shot.data, address, tabs
                    self.changed()
            await asyncio.sleep(_FRAME_SECONDS.get(self.mode, 0.25))

    def start(self, task: str, url: str, *, confirm: bool) -> None:
        if self._run or self._take_over or self._taking_over:
            raise SettingsError("Stop the run, or hand the browser back, before starting another.")
        self.confirming = confirm
        self._run = self.spawn(self._carry_out(task, url))
        self._run.add_done_callback(self._ended)

    def pause(self) -> None:
        self._paused = self.running
        if self._paused and self._agent:
            self._agent.pause()

    def resume(self, *, page_changed: bool = False) -> None:
        if self._take_over or self._taking_over:
            return
        self._paused = False
        if self._agent:
            self._agent.resume(page_changed=page_changed)

    def stop(self) -> None:
        if self._agent and self._agent.running:
            self._agent.stop()
        elif self._run:  # it is still opening its start page
            self._run.cancel()

    def take_over(self) -> None:
        self._taking_over = True
        self.pause()
        self.spawn(self._await_the_browser())

    async def _await_the_browser(self) -> None:
        try:
            browser, agent = await self._open()
            self.pause()
            await agent.between_actions()
            self._taken_over = True
            self._take_over = self._take_over or TakeOver(browser, agent.redactor)
        finally:
            self._taking_over = False

    async def pass_on_input(self, event: dict[str, Any]) -> None:
        if self._take_over:
            await self._take_over.use(event)

    async def hand_back(self) -> None:
        if self._take_over:
            await self._take_over.let_go()
            self._short_codes += self._take_over.short_codes
            self._take_over = None
            self.resume(page_changed=self.running)
            if question := self.question:  # an action that is let through now is dropped, as the page has changed
                self.answer(question["id"], _DONE_BY_HAND if question["kind"] == "question" else "yes")

    def answer(self, question: str, text: str | None) -> None:
        if self.question and self.question["id"] == question and self._answer and not self._answer.done():
            self._answer.set_result(text)

    def use_settings(self, settings: Settings) -> None:
        if self._run:
            raise SettingsError("The model cannot be changed during a run.")
        model = make_model(settings)
        self.settings = settings
        if self._agent:
            self._agent.use_model(model)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._resources.aclose()

    async def _open(self) -> tuple[AnyOperator, GUIAgent]:
        async with self._opening:
            if not (self._browser and self._agent and self._browser.alive):
                self._browser = None
                await self._resources.aclose()
                browser = await self._resources.enter_async_context(open_operator(self.settings, self.start_url))
                self._browser, self._agent = browser, make_agent(self.settings, browser)
                if self.site_url:  # the shop prints it on its page
                    self._agent.redactor.known_to_driver.add(SHOP_PASSWORD)
                await browser.begin(self._agent.gate().scope)  # the live view is masked from its first frame
            return self._browser, self._agent

    async def _carry_out(self, task: str, url: str) -> None:
        self.lines, self.shots, self._taken_over = [], [], False
        browser, agent = await self._open()
        if self._paused:  # while the browser was starting
            agent.pause()
        if url.strip() and isinstance(browser, BrowserOperator):
            await browser.goto(url)
        for field, code in list(self._short_codes):
            if await browser.value_of(field) != code:  # off the page, 123 is an ordinary number again
                agent.redactor.forget(code)
                self._short_codes.remove((field, code))
        with tempfile.TemporaryDirectory() as folder:
            recording = Path(folder, RECORDING)
            events = agent.stream(
                task,
                recording=recording if reader_of(browser) else None,
                replay="record",
                on_question=self._ask,
                confirm=self._confirm,
                max_steps=self.settings.max_steps,
                secrets=secrets_for(task, self.site_url),
            )
            async with contextlib.aclosing(events):
                known = agent.redactor.known
                async for event in events:
                    if known != agent.redactor.known:
                        known = agent.redactor.known
                        self.lines = agent.redactor.for_output(self.lines)
                    # What a person did is in no recording, so one with such a gap could not be replayed.
                    if isinstance(event, Ended) and event.result.record and recording.exists() and not self._taken_over:
                        write_atomically(event.result.record / RECORDING, recording.read_text(encoding="utf-8"))
                    self._show(event)

    def _ended(self, _: object) -> None:
        self._run, self._paused = None, False
        if self._agent:
            self._agent.records.writers.clear()  # so that nothing typed later rewrites a finished run
        self.runs_ended += 1
        self.resume()
        self.changed()

    def _show(self, event: Event) -> None:
        line = as_line(event)
        if shot := screenshot_of(event):
            line["image"] = {"number": len(self.shots), "width": shot.width, "height": shot.height}
            self.shots.append(shot.data)
        if isinstance(event, Ended):
            line["result"] = map_text(line["result"], in_console_words)
        self.lines.append(line)
        self.changed()

    async def _ask(self, text: str, kind: str = "question") -> str | None:
        self._answer = asyncio.get_running_loop().create_future()
        self.question = {"id": uuid.uuid4().hex, "kind": kind, "text": text}
        self.changed()
        try:
            return await self._answer
        finally:
            self.question = None
            self.changed()

    async def _confirm(self, action: Operation, target: Target | None) -> bool:
        is_allowed = not self.confirming or await self._ask(action.aimed_at(target), "confirm") == "yes"
        if not (is_allowed or self.settings.model):  # steps have no other way to go on
            raise EndRun("stopped", f"You refused this: {action.aimed_at(target)}.")
        return is_allowed
