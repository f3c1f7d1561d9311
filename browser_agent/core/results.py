"""What a step sees, decides and brings about, and what a run comes to."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from .actions import Action
from .errors import BrowserAgentError, Status
from .evidence import FieldValue, Passage, Request
from .targets import Data, Element, Point, Target


class View(Data):
    """What a model wants to be shown."""

    screenshot: bool = True
    marks: bool = False


class Screenshot(Data):
    data: bytes = Field(repr=False, exclude=True)
    """A JPEG or PNG file."""
    width: int
    height: int


class Dialog(Data):
    """An alert, confirm, prompt or beforeunload that waits for an answer."""

    kind: str
    message: str


class Observation(Data):
    screenshot: Screenshot | None = None
    url: str = ""
    title: str = ""
    extent: str = ""
    """How much of the page lies above and below the screenshot, in words."""
    marks: tuple[Element, ...] = ()
    """The numbered controls, counted from 1."""
    asks_password: bool = False
    dialog: Dialog | None = None
    notes: tuple[str, ...] = ()
    """What the picture does not say: other tabs, a recovery from a crash."""
    restless: bool = False
    """Whether the picture changes by itself."""
    looks_the_same: bool = Field(default=False, exclude=True)
    """As in the last observation, apart from a caret or a clock."""


class Download(Data):
    name: str
    path: Path | None = None
    note: str = ""
    failed: bool = False
    source: str = Field(default="", exclude=True, repr=False)


class Effect(Data):
    """What followed an action."""

    changed: bool | None = None
    """None where only pixels can tell, as on a canvas."""
    url: str | None = None
    reloaded: bool = False
    """A new document at the same address."""
    tab: Literal["opened", "closed", "switched"] | None = None
    dialog: Dialog | None = None
    download: str | None = None
    value: str | None = None
    checked: bool | None = None
    field: str = ""
    """The kind of the field that holds `value`."""
    requested: bool = False
    refused: bool = False
    """Whether the site answered one of those requests with an error."""
    sent_form: bool = False
    """Whether a form or another write went out."""
    refusal: str = ""
    """Why the browser or the site did not accept it."""
    status: int = 0
    """The HTTP status of the page that was loaded, if one was."""
    mutated: bool = False
    """Whether the document or a canvas changed, which a mere scroll does not."""
    in_overlay: bool = False
    """Whether the target lay over the page, as a banner does."""
    flashes: tuple[str, ...] = ()
    """Messages that were shown, even if they have gone again."""
    appeared: tuple[str, ...] = ()
    """Lines of text. Like `vanished`, only in a run that records or replays."""
    ranks: tuple[int, ...] = ()
    """For each of `appeared`: -1 an alert, 0 a message or main heading, 1 a subheading, 2 plain text, 3 list data."""
    vanished: tuple[str, ...] = ()
    requests: tuple[Request, ...] = Field(default=(), exclude=True, repr=False)
    passages: tuple[Passage, ...] | None = Field(default=None, exclude=True, repr=False)
    """What the page says now. This and the following are there only in a run that records or replays."""
    vanished_rows: tuple[str, ...] = Field(default=(), exclude=True, repr=False)
    fields_before: tuple[FieldValue, ...] = Field(default=(), exclude=True, repr=False)
    fields_after: tuple[FieldValue, ...] = Field(default=(), exclude=True, repr=False)
    ref: str = Field(default="", exclude=True, repr=False)
    """Of the control that was worked."""
    state: str = Field(default="", exclude=True, repr=False)
    """Of that control, such as "expanded"."""
    restyled: tuple[str, ...] = Field(default=(), exclude=True, repr=False)
    """Classes that elements gained or lost, as "+dark"."""

    @property
    def left_the_page(self) -> bool:
        return bool(self.url or self.reloaded or self.tab or self.dialog)


class Outcome(Data):
    message: str
    ok: bool = True
    sent: bool = True
    """Whether any input may have reached the page."""
    target_lost: bool = False
    """Nothing was sent because the target could not be reached."""
    target: Target | None = None
    end_target: Target | None = None
    position: Point | None = None
    end_position: Point | None = None
    effect: Effect = Effect()
    done_as: Action | None = None
    """The plain action that this one came to, such as `Select` for a click in an open list."""
    in_widget: bool = False
    """Whether it only worked a browser widget, without reaching the page."""
    warning: str = ""
    page_text: str = Field(default="", exclude=True, repr=False)
    """What a `Read` or a tool gave."""
    kept: dict[str, str] = Field(default_factory=dict, exclude=True, repr=False)
    """The variables that it set."""
    action_seconds: float = 0
    settle_seconds: float = 0

    def __str__(self) -> str:
        return f"{self.message} {self.warning}".strip()

    def line(self, action: Action) -> str:
        """For people: a failure does not say what was tried, so that comes first."""
        return str(self) if self.ok else f"{action} → {self}"


class Usage(Data):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """The part of `input_tokens` that the provider had cached."""
    cost: float | None = None
    """In US dollars. None unless the price of every call is known."""
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Usage) -> Usage:
        costs = [each.cost for each in (self, other) if each.calls]
        cost = sum(filter(None, costs)) if costs and None not in costs else None
        return Usage(cost=cost, **{name: value + getattr(other, name) for name, value in self if name != "cost"})


class Decision(Data):
    actions: tuple[Action, ...] = ()
    thought: str = ""
    raw: str = ""
    problem: str = ""
    """Why the reply is unusable, if it is."""
    same_page: bool = False
    """Drop the remaining actions once one of them leaves the page."""
    notices: tuple[str, ...] = ()
    """What the user must hear about, such as a healed step."""
    image_size: tuple[int, int] | None = None
    usage: Usage = Usage()


class Step(Data):
    """One reply and what came of it. The replies that carry out one of the user's steps share its number."""

    number: int
    words: str = ""
    """The user's own for that step."""
    url: str
    decision: Decision
    outcomes: tuple[Outcome, ...] = ()

    def lines(self) -> list[str]:
        if self.decision.problem:
            return [f"{self.number}. unusable reply: {self.decision.problem}"]
        pairs = zip(self.decision.actions, self.outcomes, strict=False)
        return [f"{self.number}. {outcome.line(action)}" for action, outcome in pairs]


class Result(Data):
    task: str
    status: Status
    reason: str = ""
    """Why an unfinished run ended."""
    answer: Any = None
    """The model's text, or an instance of the `output=` schema."""
    verified: bool | None = None
    """None when there was no `verify`, or the run never claimed to be done."""
    steps: tuple[Step, ...] = Field(default=(), repr=False)
    step_count: int = 0
    """The number of the step in which the run ended."""
    values: dict[str, str] = Field(default_factory=dict, repr=False)
    """Of the variables that it used, as far as they may be shown."""
    usage: Usage = Usage()
    seconds: float = 0
    downloads: tuple[Download, ...] = ()
    notices: tuple[str, ...] = ()
    replay: Literal["recorded", "replayed", "healed"] | None = None
    record: Path | None = None
    """The folder of the run record."""


class RunFailed(BrowserAgentError):
    """A run ended with any status but `finished`."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return f"{self.result.status}: {self.result.reason}"
