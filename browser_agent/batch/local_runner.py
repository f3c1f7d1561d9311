"""Runs single tasks of a batch on this machine."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from browser_agent.agent import GUIAgent
from browser_agent.core.actions import CallTool
from browser_agent.core.addresses import credentials_in
from browser_agent.core.capabilities import Witnessing, reader_of
from browser_agent.core.errors import BrowserAgentError, EndRun, RecordError, missing_extra
from browser_agent.core.evidence import MESSAGES
from browser_agent.core.placeholders import Secret
from browser_agent.core.protocols import Model
from browser_agent.core.results import Result, RunFailed
from browser_agent.core.text import shorten
from browser_agent.models.steps.waiting import await_text
from browser_agent.models.vision import VisionModel
from browser_agent.operators.browser.operator import BrowserOperator
from browser_agent.operators.browser.tabs.writes import WriteWatch
from browser_agent.operators.factory import operator_pool
from browser_agent.run_options import options_from
from browser_agent.runs.report import REPORT
from browser_agent.settings import Settings

from .results import RUNS, TaskResult
from .tasks import Task

Starting = Callable[[str | None], object]
"""Called before a task first acts, with the name of its record."""


@dataclass
class BatchSetup:
    """What all tasks of a batch share. One model for all, so that they back off together."""

    settings: Settings
    model: Model
    planner: VisionModel | None = None
    secrets: Mapping[str, str | Secret] = field(default_factory=dict, repr=False)


class LocalRunner:
    def __init__(self, setup: BatchSetup, folder: Path) -> None:
        self._setup = setup
        self._folder = folder
        self._pool = operator_pool(setup.settings)

    async def run(self, task: Task, starting: Starting, is_wanted: Callable[[], bool] = lambda: True) -> TaskResult:
        """An error from here means that the task did not act, and ends the batch."""
        setup, settings = self._setup, self._setup.settings
        async with self._pool.operator(task.url) as browser:
            options = options_from(settings.model_copy(update={"secret": [], "totp": []}))
            options |= {"secrets": setup.secrets, "variables": task.variables, "record": self._folder / RUNS}
            agent = GUIAgent(browser, setup.model, planner=setup.planner, **options)
            for credential in (each for url in settings.cdp for each in credentials_in(url)):
                agent.redactor.hide_credential(credential)
            agent.redactor.hide_sign_in(task.url)
            writes, started = WriteWatch(browser.page) if isinstance(browser, BrowserOperator) else None, False

            if not (reader := reader_of(browser)) and task.expect_text:
                raise missing_extra("expect_text on this screen", "ocr")

            async def before_acting() -> None:
                nonlocal started
                if not is_wanted():
                    raise EndRun("stopped", "The batch that asked for it has gone.")
                if not started:
                    try:
                        starting(agent.records.writers[-1].folder.name)
                    except RecordError as error:
                        agent.records.failure = error
                        raise
                    started = True
                    if writes:
                        writes.begin()

            async def shows_expected_text(_: object) -> bool:
                assert reader
                if not await await_text(reader, task.expect_text):
                    raise AssertionError(f"the page does not show “{task.expect_text}”{await _instead(browser)}")
                return True

            agent.before_acting = before_acting
            try:
                if isinstance(browser, BrowserOperator):
                    await browser.goto(task.url)
                verify = shows_expected_text if task.expect_text else None
                result = await agent.run(task.text, verify=verify, recording=settings.recording)
            except RunFailed as failure:
                result = failure.result
            except Exception as error:  # one task's trouble, foreseen or not, must not cost the others
                reason = str(error) if isinstance(error, BrowserAgentError) else repr(error)
                result = Result(task="", status="error", reason=reason)
            summary = self._summary(task, *agent.redactor.for_output((result, task.url)))
            summary.may_have_acted = started and (
                not writes or writes.seen or _may_have_sent(result) or not browser.alive
            )
            if agent.records.failure:
                summary.record_failure = str(agent.records.failure)
                if summary.status != "finished" and not summary.may_have_acted:
                    summary.status = "stopped"
            return summary

    async def aclose(self) -> None:
        await self._pool.close()

    def _summary(self, task: Task, result: Result, url: str) -> TaskResult:
        figures = {"steps": result.step_count, "model_calls": result.usage.calls, "tokens": result.usage.tokens}
        return TaskResult.of(task, result.status, result.reason).model_copy(
            update={
                **figures,
                **result.model_dump(include={"task", "answer", "verified", "replay", "values"}),
                **result.usage.model_dump(include={"cached_tokens", "cost"}),
                "url": url,
                "seconds": round(result.seconds, 3),
                "notices": list(result.notices),
                "report": result.record and f"{RUNS}/{result.record.name}/{REPORT}",
            }
        )


def _may_have_sent(result: Result) -> bool:
    """A form may be sent with GET, and nothing is known of an action that was cut off."""
    if not result.steps:
        return True
    last = result.steps[-1]
    cut_off = result.status in ("timed_out", "stopped") and len(last.outcomes) < len(last.decision.actions)
    called = any(isinstance(action, CallTool) for step in result.steps for action in step.decision.actions)
    return cut_off or called or any(outcome.effect.sent_form for step in result.steps for outcome in step.outcomes)


async def _instead(operator: object) -> str:
    passages = await operator.passages() if isinstance(operator, Witnessing) else []
    for kinds in (MESSAGES, ("heading",), ("plain",)):
        if said := [each.text for each in passages if each.kind in kinds]:
            return f"; it says “{shorten(' '.join(said), 200)}”"
    return ""
