"""The agent behind the `gui_agent` fixture."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Unpack

import pytest
from playwright.sync_api import Page

from ..agent import RunOptions
from ..browser.options import PageOptions
from ..core.errors import RunFailed
from ..core.protocols import Model
from ..core.results import Result
from ..core.text import printable
from ..runs.record import run_folders
from ..runs.report import write_report
from ..settings import load_settings
from ..sync_api import BrowserOperator, GUIAgent
from .pytest_plugin import FAILED, REPORT_PROPERTY

_LAST_STEPS = 5
_RECORDS = "browser-agent"


class TaskFailed(RunFailed, AssertionError):
    """An unfinished task, told with its last steps."""

    def __str__(self) -> str:
        lines = [line for step in self.result.steps[-_LAST_STEPS:] for line in step.lines()]
        steps = ["Last steps:", *(f"  {line}" for line in lines)] if lines else []
        return printable("\n".join([f"The task did not finish ({self.result.status}): {self.result.reason}", *steps]))


class AgentInTest(GUIAgent):
    def run(self, task: str, **options: Unpack[RunOptions]) -> Result:
        __tracebackhide__ = True
        try:
            return super().run(task, **options)
        except RunFailed as failure:
            raise TaskFailed(failure.result) from None


@contextlib.contextmanager
def agent_for_test(
    request: pytest.FixtureRequest, page: Page, model: Model | None, given: dict[str, Any]
) -> Iterator[GUIAgent]:
    settings = load_settings()
    options: Any = {"planner": settings.make_planner(), **settings.agent_options(), **settings.page_options(), **given}
    page_options = {name: options.pop(name) for name in PageOptions.__annotations__}
    output = Path(request.getfixturevalue("output_path"))
    page_options["downloads"] = page_options["downloads"] or output / "downloads"
    with BrowserOperator(page, **page_options) as browser:
        browser.core.base_url = request.getfixturevalue("browser_context_args").get("base_url")
        agent = AgentInTest(browser, model or settings.make_model(), **{"record": output / _RECORDS, **options})
        agent.core.records.with_reports = "record" in options
        yield agent
    _keep_if_failed(request, output / _RECORDS)


def _keep_if_failed(request: pytest.FixtureRequest, records: Path) -> None:
    if request.node.stash.get(FAILED, False):
        for folder in run_folders(records):
            request.node.user_properties.append((REPORT_PROPERTY, str(write_report(folder))))
        return
    shutil.rmtree(records, ignore_errors=True)
    with contextlib.suppress(OSError):
        records.parent.rmdir()
