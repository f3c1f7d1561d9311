"""The agent behind `gui_agent` under pytest-playwright-asyncio."""

from __future__ import annotations

from collections.abc import AsyncGenerator
from typing import TypeVar, Unpack

from playwright.async_api import Locator

from browser_agent.async_api import GUIAgent
from browser_agent.core.events import Event
from browser_agent.core.results import Result, RunFailed
from browser_agent.run_options import QuestionOptions, RunOptions

from .setting_up import Setup, TaskFailed

T = TypeVar("T")


class AgentInTest(GUIAgent):
    """Turns an unfinished task into a test failure."""

    setup: Setup

    async def run(self, task: str, **options: Unpack[RunOptions]) -> Result:
        __tracebackhide__ = True
        try:
            return await super().run(task, **self.setup.for_call(options))
        except RunFailed as failure:
            raise TaskFailed(failure.result) from None

    def stream(self, task: str, **options: Unpack[RunOptions]) -> AsyncGenerator[Event, None]:
        return super().stream(task, **self.setup.for_call(options))

    async def extract(self, question: str, schema: type[T], **options: Unpack[QuestionOptions]) -> T:
        __tracebackhide__ = True
        return await super().extract(question, schema, **self.setup.for_call(options))

    async def expect(self, statement: str, **options: Unpack[QuestionOptions]) -> None:
        __tracebackhide__ = True
        await super().expect(statement, **self.setup.for_call(options))

    async def locate(self, description: str, **options: Unpack[QuestionOptions]) -> Locator:
        __tracebackhide__ = True
        return await super().locate(description, **self.setup.for_call(options))
