"""`gui_agent` for pytest-playwright."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest


@pytest.fixture
def gui_agent(
    request: pytest.FixtureRequest, page: Any, gui_agent_model: Any, gui_agent_args: dict[str, Any]
) -> Iterator[Any]:
    """An agent on pytest-playwright's `page`. A task that does not finish fails the test."""
    from browser_agent.sync_api import BrowserOperator

    from .agent import AgentInTest
    from .setting_up import Setup

    setup = Setup(request, gui_agent_model, gui_agent_args)
    with BrowserOperator(page, **setup.for_page) as browser:
        agent = AgentInTest(browser, setup.model, **setup.options)
        agent.setup = setup
        with setup.running(browser.core, agent.core):
            yield agent
