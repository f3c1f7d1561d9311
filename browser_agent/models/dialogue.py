"""One run's conversation with a vision model: a window of screenshots and a bounded history."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from browser_agent.core.actions import Note, Type
from browser_agent.core.errors import ModelError
from browser_agent.core.protocols import Brief
from browser_agent.core.results import Decision, Observation, Outcome, Screenshot, View
from browser_agent.core.targets import Point
from browser_agent.core.text import quote, shorten

from . import briefing
from .api.channel import Channel
from .api.messages import Message, Reply
from .families.family import Coordinates, Family, Language, Picture, Prompting
from .families.replies import THINK_END, UnusableReply
from .images import SentImage, Size, prepare

_LONGEST_REMEMBERED_REPLY = 24_000  # it may hold notes
_IMAGES_KEPT = 2
_SUMMARY_LINES = 40


class ModelSettings(Protocol):
    """How a model is spoken to."""

    family: Family
    coordinates: Coordinates
    language: Language
    system_prompt: str | None
    instructions: str | None

    def image_size(self, screenshot: Screenshot, share: float = 1) -> Size: ...


@dataclass
class Turn:
    said: str
    screenshot: Screenshot | None
    text_read: str = ""
    image: SentImage | None = None
    quality: int | None = None
    reply: str = ""
    reasoning: str = ""


class Dialogue:
    def __init__(self, model: ModelSettings, channel: Channel, brief: Brief) -> None:
        self.view = View(marks=model.family.marks)
        self.picture: Picture | None = None
        self._model = model
        self._brief = brief
        self._channel = channel
        self._task = ""
        self._turns: list[Turn] = []
        self._summary: deque[str] = deque(maxlen=_SUMMARY_LINES)
        self._last: Decision | None = None
        self._pointer: Point | None = None
        self._notes = briefing.notes_text(brief.notes)
        """Newer ones are still in the replies that made them."""
        offered = set(brief.actions)
        if Type in offered:  # and not where it is only to point
            offered.add(Note)
        prompting = Prompting(offered, model.coordinates, model.language, brief.screen)
        channel.quirks.tools = [model.family.tool(prompting)] if model.family.tool else []
        prompt = model.system_prompt or model.family.prompt(prompting)
        self._prompt = f"{prompt}\n\n{model.instructions}" if model.instructions else prompt

    async def decide(self, observation: Observation, outcomes: Sequence[Outcome]) -> Decision:
        if observation.screenshot is None:
            raise ModelError("A vision model needs a screenshot, and the operator gave none.")
        for outcome in outcomes:
            self._pointer = outcome.end_position or outcome.position or self._pointer
        said = "\n".join(filter(None, [briefing.feedback(self._last, outcomes), *observation.notes]))
        self._turns.append(turn := Turn(said, observation.screenshot, briefing.texts_read(self._last, outcomes)))
        reply = await self._channel.ask(lambda: self._compose(observation))
        assert turn.image
        self.picture = Picture(
            turn.image.size, self._model.coordinates, observation.marks, self._pointer, screen=self._brief.screen
        )
        self._last = self._read(reply, self.picture)
        remembered = reply.text if self._last.problem else self._model.family.remember(_without_thinking(reply.text))
        turn.reply = shorten(remembered, 300 if self._last.problem else _LONGEST_REMEMBERED_REPLY) or "(no reply)"
        turn.reasoning = reply.reasoning if self._model.family.keeps_reasoning else ""
        return self._last

    async def close(self) -> None:
        await self._channel.aclose()

    def _read(self, reply: Reply, picture: Picture) -> Decision:
        decision = Decision(raw=reply.text, usage=reply.usage, image_size=picture.size)
        try:
            if reply.cut_off or not reply.text.strip():
                raise UnusableReply("it was cut off before its end" if reply.cut_off else "it was empty")
            thought, actions = self._model.family.parse(reply.text, picture)
            if not actions:
                raise UnusableReply("it holds no action")
        except UnusableReply as error:
            return decision.model_copy(update={"problem": str(error)})
        actions = sorted(actions, key=lambda action: not isinstance(action, Note))  # so that no note is dropped
        return decision.model_copy(update={"thought": thought, "actions": tuple(actions), "same_page": self.view.marks})

    async def _compose(self, observation: Observation) -> list[Message]:
        self._forget_old_turns()
        family = self._model.family
        self._task = self._task or briefing.task_text(self._brief)  # once, since results add variables
        opening = [self._task]
        if self._summary:
            opening.append("## Earlier steps, in brief\n" + "\n".join(self._summary))
        opening += filter(None, [self._notes])
        # When its context is full, Ollama silently drops all but the system messages and the last part of the last.
        is_ollama = self._channel.quirks.is_ollama
        messages = []
        if is_ollama:
            messages, opening = [Message("system", (self._prompt, *opening))], []
        elif family.system_role:
            messages.append(Message("system", (self._prompt,)))
        else:
            opening.insert(0, self._prompt)
        for index, turn in enumerate(self._turns):
            parts: list[str | SentImage] = [] if index else [*opening]
            parts += filter(None, [turn.said, turn.text_read, await self._image(turn)])
            if turn is self._turns[-1]:
                at = len(parts) - is_ollama
                messages.append(Message("user", (*parts[:at], *self._about_now(observation, turn), *parts[at:])))
            else:
                reply = Message("assistant", (turn.reply,), turn.reasoning)
                messages += [Message("user", tuple(parts) or ("Go on.",)), reply]
        return messages

    def _about_now(self, observation: Observation, turn: Turn) -> list[str]:
        said = []
        if self._model.family.states_size and turn.image:
            said.append("The screenshot is {}x{} pixels.".format(*turn.image.size))
        if self._model.family.states_address and observation.url:
            said.append(f"Current URL: {quote(observation.url, 200)}")
        if self.view.marks:
            said.append(briefing.page_text(observation, self._channel.quirks.text_share))
        if len(self._turns) > 1:
            said.append(f"The task is still: {shorten(self._brief.task, 2000)}")
        return ["\n".join(said)] if said else []

    def _forget_old_turns(self) -> None:
        quirks = self._channel.quirks
        if len(self._turns) > quirks.turns:
            # In batches, so that the start of the prompt stays the same for many steps.
            kept = max(1, quirks.turns * 2 // 3)
            self._summary.extend(shorten(" ".join(turn.said.split()), 160) for turn in self._turns[:-kept] if turn.said)
            del self._turns[:-kept]
            self._notes = briefing.notes_text(self._brief.notes)
        while len(self._summary) > max(4, quirks.turns * 2):
            self._summary.popleft()
        if sum(turn.screenshot is not None for turn in self._turns) > quirks.images:  # likewise in batches
            for turn in self._turns[: -min(_IMAGES_KEPT, quirks.images)]:
                turn.screenshot, turn.image, turn.text_read = None, None, ""

    async def _image(self, turn: Turn) -> SentImage | None:
        if turn.screenshot:
            quirks = self._channel.quirks
            size = self._model.image_size(turn.screenshot, quirks.image_share)
            if not (turn.image and turn.image.size == size and turn.quality == quirks.quality):
                turn.image = await asyncio.to_thread(prepare, turn.screenshot, size, quirks.quality)
                turn.quality = quirks.quality
        return turn.image


def _without_thinking(reply: str) -> str:
    end = THINK_END.search(reply)
    return reply[end.end() :].strip() if end and reply.lstrip().startswith("<") else reply
