"""The two seams of the agent: what acts, and what decides. `capabilities` has what an operator can add."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from typing import Protocol

from .actions import BaseAction, Operation
from .capabilities import Examining, Exploring, PageReader, Screen
from .numbering import Numbering
from .results import Decision, Observation, Outcome, View
from .toolbox import Tool


class Operator(Protocol):
    """A screen with a mouse and a keyboard."""

    @property
    def actions(self) -> AbstractSet[type[BaseAction]]:
        """The actions that `execute` supports."""

    async def observe(self, view: View) -> Observation:
        """Raises `ScreenshotError` if another try may work."""

    async def execute(self, action: Operation) -> Outcome:
        """Acts once and waits for what that set off. Raises `ActionFailed`."""


@dataclass(frozen=True)
class Brief:
    """What a model is told at the start of a run."""

    task: str
    actions: AbstractSet[type[BaseAction]]
    reader: PageReader | None = None
    variables: Mapping[str, str] = field(default_factory=dict)
    secrets: Sequence[str] = ()
    files: Sequence[str] = ()
    earlier: Sequence[str] = ()
    """What was done before: earlier runs, sub-tasks or replayed steps, a line each."""
    screen: Screen = "browser"
    explorer: Exploring | None = None
    examiner: Examining | None = None
    plain_reader: PageReader | None = None
    """`reader` with nothing redacted, for finding and checking. What it reads goes to no model but through `redact`."""
    redact: Callable[[str], str] = str
    tools: Sequence[Tool] = ()
    """Known from the first observation on, since a server must be asked."""
    notes: Sequence[str] = ()
    """What the run has noted so far. It grows as the run goes on."""
    numbering: Numbering = field(default_factory=Numbering)
    """A model that follows steps says here when it begins one."""


class Conversation(Protocol):
    """One run's side of a model."""

    @property
    def view(self) -> View:
        """What the next observation should hold."""

    async def decide(self, observation: Observation, outcomes: Sequence[Outcome]) -> Decision:
        """`outcomes` answer the last decision's actions in order. Actions after a failed one have none."""

    async def close(self) -> None: ...


class Model(Protocol):
    """Holds no run's state, so that any number of agents can share it."""

    @property
    def name(self) -> str: ...

    def begin(self, brief: Brief) -> Conversation: ...
