"""A run as it happens. Every event has passed the redactor."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field

from .actions import Action
from .results import Decision, Observation, Outcome, Result, Screenshot
from .targets import Data


class Started(Data):
    kind: Literal["started"] = "started"
    task: str
    model: str
    why_no_pictures: str = ""


class Observed(Data):
    kind: Literal["observed"] = "observed"
    step: int
    observation: Observation


class Began(Data):
    """One of the user's own steps, or of a recording's. It lasts until the next, and may take several actions."""

    kind: Literal["began"] = "began"
    step: int
    words: str
    values: dict[str, str] = Field(default_factory=dict)
    """Of variables in it, as far as they may be shown."""


class Decided(Data):
    kind: Literal["decided"] = "decided"
    step: int
    decision: Decision


class Acted(Data):
    kind: Literal["acted"] = "acted"
    step: int
    action: Action
    outcome: Outcome
    values: dict[str, str] = Field(default_factory=dict)
    screenshot: Screenshot | None = None
    """The page with the target in view, for the run record, where the step has no screenshot of that."""


class Ended(Data):
    kind: Literal["ended"] = "ended"
    result: Result
    screenshot: Screenshot | None = None
    """How an unfinished run left the page, for the run record."""


Event = Started | Observed | Began | Decided | Acted | Ended
Listener = Callable[[Event], object]


def screenshot_of(event: Event) -> Screenshot | None:
    if isinstance(event, Observed):
        return event.observation.screenshot
    return event.screenshot if isinstance(event, Acted | Ended) else None
