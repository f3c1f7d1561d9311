"""The seams of the agent: what acts, what decides, and what reads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable

from .actions import BaseAction, Operation
from .redactor import Redactor
from .results import Decision, Download, Effect, Observation, Outcome, Screenshot, View
from .targets import Element, Target


class Operator(Protocol):
    """A screen with a mouse and a keyboard."""

    @property
    def actions(self) -> AbstractSet[type[BaseAction]]:
        """The actions that `execute` supports."""

    async def observe(self, view: View) -> Observation:
        """Raises `ScreenshotError` if another try may work."""

    async def execute(self, action: Operation) -> Outcome:
        """Acts once and waits for what that set off. Raises `ActionFailed`."""


class PageReader(Protocol):
    """Optional for an operator: the only way that models reach the page's elements and text."""

    async def find(self, text: str = "", role: str = "") -> list[Element]:
        """Rendered elements, in any frame and below the fold too, whose words contain `text`; else all controls."""

    async def resolve(self, target: Target) -> Element:
        """The one element that fits and can be reached. Raises `TargetError`."""

    async def text(self, *, entries: bool = True) -> str:
        """What the whole page says. Without `entries`, not what was typed into its fields."""

    async def survey(self, limit: int) -> list[Screenshot]:
        """The whole page from the top, in at most `limit` pictures."""

    async def effect(self) -> Effect:
        """What has followed the last action by now."""

    async def wait_for_change(self, seconds: float) -> None:
        """Returns once the page has changed, or after `seconds`."""


@dataclass(frozen=True)
class Aim:
    """What an action is about to hit."""

    element: Element | None = None
    origin: str | None = None
    """The origin that would receive typed text, if a field would."""
    password: bool = False


@dataclass(frozen=True)
class Scope:
    """What an operator needs to know about the run that uses it."""

    redactor: Redactor = field(default_factory=Redactor)
    files: Sequence[Path] = ()
    downloads: Path | None = None
    types_secrets: bool = False
    recorded_task: str | None = None
    """Set in a run that records or replays, which needs lasting targets and the text that each action changes."""


@runtime_checkable
class PageOperator(Operator, PageReader, Protocol):
    """An operator that knows what is on its screen, so that the gate can check an action before it happens."""

    async def begin(self, scope: Scope) -> str:
        """Starts a run, and returns the address that it starts on."""

    def absolute(self, address: str) -> str:
        """An address such as /shop, on the current site."""

    async def picture(self) -> Screenshot | None:
        """A screenshot for people, if one can be had at once. It does not count as an observation."""

    async def appearance(self) -> str:
        """The page's text, colours and pictures, written the same at any size of window."""

    async def aim(self, action: Operation) -> Aim:
        """Raises `ActionFailed` if the action would hit something that the last observation did not show."""

    async def end(self, *, patient: bool = True) -> list[Download]:
        """Lets go of held keys, and returns the run's downloads, if `patient` after waiting for them."""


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
