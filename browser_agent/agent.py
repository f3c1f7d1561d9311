"""`GUIAgent`: puts an operator, a model and a task together into a run."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections import Counter, deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack, cast

from .browser.locators import locator_of
from .browser.operator import BrowserOperator
from .core.control import Control
from .core.errors import RunFailed, SettingsError
from .core.events import Event, Listener
from .core.gate import Confirm, Gate, call
from .core.loop import Limits, OnQuestion, Run
from .core.placeholders import Secret, check_names, declare_secrets, fill, placeholder
from .core.protocols import Brief, Model, Operator, Scope
from .core.publisher import Publisher
from .core.redactor import Redactor
from .core.results import Result, Usage, View
from .core.text import did_you_mean, quote, shorten
from .models.planning import Planned
from .models.questions import Examiner
from .models.vision import VisionModel
from .replay.recording import Mode
from .replay.session import Replay, can_heal
from .runs.keeping import Records
from .settings import load_settings

if TYPE_CHECKING:
    from playwright.async_api import Locator

T = TypeVar("T")
Verify = Callable[[Any], object]
_RUNS_REMEMBERED = 10


class Options(TypedDict, total=False):
    """Given to the agent for all its runs, or to one run."""

    max_steps: int
    timeout: float | None
    token_budget: int | None
    secrets: Mapping[str, str | Secret]
    variables: Mapping[str, str]
    files: Sequence[str | Path]
    confirm: Confirm | None
    on_question: OnQuestion | None
    on_event: Listener | None
    record: str | Path | None
    """A folder in which each run gets a folder for its record and report."""
    replay: Mode


class RunOptions(Options, total=False):
    verify: Verify | None
    output: type[Any] | None
    recording: str | Path | None


class QuestionOptions(TypedDict, total=False):
    variables: Mapping[str, str]
    recording: str | Path | None
    replay: Mode


class GUIAgent:
    """With no `model`, uses the one in the settings, or else the built-in step model."""

    def __init__(
        self,
        operator: Operator,
        model: Model | None = None,
        *,
        planner: VisionModel | None = None,
        **options: Unpack[Options],
    ) -> None:
        _refuse_unknown(options, Options)
        if model is None:
            settings = load_settings()
            model, planner = settings.make_model(), planner or settings.make_planner()
        self.operator = operator
        self.model = model
        self.planner = planner
        self.usage = Usage()
        """Of all runs and questions so far."""
        self.replays: Counter[str] = Counter()
        """How many of them were "recorded", "replayed" and "healed"."""
        self.redactor = Redactor()
        self._hide_credentials(operator, model, planner)
        self.records = Records(self.redactor)
        self._options = options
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
        await self._control.hands_off.wait()

    @property
    def running(self) -> bool:
        return self._running is not None

    def use_model(self, model: Model) -> None:
        self.model = model
        self._hide_credentials(model)

    def _hide_credentials(self, *holders: object) -> None:
        for credential in (each for holder in holders for each in getattr(holder, "credentials", ())):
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
            if replay and not examiner.needs_no_model:
                holds, reason = await replay.question(tuple[bool, str], examiner.judge, keep=lambda verdict: verdict[0])
            else:
                holds, reason = await examiner.judge()
        if not holds:
            raise AssertionError(self.redactor.for_output(f"Expected: {statement}\nFound: {reason}"))

    async def locate(self, description: str, **options: Unpack[QuestionOptions]) -> Locator:
        """A Playwright locator for the one element that `description` means. Raises `TargetError`."""
        if not isinstance(self.operator, BrowserOperator):
            raise SettingsError("locate returns a Playwright locator, so it needs a BrowserOperator.")
        async with self._examining("locate", description, options) as (examiner, replay):
            element = await (replay.element(examiner.locate) if replay else examiner.locate())
            return await locator_of(self.operator.stage, element)

    def gate(self, downloads: Path | None = None) -> Gate:
        """For a host that acts without a model, under this agent's secrets and files."""
        return self._gate("Act.", self._merged({}), downloads)

    async def _start(self, task: str, given: RunOptions) -> tuple[Run, asyncio.Task[Result]]:
        _refuse_unknown(given, RunOptions)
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
        gate = self._gate(task, options, downloads=folder and folder / "downloads")
        gate.confirm, gate.ready = options.get("confirm"), self._control.before_acting
        self.redactor.hide_stated_passwords(task)
        brief = self._brief(task, gate)
        model = Planned(self.model, self.planner) if self.planner else self.model
        verify, schema = options.get("verify"), options.get("output")
        replay = _replay(options, brief, gate)
        replaying = bool(replay and replay.recorded)
        examiner = Examiner(self.model, gate, brief)
        if schema and not replaying:
            examiner.require_vision("output=")

        async def shape_answer(said: str | None) -> tuple[Any, Usage]:
            shape = functools.partial(examiner.extract, schema, claimed=said) if schema else None
            answer = await replay.run_answer(said, schema, shape) if replay else await shape() if shape else said
            return answer, examiner.usage

        def conclude(result: Result) -> Result:
            result = result.model_copy(update={"record": folder if folder and folder.exists() else None})
            return replay.conclude(result) if replay else result

        return Run(
            task=task,
            model_name=self.model.name,
            conversation=replay.begin(model, self.model if can_heal(self.model) else None)
            if replay
            else model.begin(brief),
            gate=gate,
            control=self._control,
            events=Publisher(self.redactor, [*filter(None, [record, options.get("on_event")])]),
            limits=_limits(options),
            verify=(lambda: self._doubt(verify, gate)) if verify else None,
            on_question=options.get("on_question"),
            shape_answer=shape_answer,
            pictures="none" if not folder else "failure" if replaying else "all",
            conclude=conclude,
        )

    def _merged(self, given: RunOptions) -> RunOptions:
        merged: RunOptions = {**self._options, **given}
        merged["secrets"] = {**self._options.get("secrets", {}), **given.get("secrets", {})}
        merged["variables"] = {**self._options.get("variables", {}), **given.get("variables", {})}
        return merged

    def _gate(self, task: str, options: RunOptions, downloads: Path | None = None) -> Gate:
        if not isinstance(task, str) or not task.strip():
            raise SettingsError("The task is empty. Say in words what to do.")
        secrets = declare_secrets(options.get("secrets", {}))
        variables = {name: str(value) for name, value in options.get("variables", {}).items()}
        check_names(task, secrets, variables)
        for name, secret in secrets.items():
            self.redactor.hide(secret.value, placeholder(name))
        scope = Scope(self.redactor, check_files(options.get("files", ())), downloads, types_secrets=bool(secrets))
        return Gate(self.operator, scope, secrets, variables)

    def _brief(self, task: str, gate: Gate) -> Brief:
        hidden = self.redactor.name_secrets
        variables = {name: hidden(value) for name, value in gate.variables.items()}
        files = [file.name for file in gate.scope.files]
        return Brief(
            hidden(task),
            self.operator.actions,
            gate.reader,
            variables,
            list(gate.secrets),
            files,
            self.redactor.for_model(list(self._earlier)),
        )

    async def _doubt(self, verify: Verify, gate: Gate) -> str | None:
        if gate.page and (await gate.observe(View(screenshot=False))).dialog:
            return "a browser dialog is still open"  # and would block any call that `verify` makes
        try:
            verdict = await call(verify, getattr(self.operator, "page", self.operator))
        except AssertionError as error:
            return f"the check failed: {quote(str(error), 400)}"
        return None if verdict else f"the check returned {verdict!r}"

    def _remember(self, running: asyncio.Task[Result]) -> None:
        self._control.hands_off.set()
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
        _refuse_unknown(given, QuestionOptions)
        options = self._merged(cast(RunOptions, given))
        gate = self._gate(words, options)
        brief = self._brief(words, gate)
        examiner, replay = Examiner(self.model, gate, brief), _replay(options, brief, gate, kind)
        alone = self._running is None  # not inside a run's `verify`
        if alone and gate.page:
            await gate.page.begin(gate.scope)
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


def _replay(options: RunOptions, brief: Brief, gate: Gate, kind: str = "") -> Replay | None:
    path, mode = options.get("recording"), options.get("replay", "auto")
    if not path or mode == "off":
        return None
    gate.scope = replace(gate.scope, recorded_task=fill(brief.task, brief.variables))
    return Replay(path, mode, brief, gate, kind)


def _limits(options: RunOptions) -> Limits:
    limits = Limits(options.get("max_steps", Limits.max_steps), options.get("timeout"), options.get("token_budget"))
    for name, value in vars(limits).items():
        if value is not None and value <= 0:
            raise SettingsError(f"{name} must be more than 0.")
    return limits


def check_files(given: Sequence[str | Path]) -> list[Path]:
    files = list(dict.fromkeys(Path(file).absolute() for file in ([given] if isinstance(given, str | Path) else given)))
    for file in files:
        if not file.is_file():
            raise SettingsError(f"The file to upload, {file}, does not exist.")
        if sum(other.name == file.name for other in files) > 1:
            raise SettingsError(f"Two files to upload are called {file.name}, and the model knows them by name.")
    return files


def _refuse_unknown(options: Mapping[str, object], known: type) -> None:
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"There is no option {name!r}.{did_you_mean(name, known.__annotations__)}")
