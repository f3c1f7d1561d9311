"""What an operator can offer beyond `observe` and `execute`. Each is optional, and each unlocks one thing."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, get_args, runtime_checkable

from .actions import Operation
from .evidence import FieldValue, Passage, Region
from .outline import Outline
from .redactor import Redactor
from .results import Download, Effect, Outcome, Screenshot
from .targets import Element, Point, Target

Screen = Literal["browser", "desktop", "phone", "other"]
Attention = Literal["recording", "replay", "lines"]
"""How closely an action is watched. A recording of format version 1 needs the page's lines as they are laid out."""


@dataclass(frozen=True)
class Scope:
    """What an operator needs to know about the run that uses it."""

    redactor: Redactor = field(default_factory=Redactor)
    files: Sequence[Path] = ()
    downloads: Path | None = None
    types_secrets: bool = False
    recorded_task: str | None = None
    """Set in a run that records or replays, which needs lasting targets and the text that each action changes."""
    seconds: float | None = None
    """The run's time limit, which covers the wait for downloads."""


@dataclass(frozen=True)
class Aim:
    """What an action is about to hit."""

    element: Element | None = None
    origin: str | None = None
    """The origin that would receive typed text, if a field would."""
    password: bool = False
    carry_out: Callable[[], Awaitable[Outcome]] | None = None
    """Acts on exactly what was aimed at. Without it, the action goes to `execute`."""
    places: Sequence[str] = ()
    """On a screen with no origins: the names of what would receive typed text, such as "app:gedit"."""


@runtime_checkable
class NamesItsScreen(Protocol):
    """Prompts then speak of that kind of screen."""

    @property
    def screen(self) -> Screen: ...


@runtime_checkable
class Lifecycle(Protocol):
    """Hears when a run starts and ends."""

    async def begin(self, scope: Scope) -> str:
        """Returns the address that the run starts on, or "" if there is none."""

    async def end(self, *, patient: bool = True) -> list[Download]:
        """Lets go of held keys, and returns the run's downloads, if `patient` after waiting for them."""


@runtime_checkable
class Aiming(Protocol):
    """Says what an action would hit. `confirm` is then shown the target, and secrets can be typed."""

    async def aim(self, action: Operation) -> Aim:
        """Raises `ActionFailed` if the action would hit something that the last observation did not show."""


@runtime_checkable
class PageReader(Protocol):
    """Reads elements and text. The built-in model and quoted checks need no more than this."""

    async def find(self, text: str = "", role: str = "", near: str = "") -> list[Element]:
        """Rendered elements, in any frame and below the fold too, whose words contain `text`; else all controls.

        Of very many, only those whose row or section holds `near` need come with their surroundings.
        """

    async def resolve(self, target: Target) -> Element:
        """The one element that fits and can be reached. Raises `TargetError`."""

    async def text(self, *, entries: bool = True) -> str:
        """What the whole page says. Without `entries`, not what was typed into its fields."""

    async def wait_for_change(self, seconds: float) -> bool:
        """Returns once the page has changed, or after `seconds`, and says whether it has."""


@runtime_checkable
class LendsAReader(Protocol):
    """For an operator that can read its screen only where an extra is installed."""

    @property
    def page_reader(self) -> PageReader | None: ...


@runtime_checkable
class Doubting(Protocol):
    """A reader that may be unsure, as OCR is. Such words are neither on the screen nor off it."""

    async def doubt_about(self, texts: Sequence[str]) -> str:
        """Why words that were not read may be there all the same, if they may."""


@runtime_checkable
class Lingering(Protocol):
    """For an operator whose last action may still be under way when it has settled."""

    async def late_refusal(self) -> str:
        """Waits for that at the end of a run, and says why if it was refused."""


@runtime_checkable
class Downloading(Protocol):
    """Lets a tool read the file that the last action fetched."""

    async def await_downloads(self) -> None: ...


@runtime_checkable
class Outlining(Protocol):
    """Lets a long page be read in parts that cut no row."""

    async def outline(self) -> Outline: ...


@runtime_checkable
class Exploring(Protocol):
    """For screens that move, and lists that draw only the rows in view."""

    async def come_to_rest(self) -> bool:
        """Waits for the animations that a step was not held up by, and says whether there were any."""

    def scroll_through(self, pane: str | None = None, *, from_end: bool = False) -> AsyncGenerator[None, None]:
        """Stops at each page of a virtual pane, or of all. One that is read to its end is scrolled back."""

    async def places(self, elements: Sequence[Element]) -> list[tuple[str, float] | None]:
        """For each: the virtual pane that it is in, and how far down."""


@runtime_checkable
class Replayable(Protocol):
    """With `PageReader`, lets runs be recorded and replayed."""

    async def effect(self) -> Effect:
        """What has followed the last action by now."""

    async def appearance(self) -> str:
        """The page's text, colours and pictures, written the same at any size of window."""


@runtime_checkable
class Witnessing(Protocol):
    """Tells a recording what forms held and where answers stood."""

    def attend(self, attention: Attention) -> None:
        """From the next action on. A run starts with "recording"."""

    async def fields(self, element: Element | None = None) -> list[FieldValue]:
        """Those that the element, or else the focused one, would send."""

    async def all_fields(self) -> list[FieldValue]: ...

    async def passages(self, *, verbatim: bool = False) -> list[Passage]:
        """Only if `verbatim` do they have their columns, and times that the markup declares as such."""


@runtime_checkable
class Examining(Protocol):
    """For checks on parts of a page, its address and its title."""

    async def location(self) -> tuple[str, str]:
        """The address and the title."""

    async def regions(self, kind: str, near: str = "") -> list[Region]:
        """Of a kind such as "row", "section" or "dialog": all, or at least those whose names hold `near`."""

    async def are_shown(self, elements: Sequence[Element]) -> list[bool]:
        """False for one that is transparent, clipped or off the page."""


@runtime_checkable
class Picturing(Protocol):
    """Takes pictures that do not count as observations: for run records, and for questions about a whole page."""

    async def picture(self) -> Screenshot | None:
        """The screen as it is, if that can be had at once."""

    async def survey(self, limit: int) -> list[Screenshot]:
        """The whole page from the top, in at most `limit` pictures."""


@runtime_checkable
class Addressing(Protocol):
    """Lets a task use addresses such as /shop."""

    def absolute(self, address: str) -> str:
        """The address on the current site."""


@runtime_checkable
class Scriptable(Protocol):
    """Hands the objects of its automation library to the user's code."""

    def handle(self) -> Any:
        """What `verify` gets. Without this, it gets the operator."""

    async def handle_of(self, element: Element) -> Any:
        """What `locate` returns."""


@runtime_checkable
class RawInput(Protocol):
    """A person's own mouse and keyboard, for a take-over. Nothing is aimed, checked or waited for."""

    async def live_picture(self) -> Screenshot | None:
        """Like `picture`, but what the person typed is not covered. It is never stored."""

    async def move_pointer(self, to: Point) -> None:
        """`to` is a point of the last live picture."""

    async def hold_button(self, held: bool, clicks: int = 1) -> None:
        """`clicks` is 2 for the second press of a double click."""

    async def pass_on(self, action: Operation) -> None:
        """A click, a key, a turn of the wheel or a button of the browser. Raises `ActionFailed`."""

    async def enter_text(self, text: str) -> Element | None:
        """Returns the field that had the focus, if it is one for a password, a one-time code or a card."""

    async def value_of(self, field: Element) -> str | None: ...


@runtime_checkable
class HoldsCredentials(Protocol):
    """An operator or a model with keys of its own, which are never printed or stored."""

    @property
    def credentials(self) -> Sequence[str]: ...


def screen_of(operator: object) -> Screen:
    """A user's operator may keep something else under that name, such as its display."""
    if (
        isinstance(operator, NamesItsScreen)
        and isinstance(operator.screen, str)
        and operator.screen in get_args(Screen)
    ):
        return operator.screen
    return "other"


def reader_of(operator: object) -> PageReader | None:
    if isinstance(operator, LendsAReader):
        return operator.page_reader
    return operator if isinstance(operator, PageReader) else None
