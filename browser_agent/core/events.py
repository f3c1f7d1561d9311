"""A run as it happens. Every event has passed the redactor."""

from collections.abc import Callable
from typing import Literal

from .actions import Action
from .results import Decision, Observation, Outcome, Result, Screenshot
from .targets import Data


class Started(Data):
    kind: Literal["started"] = "started"
    task: str
    model: str


class Observed(Data):
    kind: Literal["observed"] = "observed"
    step: int
    observation: Observation


class Decided(Data):
    kind: Literal["decided"] = "decided"
    step: int
    decision: Decision
    screenshot: Screenshot | None = None
    """Taken for the run record, when the model needed none."""


class Acted(Data):
    kind: Literal["acted"] = "acted"
    step: int
    action: Action
    outcome: Outcome


class Ended(Data):
    kind: Literal["ended"] = "ended"
    result: Result
    screenshot: Screenshot | None = None
    """How an unfinished run left the page, for the run record."""


Event = Started | Observed | Decided | Acted | Ended
Listener = Callable[[Event], object]


def screenshot_of(event: Event) -> Screenshot | None:
    if isinstance(event, Observed):
        return event.observation.screenshot
    return event.screenshot if isinstance(event, Decided | Ended) else None
