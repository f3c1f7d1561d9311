"""`browser-agent run`."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

from browser_agent.agent import GUIAgent, make_agent
from browser_agent.core.actions import Operation
from browser_agent.core.addresses import first_address
from browser_agent.core.errors import SettingsError
from browser_agent.core.placeholders import check_names, fill
from browser_agent.core.results import RunFailed
from browser_agent.core.targets import Target
from browser_agent.models.capabilities import FollowsSteps
from browser_agent.models.factory import make_model
from browser_agent.models.steps.grammar import Instruction
from browser_agent.operators.browser.options import DEFAULT_VIEWPORT
from browser_agent.operators.factory import open_operator
from browser_agent.run_options import RunOptions
from browser_agent.runs.sharing import send_launch, send_utio
from browser_agent.settings import Settings

from .flags import variables_from
from .terminal import LiveLines, announce_desktop, announce_utio, ask, show_result


async def run_task(settings: Settings, task: str, pairs: Sequence[str], *, confirm: bool, as_json: bool) -> int:
    variables, secrets = variables_from(pairs), settings.secrets()
    check_names(task, secrets, variables)
    steps = _built_in_steps(settings, task)
    if confirm and not sys.stdin.isatty():
        raise SettingsError("--confirm needs a terminal to ask on.")
    url = settings.url
    if not (url or settings.cdp or settings.screens):
        url = await _start_page(task, variables)
        if steps and steps[0].verb == "go" and first_address(fill(str(steps[0].source), variables)) == url:
            # Leave the opening to the first step: a one-time link would not work twice.
            secrets = {name: replace(secret, origins=secret.origins or [url]) for name, secret in secrets.items()}
            url = None
    announce_utio(settings)
    async with open_operator(settings, url) as browser:
        announce_desktop(settings)
        agent = make_agent(settings, browser, secrets=secrets, variables=variables)
        agent.redactor.hide_sign_in(url or "")
        status = await run_and_show(
            agent, task, as_json=as_json, confirm=_confirm if confirm else None, recording=settings.recording
        )
    if settings.utio:  # only now is it known whether the task holds a password
        send_launch(settings.utio, settings.viewport or DEFAULT_VIEWPORT)
        send_utio(settings.utio, "sendInstruction", instruction=agent.redactor.for_output(task))
    return status


async def run_and_show(agent: GUIAgent, task: str, *, as_json: bool, **options: Unpack[RunOptions]) -> int:
    options |= {"on_event": LiveLines(), "on_question": _answer if sys.stdin.isatty() else None}
    try:
        result = await agent.run(task, **options)
    except RunFailed as failure:
        result = failure.result
    return show_result(agent.redactor.for_output(result), as_json=as_json)


def _built_in_steps(settings: Settings, task: str) -> list[Instruction]:
    """Refuses a task that the built-in model cannot follow, before a browser is started."""
    model = make_model(settings)
    try:
        return model.steps(task) if isinstance(model, FollowsSteps) and not settings.planner else []
    except SettingsError:
        if settings.recording and (settings.recording.exists() or settings.replay == "strict"):
            return []
        raise


async def _start_page(task: str, variables: Mapping[str, str]) -> str:
    url = first_address(fill(task, variables))
    if url is None and sys.stdin.isatty():
        url = await ask("Which page should the task start on?")
    if url is None:
        raise SettingsError("The task names no start page. Give --url URL, or --cdp to use a running browser's tab.")
    return url


async def _answer(question: str) -> str | None:
    return await ask(f"The agent asks: {question}\nYour answer (empty to give up):")


async def _confirm(action: Operation, target: Target | None) -> bool:
    return (await ask(f"Allow {action.aimed_at(target)}? [y/N]") or "").lower() in ("y", "yes")
