"""A run as it happens. Every event has passed the redactor."""

from collections.abc import Callable
from typing import Literal

from .actions import Action
from .results import Decision, Observation, Outcome, Result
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


class Acted(Data):
    kind: Literal["acted"] = "acted"
    step: int
    action: Action
    outcome: Outcome


class Ended(Data):
    kind: Literal["ended"] = "ended"
    result: Result


Event = Started | Observed | Decided | Acted | Ended
Listener = Callable[[Event], object]
