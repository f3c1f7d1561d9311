"""`GUIAgent`: puts an operator, a model and a task together into a run."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections import ChainMap, Counter, deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast

from .core.actions import CallTool
from .core.capabilities import Examining, Exploring, HoldsCredentials, Scope, Scriptable, screen_of
from .core.control import Control
from .core.errors import SettingsError, TargetError
from .core.events import Event
from .core.gate import Gate, call
from .core.loop import Limits, Run
from .core.numbering import Numbering
from .core.options import checked
from .core.placeholders import check_names, declare_secrets, fill, placeholder
from .core.protocols import Brief, Model, Operator
from .core.publisher import Publisher
from .core.redactor import Redactor
from .core.results import Result, RunFailed, Usage, View
from .core.text import quote, shorten
from .models.capabilities import Answering, ChecksTools, FollowsSteps
from .models.factory import make_model, make_planner
from .models.planning import Planned
from .models.questions import Examiner
from .models.steps.passwords import stated_passwords
from .replay.record_or_play import Replay
from .run_options import Options, QuestionOptions, RunOptions, Verify, check_files, limits_in_settings, options_from
from .runs.store import RecordStore
from .settings import Settings, load_settings
from .tools.functions import as_tool_set

if TYPE_CHECKING:
    from playwright.async_api import Locator

T = TypeVar("T")
_RUNS_REMEMBERED = 10


class GUIAgent:
    """With no `model`, uses the one in the settings, or else the built-in step model."""

    def __init__(
        self,
        operator: Operator,
        model: Model | None = None,
        *,
        planner: Answering | None = None,
        **options: Unpack[Options],
    ) -> None:
        options = checked(Options, options, "GUIAgent")
        if model is None:
            settings = load_settings()
            model, planner = make_model(settings), planner or make_planner(settings)
        self.operator = operator
        self.model = model
        self.planner = planner
        self.usage = Usage()
        """Of all runs and questions so far."""
        self.replays: Counter[str] = Counter()
        """How many of them were "recorded", "replayed" and "healed"."""
        self.redactor = Redactor()
        self._hide_credentials(operator, model, planner)
        self.records = RecordStore(self.redactor)
        self.before_acting: Callable[[], Awaitable[None]] | None = None
        """For a host. It is awaited before each action, and what it raises ends the run."""
        self._options: Options = {**limits_in_settings(options), **options}
        self._earlier: deque[str] = deque(maxlen=_RUNS_REMEMBERED)
        self._control = Control()
        self._running: tuple[Run, asyncio.Task[Result]] | None = None

    async def run(self, task: str, **options: Unpack[RunOptions]) -> Result:
        """Returns the result if the task finished, and raises `RunFailed` otherwise."""
        _, running = await self._start(task, options)
        result = await running
        if result.status != "finished":
            raise RunFailed(result)
        return result

    async def stream(self, task: str, **options: Unpack[RunOptions]) -> AsyncGenerator[Event, None]:
        """The same run as events. The last is `Ended`, whatever the status. Leaving the loop stops the run."""
        run, running = await self._start(task, options)
        try:
            async for event in run.events.follow(running):
                yield event
        finally:
            await _stop(run, running)

    def pause(self) -> None:
        """Holds the run before its next action. With no run going, holds the next one."""
        self._control.pause()

    def resume(self, *, page_changed: bool = False) -> None:
        """With `page_changed`, what the model decided before the pause is dropped, and it looks again."""
        self._control.resume(page_changed=page_changed)

    async def between_actions(self) -> None:
        """After `pause`, returns once the action that was under way has ended."""
        await self._control.idle.wait()

    @property
    def running(self) -> bool:
        return self._running is not None

    def use_model(self, model: Model) -> None:
        self.model = model
        self._hide_credentials(model)

    def _hide_credentials(self, *holders: object) -> None:
        for holder in holders:
            for credential in holder.credentials if isinstance(holder, HoldsCredentials) else ():
                self.redactor.hide_credential(credential)

    def stop(self) -> None:
        """Ends the run at once, as `stopped`."""
        if self._running:
            self._running[0].control.stop()

    async def extract(self, question: str, schema: type[T], **options: Unpack[QuestionOptions]) -> T:
        """Typed data from the whole page. `schema` is a pydantic model, or any type that pydantic can check."""
        async with self._examining("extract", question, options) as (examiner, replay):
            ask = functools.partial(examiner.extract, schema)
            return await (replay.question(schema, ask) if replay else ask())

    async def expect(self, statement: str, **options: Unpack[QuestionOptions]) -> None:
        """Raises `AssertionError` unless the page clearly shows that `statement` is true."""
        __tracebackhide__ = True
        async with self._examining("expect", statement, options) as (examiner, replay):
            verdict = await examiner.check(has_verdict=bool(replay and replay.recorded))
            if verdict is None and replay:
                verdict = await replay.question(tuple[bool, str], examiner.judge, keep=lambda verdict: verdict[0])
            holds, reason = verdict or await examiner.judge()
        if not holds:
            raise AssertionError(self.redactor.for_output(f"Expected: {statement}\nFound: {reason}"))

    async def locate(self, description: str, **options: Unpack[QuestionOptions]) -> Locator:
        """A Playwright locator for the one element that `description` means. Raises `TargetError`."""
        if not isinstance(self.operator, Scriptable):
            raise SettingsError("locate returns a Playwright locator, so it needs a BrowserOperator.")
        async with self._examining("locate", description, options) as (examiner, replay):
            try:
                element = await (replay.element(examiner.locate) if replay else examiner.locate())
            except TargetError as error:
                raise TargetError(self.redactor.for_output(str(error))) from None
            locator: Locator = await self.operator.handle_of(element)
            return locator

    def gate(self, downloads: Path | None = None) -> Gate:
        """For a host that acts without a model, under this agent's secrets and files."""
        return self._gate("Act.", self._merged({}), downloads=downloads)

    async def _start(self, task: str, given: RunOptions) -> tuple[Run, asyncio.Task[Result]]:
        given = checked(RunOptions, given, "run")
        if self._running and self._running[0].events.awaits_reader:  # a stream that its reader walked away from
            await _stop(*self._running)
        if self._running:
            raise SettingsError("This agent is already running a task. Use one agent per browser tab.")
        run = self._assemble(task, self._merged(given))
        running = asyncio.create_task(run.execute())
        self._running = run, running
        running.add_done_callback(self._remember)
        return run, running

    def _assemble(self, task: str, options: RunOptions) -> Run:
        folder, record = self.records.open(parent) if (parent := options.get("record")) else (None, None)
        gate = self._gate(task, options, downloads=folder and folder / "downloads", in_run=True)
        for password in stated_passwords(task, gate.variables):
            self.redactor.hide_password(password)
        events, limits = Publisher(self.redactor, [*filter(None, [record, options.get("on_event")])]), _limits(options)
        numbering = Numbering(events.publish, limits.max_steps, gate.given_variables)
        brief = replace(self._brief(task, gate), numbering=numbering)
        model = Planned(self.model, self.planner) if self.planner else self.model
        verify, schema = options.get("verify"), options.get("output")
        replay = _replay(options, brief, gate)
        replaying = bool(replay and replay.recorded)
        # A model that follows steps would start again from the first.
        healer = None if isinstance(self.model, FollowsSteps) else self.model
        examiner = Examiner(self.model, gate, brief)
        if schema and not replaying:
            examiner.require_vision("output=")

        async def shape_answer(said: str | None) -> tuple[Any, Usage]:
            ask = functools.partial(examiner.extract, claimed=said)
            if replay:
                return await replay.run_answer(said, schema, ask), examiner.usage
            return await ask(schema) if schema else said, examiner.usage

        def conclude(result: Result) -> Result:
            result = result.model_copy(update={"record": folder if folder and folder.exists() else None})
            return replay.conclude(result) if replay else result

        return Run(
            task=task,
            model_name=self.model.name,
            conversation=replay.begin(model, healer) if replay else model.begin(brief),
            gate=gate,
            control=self._control,
            events=events,
            numbering=numbering,
            limits=limits,
            verify=(lambda: self._doubt(verify, gate)) if verify else None,
            on_question=options.get("on_question"),
            shape_answer=shape_answer,
            pictures=("failure" if replaying and not self.records.are_kept else "all") if folder else "none",
            minds_refusals=lambda: not (replay and replay.is_comparing),
            conclude=conclude,
        )

    def _merged(self, given: RunOptions) -> RunOptions:
        merged: RunOptions = {**self._options, **given}
        merged["secrets"] = {**self._options.get("secrets", {}), **given.get("secrets", {})}
        merged["variables"] = {**self._options.get("variables", {}), **given.get("variables", {})}
        merged["tools"] = [*self._options.get("tools", ()), *given.get("tools", ())]
        return merged

    def _gate(self, task: str, options: RunOptions, *, downloads: Path | None = None, in_run: bool = False) -> Gate:
        if not isinstance(task, str) or not task.strip():
            raise SettingsError("The task is empty. Say in words what to do.")
        secrets = declare_secrets(options.get("secrets", {}))
        variables = {name: str(value) for name, value in options.get("variables", {}).items()}
        check_names(task, secrets, variables)
        for name, secret in secrets.items():
            self.redactor.hide(secret.value, placeholder(name))
            if secret.totp:
                self.redactor.hide(secret.codes().secret, placeholder(name))
        scope = Scope(
            self.redactor,
            check_files(options.get("files", ())),
            downloads,
            types_secrets=bool(secrets),
            recorded_task=self.redactor.name_secrets(fill(task, variables)) if _recording(options) else None,
            seconds=options.get("timeout") if in_run else None,
        )
        tools = list(map(as_tool_set, options.get("tools", ()))) if in_run else []
        self._hide_credentials(*tools)
        if tools and isinstance(self.model, ChecksTools):
            self.model.check_that_it_calls_tools()
        confirm, ready = (options.get("confirm"), self._ready_to_act) if in_run else (None, None)
        return Gate(
            self.operator, scope, secrets=secrets, variables=variables, tools=tools, confirm=confirm, ready=ready
        )

    async def _ready_to_act(self) -> bool:
        waited = await self._control.before_acting()
        if self.before_acting:
            await self.before_acting()
        return waited

    def _brief(self, task: str, gate: Gate) -> Brief:
        stays_here = isinstance(self.model, FollowsSteps) and not self.planner
        hidden: Callable[[str], str] = str if stays_here else self.redactor.name_secrets
        given = {name: hidden(value) for name, value in gate.given_variables.items()}
        files = [file.name for file in gate.scope.files]
        return Brief(
            hidden(task),
            {*self.operator.actions, CallTool} if gate.toolbox.sets else self.operator.actions,
            gate.reader,
            ChainMap(given, gate.toolbox.variables),
            list(gate.secrets),
            files,
            self.redactor.for_model(list(self._earlier)),
            screen_of(self.operator),
            self.operator if isinstance(self.operator, Exploring) else None,
            self.operator if isinstance(self.operator, Examining) else None,
            gate.reader and gate.reader.reader,
            self.redactor.for_model,
            gate.toolbox.tools,
            gate.study.notes,
        )

    async def _doubt(self, verify: Verify, gate: Gate) -> str | None:
        subject = self.operator
        if isinstance(self.operator, Scriptable):
            if (await gate.observe(View(screenshot=False))).dialog:
                return "a browser dialog is still open"  # and would block any call that `verify` makes
            subject = self.operator.handle()
        try:
            verdict = await call(verify, subject)
        except AssertionError as error:
            return f"the check failed: {shorten(' '.join(str(error).split()), 400)}"
        return None if verdict else f"the check returned {verdict!r}"

    def _remember(self, running: asyncio.Task[Result]) -> None:
        self._control.idle.set()
        self._running, self._control = None, Control()
        if not running.cancelled() and running.exception() is None:
            result = running.result()
            self._count(result.usage, result.replay)
            said = result.reason or result.answer
            ending = f"{result.status}: {quote(str(said), 300)}" if said else result.status
            self._earlier.append(f"{shorten(' '.join(result.task.split()), 300)} ({ending})")

    @contextlib.asynccontextmanager
    async def _examining(
        self, kind: str, words: str, given: QuestionOptions
    ) -> AsyncIterator[tuple[Examiner, Replay | None]]:
        options = self._merged(cast(RunOptions, checked(QuestionOptions, given, kind)))
        gate = self._gate(words, options)
        brief = self._brief(words, gate)
        examiner, replay = Examiner(self.model, gate, brief), _replay(options, brief, gate, kind)
        alone = self._running is None  # not inside a run's `verify`
        if alone:
            await gate.begin()
        try:
            yield examiner, replay
        finally:
            self._count(examiner.usage, replay.verdict if replay else None)
            if alone:
                await gate.close()

    def _count(self, usage: Usage, replay: str | None) -> None:
        self.usage += usage
        self.replays.update(filter(None, [replay]))


async def _stop(run: Run, running: asyncio.Task[Result]) -> None:
    if not running.done():
        run.control.stop()
    await asyncio.wait([running])


def make_agent(settings: Settings, operator: Operator, **options: Unpack[Options]) -> GUIAgent:
    """An agent for a host, with all the settings that apply to one."""
    merged: Options = {**options_from(settings), "record": settings.output, **options}
    return GUIAgent(operator, make_model(settings), planner=make_planner(settings), **merged)


def _recording(options: RunOptions) -> str | Path | None:
    return None if options.get("replay") == "off" else options.get("recording")


def _replay(options: RunOptions, brief: Brief, gate: Gate, kind: str = "") -> Replay | None:
    path = _recording(options)
    return Replay(path, options.get("replay") or "auto", brief, gate, kind) if path else None


def _limits(options: RunOptions) -> Limits:
    limits = Limits(options.get("max_steps", Limits.max_steps), options.get("timeout"), options.get("token_budget"))
    for name, value in vars(limits).items():
        if value is not None and value <= 0:
            raise SettingsError(f"{name} must be more than 0.")
    return limits
