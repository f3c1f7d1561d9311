"""`gui_agent` for pytest-playwright-asyncio."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Any

import pytest
import pytest_asyncio


@pytest_asyncio.fixture(loop_scope="session")  # the loop of that plugin's `page`
async def gui_agent(
    request: pytest.FixtureRequest, page: Any, gui_agent_model: Any, gui_agent_args: dict[str, Any]
) -> AsyncIterator[Any]:
    """An agent on pytest-playwright-asyncio's `page`. A task that does not finish fails the test."""
    from browser_agent.async_api import BrowserOperator

    from .async_agent import AgentInTest
    from .setting_up import Setup

    setup = Setup(request, gui_agent_model, gui_agent_args)
    async with BrowserOperator(page, **setup.for_page) as browser:
        agent = AgentInTest(browser, setup.model, **setup.options)
        agent.setup = setup
        with setup.running(browser, agent):
            yield agent
