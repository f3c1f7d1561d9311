"""The one numbering of a run's steps, and which variables' values may be shown with them.

A step is one reply of a vision model. A model that follows the user's steps says when it begins each, and all of its
replies until the next belong to that step.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Mapping

from .actions import Action, Type
from .errors import EndRun
from .events import Began, Event, Observed
from .placeholders import names_in
from .results import Observation

_PRIVATE = re.compile(r"pass|pw|pin\b|secret|token|key|card|cv[cv]", re.IGNORECASE)


class Numbering:
    def __init__(
        self,
        publish: Callable[[Event], Awaitable[None]] | None = None,
        limit: int | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self.number = 0
        self.words = ""
        """The user's own, while their steps are being followed."""
        self.values: dict[str, str] = {}
        """Of the variables that have turned out to be no passwords."""
        self._publish = publish
        self._limit = limit
        self._variables = {name: value for name, value in (variables or {}).items() if not _PRIVATE.search(name)}
        self._replies = 0
        self._unnumbered: Observation | None = None

    def next_reply(self) -> None:
        """Raises `EndRun` at the step limit. That also bounds the replies within one step."""
        self._replies += 1
        if not self.words:
            self._go_to(self.number + 1)
        elif self._limit and self._replies > self._limit:
            raise EndRun("max_steps", f"Step {self.number}, {self.words}: not done after {self._limit} actions.")

    async def observed(self, observation: Observation) -> None:
        self._unnumbered = observation
        if not self.words:  # else the model has yet to say whether a new step begins
            await self.number_observation()

    async def number_observation(self) -> None:
        observation, self._unnumbered = self._unnumbered, None
        if observation and self._publish:
            await self._publish(Observed(step=self.number, observation=observation))

    async def begin(self, words: str, *, typed: str = "", number: int | None = None) -> int:
        """Starts the next of the user's steps, or the one with that `number`. `typed` is what it will type."""
        if number == self.number and words == self.words:
            return number
        self._go_to(number or self.number + bool(self.words))
        self.words = words
        await self.number_observation()
        # Only its field shows a value to be a password, so one that is to be typed waits for `values_in`.
        values = self._show([name for name in names_in(words) if name not in names_in(typed)])
        if self._publish:
            await self._publish(Began(step=self.number, words=words, values=values))
        return self.number

    def hand_over(self) -> None:
        """From here on, each reply is a step again."""
        self.words = ""

    def values_in(self, done: Action) -> dict[str, str]:
        typed = [name for name, value in self._variables.items() if isinstance(done, Type) and done.text == value]
        return self._show([*names_in(done.model_dump_json()), *typed]) if self._variables else {}

    def _show(self, names: list[str]) -> dict[str, str]:
        values = {name: self._variables[name] for name in names if name in self._variables}
        self.values |= values
        return values

    def _go_to(self, number: int) -> None:
        if self._limit and number > self._limit:
            raise EndRun("max_steps", f"The task was not done after {self._limit} steps.")
        self.number, self._replies = number, 0
