"""The agent behind the `gui_agent` fixture."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, Unpack

import pytest
from playwright.sync_api import Locator, Page

from browser_agent.core.events import Event
from browser_agent.core.protocols import Model
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import Result, RunFailed
from browser_agent.core.text import printable
from browser_agent.models.api.endpoint import OPENAI_URL
from browser_agent.models.capabilities import FollowsSteps
from browser_agent.models.factory import make_model, make_planner
from browser_agent.models.vision import VisionModel
from browser_agent.operators.browser.from_settings import page_options
from browser_agent.operators.browser.options import PageOptions
from browser_agent.replay.templates import digest
from browser_agent.run_options import QuestionOptions, RunOptions, options_from
from browser_agent.runs.report import write_report
from browser_agent.settings import load_settings
from browser_agent.sync_api import BrowserOperator, GUIAgent

from .keys import FAILED, REDACTORS, REPLAY_PROPERTY, REPORT_PROPERTY, VERDICTS

T = TypeVar("T")
_LAST_STEPS = 5


class TaskFailed(RunFailed, AssertionError):
    """An unfinished task, told with its last steps."""

    def __str__(self) -> str:
        lines = [line for step in self.result.steps[-_LAST_STEPS:] for line in step.lines()]
        steps = ["Last steps:", *(f"  {line}" for line in lines)] if lines else []
        return printable("\n".join([f"The task did not finish ({self.result.status}): {self.result.reason}", *steps]))


class AgentInTest(GUIAgent):
    """Gives each call a recording of its own, and turns an unfinished task into a test failure."""

    recordings: Iterator[Path]
    given_secrets: Redactor

    def run(self, task: str, **options: Unpack[RunOptions]) -> Result:
        __tracebackhide__ = True
        try:
            return super().run(task, **self._recorded(options))
        except RunFailed as failure:
            raise TaskFailed(failure.result) from None

    def stream(self, task: str, **options: Unpack[RunOptions]) -> Iterator[Event]:
        return super().stream(task, **self._recorded(options))

    def extract(self, question: str, schema: type[T], **options: Unpack[QuestionOptions]) -> T:
        __tracebackhide__ = True
        return super().extract(question, schema, **self._recorded(options))

    def expect(self, statement: str, **options: Unpack[QuestionOptions]) -> None:
        __tracebackhide__ = True
        super().expect(statement, **self._recorded(options))

    def locate(self, description: str, **options: Unpack[QuestionOptions]) -> Locator:
        __tracebackhide__ = True
        return super().locate(description, **self._recorded(options))

    def _recorded(self, options: Any) -> Any:
        _hide_secrets(self.given_secrets, options)
        path = next(self.recordings)
        # The built-in model costs nothing, so it needs no recording. One that a vision model made is still replayed.
        return (
            {"recording": path, **options}
            if path.exists() or not isinstance(self.core.model, FollowsSteps)
            else options
        )


@contextlib.contextmanager
def agent_for_test(
    request: pytest.FixtureRequest, page: Page, model: Model | None, given: dict[str, Any]
) -> Iterator[GUIAgent]:
    given_secrets = Redactor()
    _hide_secrets(given_secrets, given)
    request.node.stash[REDACTORS] = [given_secrets]
    settings = load_settings(replay=request.config.getoption("agent_replay"))
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    settings.replay = settings.replay or ("strict" if in_ci else "auto")
    options: Any = {**options_from(settings), **page_options(settings), **given}
    for_page = {name: options.pop(name) for name in PageOptions.__annotations__}
    output = Path(request.getfixturevalue("output_path"))
    for_page["downloads"] = for_page["downloads"] or output / "downloads"
    if options["replay"] == "strict" and settings.model:  # it is never called, so it need not be set up here
        model = model or VisionModel(settings.model, base_url=OPENAI_URL, api_key="", family="general")
    elif "planner" not in options:
        options["planner"] = make_planner(settings)
    with BrowserOperator(page, **for_page) as browser:
        browser.core.base_url = request.getfixturevalue("browser_context_args").get("base_url")
        agent = AgentInTest(browser, model or make_model(settings), **{"record": output, **options})
        agent.recordings, agent.given_secrets = _recordings(request.node), given_secrets
        request.node.stash[REDACTORS].append(agent.core.redactor)
        agent.core.records.with_reports = "record" in options
        yield agent
    verdict = next((each for each in VERDICTS if agent.core.replays[each]), "")
    request.node.user_properties.append((REPLAY_PROPERTY, [verdict, agent.usage.calls]))
    if "record" not in options:
        _keep_if_failed(request, [writer.folder for writer in agent.core.records.writers])


def _hide_secrets(redactor: Redactor, options: dict[str, Any]) -> None:
    """The agent learns of a secret only once its options have been accepted."""
    secrets = options.get("secrets")
    for secret in secrets.values() if isinstance(secrets, Mapping) else ():
        if isinstance(value := getattr(secret, "value", secret), str):
            redactor.hide(value)


def _recordings(test: pytest.Item) -> Iterator[Path]:
    name = re.sub(r"\[chromium\]$|(?<=\[)chromium-|-chromium(?=[\]-])", "", test.nodeid.partition("::")[2]).replace(
        "::", "."
    )
    safe = re.sub(r"[^a-z0-9_.\[\]-]+", "_", name.lower())[:100]
    # Tests whose names differ only in what a file name cannot hold must not share a file.
    stem = safe if safe == name else f"{safe}-{digest(name)[:8]}"
    return (test.path.parent / "recordings" / test.path.stem / f"{stem}-{call}.json" for call in itertools.count(1))


def _keep_if_failed(request: pytest.FixtureRequest, folders: list[Path]) -> None:
    for folder in filter(Path.exists, folders):
        if request.node.stash.get(FAILED, False):
            request.node.user_properties.append((REPORT_PROPERTY, str(write_report(folder))))
        else:
            shutil.rmtree(folder)
            with contextlib.suppress(OSError):  # tests with similar names share an output folder
                folder.parent.rmdir()
