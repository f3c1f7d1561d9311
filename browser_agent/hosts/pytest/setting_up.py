"""What the blocking and the async `gui_agent` share."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pytest

from browser_agent.agent import GUIAgent
from browser_agent.core.protocols import Model
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import RunFailed
from browser_agent.core.text import printable
from browser_agent.models.api.endpoint import OPENAI_URL
from browser_agent.models.capabilities import FollowsSteps
from browser_agent.models.factory import make_model, make_planner
from browser_agent.models.vision import VisionModel
from browser_agent.operators.browser.from_settings import page_options
from browser_agent.operators.browser.operator import BrowserOperator
from browser_agent.operators.browser.options import PageOptions
from browser_agent.replay.templates import digest
from browser_agent.run_options import options_from
from browser_agent.runs.report import write_report
from browser_agent.settings import load_settings

from .keys import FAILED, OUTPUT, REDACTORS, REPLAY_PROPERTY, REPORT_PROPERTY, VERDICTS

_LAST_STEPS = 5


class TaskFailed(RunFailed, AssertionError):
    """An unfinished task, told with its last steps."""

    def __str__(self) -> str:
        lines = [line for step in self.result.steps[-_LAST_STEPS:] for line in step.lines()]
        steps = ["Last steps:", *(f"  {line}" for line in lines)] if lines else []
        return printable("\n".join([f"The task did not finish ({self.result.status}): {self.result.reason}", *steps]))


class Setup:
    """One test's options, recordings and records."""

    def __init__(self, request: pytest.FixtureRequest, model: Model | None, given: dict[str, Any]) -> None:
        self._request, self._recordings, self._given_secrets = request, _recordings(request.node), Redactor()
        _hide_secrets(self._given_secrets, given)
        request.node.stash[REDACTORS] = [self._given_secrets]
        settings = load_settings(replay=request.config.getoption("agent_replay"))
        in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
        settings.replay = settings.replay or ("strict" if in_ci else "auto")
        options: Any = {**options_from(settings), **page_options(settings), **given}
        self.for_page: Any = {name: options.pop(name) for name in PageOptions.__annotations__}
        output = request.node.stash[OUTPUT] = Path(request.getfixturevalue("output_path"))
        self.for_page["downloads"] = self.for_page["downloads"] or output / "downloads"
        if options["replay"] == "strict" and settings.model:  # it is never called, so it need not be set up here
            model = model or VisionModel(settings.model, base_url=OPENAI_URL, api_key="", family="general")
        elif "planner" not in options:
            options["planner"] = make_planner(settings)
        self.model = model or make_model(settings)
        self.options: Any = {"record": output, **options}
        self._locale = settings.locale
        self._keeps_records = "record" in options

    @contextlib.contextmanager
    def running(self, browser: BrowserOperator, agent: GUIAgent) -> Iterator[None]:
        request = self._request
        browser.base_url = request.getfixturevalue("browser_context_args").get("base_url")
        browser.read_dates_as(request.getfixturevalue("browser_context_args").get("locale") or self._locale)
        browser.trace_is_scrubbed = request.config.getoption("--tracing") != "off"
        request.node.stash[REDACTORS].append(agent.redactor)
        agent.records.are_kept = self._keeps_records
        yield
        verdict = next((each for each in VERDICTS if agent.replays[each]), "")
        request.node.user_properties.append((REPLAY_PROPERTY, [verdict, agent.usage.calls]))
        if not self._keeps_records:
            _keep_if_failed(request, [writer.folder for writer in agent.records.writers])

    def for_call(self, options: Any) -> Any:
        """Gives each call a recording of its own."""
        _hide_secrets(self._given_secrets, options)
        path = next(self._recordings)
        # The built-in model costs nothing, so it needs no recording. One that a vision model made is still replayed.
        return {"recording": path, **options} if path.exists() or not isinstance(self.model, FollowsSteps) else options


def _hide_secrets(redactor: Redactor, options: dict[str, Any]) -> None:
    """The agent learns of a secret only once its options have been accepted."""
    secrets = options.get("secrets")
    for secret in secrets.values() if isinstance(secrets, Mapping) else ():
        if isinstance(value := getattr(secret, "value", secret), str):
            redactor.hide(value)


def _recordings(test: pytest.Item) -> Iterator[Path]:
    """All browsers share them, so the browser's name is left out."""
    browser = test.callspec.params.get("browser_name", "chromium") if hasattr(test, "callspec") else "chromium"
    name = re.sub(rf"\[{browser}\]$|(?<=\[){browser}-|-{browser}(?=[\]-])", "", test.nodeid.partition("::")[2])
    name = name.replace("::", ".")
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
