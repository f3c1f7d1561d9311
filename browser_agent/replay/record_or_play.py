"""One run's or one question's use of a recording: replay it if it fits, else make it."""

from __future__ import annotations

import json
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from browser_agent.core import identity
from browser_agent.core.addresses import origin_of
from browser_agent.core.capabilities import Replayable
from browser_agent.core.errors import EndRun, ModelError, RecordError, SettingsError, TargetError
from browser_agent.core.gate import Gate
from browser_agent.core.placeholders import placeholder
from browser_agent.core.protocols import Brief, Conversation, Model
from browser_agent.core.results import Decision, Effect, Result
from browser_agent.core.targets import Element, Target
from browser_agent.models.scripted import Program

from . import recording
from .player import Replaying
from .recorder import Recorder, may_be_chance
from .recording import Answer, Mode, Recording
from .templates import NotRecordable, Values, digest

T = TypeVar("T")
_PAGE_SECONDS = 1.5
_STRICT = "Strict mode calls no model; run it with replay set to auto, and commit the recording."


class Replay:
    def __init__(self, path: str | Path, mode: Mode, brief: Brief, gate: Gate, kind: str = "") -> None:
        if not (isinstance(gate.operator, Replayable) and brief.reader):
            raise SettingsError(
                "A recording needs an operator that can read its screen, and has `effect` and `appearance`."
            )
        self.path = Path(path)
        self.mode = mode
        self.verdict: str | None = None
        """"recorded", "replayed" or "healed", once that is known."""
        self._brief, self._gate, self._reader, self._operator = brief, gate, brief.reader, gate.operator
        self._values = Values(brief.task, brief.variables, brief.secrets)
        self._task = f"{kind}: {self._values.task}" if kind else self._values.task
        self._stored = recording.load(self.path, to_replace=mode == "record")
        self.recorded = self._stored if self._stored and self._fits(self._stored) else None
        self._playing: Replaying | None = None
        self._answer: Answer | None = None
        self._notices: list[str] = []

    def begin(self, model: Model, healer: Model | None) -> Conversation:
        if self.recorded:
            why = _STRICT if self.mode == "strict" else "With a vision model set, it would be healed."
            self._playing = Replaying(
                self.recorded.steps,
                self._brief,
                self._effect,
                self._values,
                None if self.mode == "strict" else healer,
                why,
            )
            return self._playing
        return _Refusing(self.absence()) if self.mode == "strict" else model.begin(self._brief)

    def absence(self) -> str:
        why = "is of another task or other values" if self._stored else "does not exist"
        return f"The recording {self.path} {why}. {_STRICT}"

    async def run_answer(
        self, said: str | None, schema: type[Any] | None, shape: Callable[[], Awaitable[Any]] | None
    ) -> Any:
        """The answer of a run that has finished. A recorded one is given only for the page that it was given on."""
        replayed = self.recorded if self._playing and not self._playing.healing else None
        if schema and shape:
            return await self._typed(replayed.answer if replayed else None, schema, shape)
        if replayed is None:
            self._answer = None if said is None else Answer(value=said, page=await self._digest())
            return said
        if replayed.answer and replayed.answer.page != await self._digest():
            self._notices.append(
                "The page differs from the one that was recorded, so the recorded answer is not given."
            )
            return None
        return replayed.answer and replayed.answer.value

    async def question(
        self, schema: type[T], ask: Callable[[], Awaitable[T]], keep: Callable[[T], bool] = lambda _: True
    ) -> T:
        value = await self._typed(self.recorded.answer if self.recorded else None, schema, ask)
        self.verdict = "replayed" if self._answer is None else None
        if self._answer and keep(value):
            self._remember(self._answer)
        return value

    async def element(self, ask: Callable[[], Awaitable[Element]]) -> Element:
        if self.recorded and self.recorded.answer:
            target = self._values.fill_target(Target.model_validate(self.recorded.answer.value))
            deadline = time.monotonic() + _PAGE_SECONDS
            while True:
                try:
                    element, self.verdict = await self._reader.resolve(target), "replayed"
                    return element
                except TargetError:
                    if time.monotonic() < deadline:
                        await self._reader.wait_for_change(0.2)
                    elif self.mode == "strict":
                        raise
                    else:
                        break
        if self.mode == "strict":
            raise ModelError(self.absence())
        element = await ask()
        page = await self._reader.find(element.name, element.role)
        target = identity.identify(element, page, self._values.fill(self._brief.task))
        if [each.ref for each in identity.matching(target, page)] == [element.ref]:
            self._remember(
                Answer(value=self._values.lift_target(target).model_dump(mode="json", exclude_defaults=True))
            )
        return element

    def _remember(self, answer: Answer) -> None:
        made = Recording(task=self._task, answer=answer)
        if not self._holds_private_text(made):
            made.save(self.path)
            self.verdict = "healed" if self.recorded else "recorded"

    def conclude(self, result: Result) -> Result:
        playing = self._playing
        if result.status == "finished":
            self.verdict = ("healed" if playing.healing else "replayed") if playing else "recorded"
        if self.verdict in ("recorded", "healed"):
            try:
                self._made_from(result).save(self.path)
                if self.verdict == "healed":
                    self._notices.append(f"Healed: {self.path} was rewritten.")
            except (NotRecordable, RecordError) as error:
                self.verdict = "healed" if playing else None
                self._notices.append(f"The run was not recorded: {str(error).rstrip('.')}.")
        return result.model_copy(update={"replay": self.verdict, "notices": (*result.notices, *self._notices)})

    async def _effect(self) -> Effect:
        return self._gate.redactor.for_model(await self._operator.effect())

    def _fits(self, stored: Recording) -> bool:
        return stored.task.split() == self._task.split() and not stored.unmet_ties(self._values.variables)

    def _made_from(self, result: Result) -> Recording:
        playing = self._playing
        steps = Recorder(self._values, playing.played if playing else ()).steps_of(
            result.steps[playing.decisions_made if playing else 0 :]
        )
        written = json.dumps(
            [step.model_dump(mode="json", exclude={"expect": {"appears", "vanishes"}}) for step in steps],
            ensure_ascii=False,
        )
        start = result.steps[0].url
        made = Recording(
            task=self._task,
            start=start.removeprefix(origin_of(start)).partition("?")[0] if origin_of(start) else "",
            only_for={
                name: digest(name, value)
                for name, value in self._values.used.items()
                if placeholder(name) not in written or may_be_chance(name, value, self._brief.task, steps)
            },
            steps=steps,
            answer=self._answer,
        )
        if self._holds_private_text(made):
            raise NotRecordable(
                "a password that was not declared would be in the file. Write {{PASSWORD}} in the task, and declare it "
                'with secrets={"PASSWORD": ...} or --secret PASSWORD'
            )
        return made

    def _holds_private_text(self, made: Recording) -> bool:
        return self._gate.redactor.for_output(made) != made

    async def _typed(self, recorded: Answer | None, schema: type[T], ask: Callable[[], Awaitable[T]]) -> T:
        adapter = TypeAdapter(schema)
        shape = json.dumps(adapter.json_schema(), sort_keys=True)
        deadline = time.monotonic() + _PAGE_SECONDS
        while recorded and recorded.page != await self._digest(shape):
            if time.monotonic() >= deadline:
                recorded = None
            await self._reader.wait_for_change(0.2)
        if recorded:
            try:
                return adapter.validate_json(json.dumps(recorded.value))
            except ValidationError:
                pass
        stale = f"The page or the schema differs from what {self.path} recorded, so its answer is not reused."
        if self.mode == "strict":
            raise ModelError(f"{stale} {_STRICT}" if self.recorded else self.absence())
        try:
            value = await ask()
        except SettingsError as error:
            raise (ModelError(f"{stale} {error}") if self.recorded else error) from None
        self._answer = Answer(
            value=adapter.dump_python(value, mode="json", by_alias=True), page=await self._digest(shape)
        )
        return value

    async def _digest(self, *more: str) -> str:
        shown = self._gate.redactor.for_output(self._values.without_sites(await self._operator.appearance()))
        used = self._gate.redactor.for_output(list(self._values.used.values()))
        return digest(shown, *used, *more)


class _Refusing(Program):
    def __init__(self, reason: str) -> None:
        super().__init__()
        self._reason = reason

    async def decisions(self) -> AsyncGenerator[Decision, None]:
        raise EndRun("error", self._reason)
        yield
