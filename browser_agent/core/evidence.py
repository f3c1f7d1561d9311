"""What a page says, holds and sends: the material of checks, and of a step's outcome."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from .targets import Data, Holds

Standing = Literal["error", "alert", "toast", "message", "heading", "subheading", "plain", "data", "control"]
MESSAGES: tuple[Standing, ...] = ("error", "alert", "toast", "message")


class Passage(Data):
    """A piece of text whose bounds do not depend on the layout."""

    text: str
    kind: Standing = "plain"
    row: str = ""
    """What names its row."""
    row_number: int = 0
    column: str = ""
    is_new: bool = True
    """The page did not say this before the action."""
    rewritten: bool = False
    """It was written since the action, even if with the same words."""
    by_chance: bool = False
    """The page brought it up by itself."""
    fills_its_element: bool = True


class FieldValue(Data):
    ref: str
    name: str
    row: str = ""
    role: str = ""
    holds: Holds = "text"
    value: bool | str
    is_sent: bool = True
    """Whether it is in the form or dialog of the element that was asked about."""


READING_METHODS = ("GET", "HEAD", "OPTIONS")


class Request(Data):
    """One request to the site itself."""

    method: str
    url: str
    status: int | None = None
    """None while there is no answer, and 0 if there will be none."""
    unprompted: bool = False
    """The page made it by itself, as it loaded or on a timer."""
    is_page: bool = False
    values: tuple[str, ...] = Field(default=(), exclude=True, repr=False)
    """Those of its query and body."""

    @property
    def writes(self) -> bool:
        return self.method not in READING_METHODS

    @property
    def accepted(self) -> bool:
        return 0 < (self.status or 0) < 400


class Region(Data):
    """A row, a section, a dialog or the like."""

    names: tuple[str, ...] = ()
    text: str | None = None
    """None for one of too many to read."""
    rows: int | None = None
    """None where not all are drawn, like `items`."""
    items: int | None = None
    covered: bool = False
