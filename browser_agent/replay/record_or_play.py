"""One run's or one question's use of a recording: replay it if it fits, else make it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from browser_agent.core import identity
from browser_agent.core.addresses import origin_of
from browser_agent.core.control import await_change, run_clock
from browser_agent.core.errors import EndRun, ModelError, RecordError, SettingsError, TargetError
from browser_agent.core.gate import Gate
from browser_agent.core.numbering import Numbering
from browser_agent.core.protocols import Brief, Conversation, Model
from browser_agent.core.results import Decision, Observation, Outcome, Result, View
from browser_agent.core.targets import Element, Target
from browser_agent.models.scripted import Program

from . import answers, recording
from .player import Replaying
from .recorder import Recorder
from .recording import Answer, AnswerPlace, Mode, Recording
from .templates import NotRecordable, Values, digest
from .ties import ties_of
from .witness import Witness

T = TypeVar("T")
_PAGE_SECONDS = 1.5
_STRICT = "Strict mode calls no model; run it with replay set to auto, and commit the recording."


class Replay:
    def __init__(self, path: str | Path, mode: Mode, brief: Brief, gate: Gate, kind: str = "") -> None:
        self._witness = Witness(gate)
        assert brief.reader
        self.path = Path(path)
        self.mode = mode
        self.verdict: str | None = None
        """"recorded", "replayed" or "healed", once that is known."""
        self._brief, self._gate, self._reader = brief, gate, brief.reader
        self._values = Values(brief.task, brief.variables, brief.secrets)
        self._task = f"{kind}: {self._values.task}" if kind else self._values.task
        self._stored = recording.load(self.path, to_replace=mode == "record")
        self.recorded = self._stored if self._stored and self._fits(self._stored) else None
        self._values.as_recorded = self.recorded is None or self.recorded.made_with == self._values.fingerprint
        self._playing: Replaying | None = None
        self._answer: Answer | None = None
        self._notices: list[str] = []

    def begin(self, model: Model, healer: Model | None) -> Conversation:
        if self.recorded:
            why = _STRICT if self.mode == "strict" else "With a vision model set, it would be healed."
            self._playing = Replaying(
                self.recorded,
                self._brief,
                self._witness,
                self._values,
                None if self.mode == "strict" else healer,
                why,
            )
            return self._playing
        if self.mode == "strict":
            return _Refusing(self.absence())
        return _Watched(model.begin(self._brief), Recorder(self._values), self._brief.numbering)

    @property
    def is_comparing(self) -> bool:
        """Whether recorded steps are running that know which writes they sent."""
        steps = self.recorded.steps if self.recorded and self._playing and not self._playing.healing else ()
        return any(not step.version_1 for step in steps)

    def absence(self) -> str:
        why = "is of another task or other values" if self._stored else "does not exist"
        return f"The recording {self.path} {why}. {_STRICT}"

    async def run_answer(
        self, said: str | None, schema: type[Any] | None, ask: Callable[[type[Any]], Awaitable[Any]]
    ) -> Any:
        """The answer of a run that has finished. `ask` gets one from the model."""
        replayed = self.recorded if self._playing and not self._playing.healing else None
        recorded = replayed.answer if replayed else None
        if schema:
            return await self._typed(recorded, schema, lambda: ask(schema))
        if replayed is None:
            self._answer = None if said is None else await self._answer_of(said)
            return said
        if recorded is None:
            return None
        if (answer := await self._read_again(recorded)) is not None:
            return answer
        if recorded.is_remark or any(step.version_1 for step in replayed.steps):
            self._notices.append(
                "The page differs from the one that was recorded, so the recorded answer is not given."
            )
            return None
        return await self._ask_again(lambda: ask(str))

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
            deadline = run_clock() + _PAGE_SECONDS
            while True:
                try:
                    element, self.verdict = await self._reader.resolve(target), "replayed"
                    return element
                except TargetError:
                    if run_clock() < deadline:
                        await await_change(self._reader, 0.2)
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
        if not self._gate.redactor.holds_private_text(made):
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
                if (notice := _not_recorded(error)) not in result.notices:
                    self._notices.append(notice)
        return result.model_copy(update={"replay": self.verdict, "notices": (*result.notices, *self._notices)})

    def _fits(self, stored: Recording) -> bool:
        return stored.task.split() == self._task.split() and not stored.unmet_ties(self._values.variables)

    def _made_from(self, result: Result) -> Recording:
        playing = self._playing
        recorder = Recorder(self._values, playing.played if playing else (), answers.texts_of(self._answer))
        for step in result.steps[playing.decisions_made if playing else 0 :]:
            recorder.add(step.number, step.url, step.decision.actions, step.outcomes)
            if step.words:
                recorder.assign_to(step.number)
        start, earlier = result.steps[0].url, self.recorded.despite if self.recorded else ()
        made = Recording(
            task=self._task,
            start=urlsplit(start)._replace(scheme="", netloc="").geturl().partition("?")[0] if origin_of(start) else "",
            screen=screen if (screen := self._brief.screen) in ("desktop", "phone") else None,
            # Steps that were kept hold the numbers of the values that they were recorded with.
            made_with=self._values.fingerprint if self._values.as_recorded else "several",
            only_for=ties_of(recorder.steps, self._answer, self._values),
            despite=tuple(dict.fromkeys((*earlier, *recorder.despite))),
            steps=recorder.steps,
            answer=self._answer,
        )
        if self._gate.redactor.holds_private_text(made):
            raise NotRecordable(
                "a password that was not declared would be in the file. Write {{PASSWORD}} in the task, and declare it "
                'with secrets={"PASSWORD": ...} or --secret PASSWORD'
            )
        return made

    async def _typed(self, recorded: Answer | None, schema: type[T], ask: Callable[[], Awaitable[T]]) -> T:
        adapter = TypeAdapter(schema)
        shape = json.dumps(adapter.json_schema(), sort_keys=True)
        if recorded and (again := await self._read_again(recorded, shape)) is not None:
            with contextlib.suppress(ValidationError):
                return adapter.validate_json(json.dumps(again))
        value = await self._ask_again(ask)
        self._answer = await self._answer_of(adapter.dump_python(value, mode="json", by_alias=True), shape)
        return value

    async def _answer_of(self, value: Any, *shape: str) -> Answer:
        places: dict[str, AnswerPlace] = {}
        with contextlib.suppress(NotRecordable):
            places = answers.places_of(value, await self._witness.passages(verbatim=True), self._values)
        if places and isinstance(value, str) and "" not in places:
            return Answer(value=self._values.lift(value), places=places)
        is_remark = not (shape or places) and answers.is_remark(value, self._values.task)
        page = "" if places else await self._digest(*shape)
        return Answer(value=value, places=places, is_remark=is_remark, page=page)

    async def _read_again(self, recorded: Answer, *shape: str) -> Any:
        """From its places, or else as recorded if the page is the same. None if neither will do."""
        deadline = run_clock() + (0 if recorded.is_remark else _PAGE_SECONDS)
        while True:
            if recorded.places:
                value = answers.read(recorded, await self._witness.passages(verbatim=True), self._values)
            else:
                value = recorded.value if recorded.page == await self._digest(*shape) else None
            if value is not None or run_clock() >= deadline:
                return value
            await await_change(self._reader, 0.2)

    async def _ask_again(self, ask: Callable[[], Awaitable[T]]) -> T:
        stale = f"The page or the schema differs from what {self.path} recorded, so its answer is not reused."
        if self.mode == "strict":
            raise ModelError(f"{stale} {_STRICT}" if self.recorded else self.absence())
        try:
            return await ask()
        except SettingsError as error:
            raise (ModelError(f"{stale} {error}") if self.recorded else error) from None

    async def _digest(self, *more: str) -> str:
        shown = self._gate.redactor.for_output(self._values.without_sites(await self._witness.appearance()))
        used = self._gate.redactor.for_output([*self._values.given.values(), *self._gate.toolbox.variables.values()])
        return digest(shown, *used, *more)


def _not_recorded(error: Exception) -> str:
    return f"The run was not recorded: {str(error).rstrip('.')}."


class _Watched:
    """A conversation that says at once when a step cannot be recorded."""

    def __init__(self, conversation: Conversation, recorder: Recorder, numbering: Numbering) -> None:
        self._numbering = numbering
        self._conversation = conversation
        self._recorder: Recorder | None = recorder
        self._number, self._url, self._last = 0, "", Decision()

    @property
    def view(self) -> View:
        return self._conversation.view

    async def close(self) -> None:
        await self._conversation.close()

    async def decide(self, observation: Observation, outcomes: Sequence[Outcome]) -> Decision:
        notices = []
        try:
            if self._recorder:
                self._recorder.add(self._number, self._url, self._last.actions, outcomes)
        except NotRecordable as error:
            self._recorder, notices = None, [_not_recorded(error)]
        self._last = await self._conversation.decide(observation, outcomes)
        self._number, self._url = self._numbering.number, observation.url
        return self._last.model_copy(update={"notices": (*notices, *self._last.notices)})


class _Refusing(Program):
    def __init__(self, reason: str) -> None:
        super().__init__()
        self._reason = reason

    async def decisions(self) -> AsyncGenerator[Decision, None]:
        raise EndRun("error", self._reason)
        yield
