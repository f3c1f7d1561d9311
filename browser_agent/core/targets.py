"""Where an action goes: a point of the screenshot, or an element known by what it is."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from .text import MOMENT, quote

Holds = Literal["", "text", "editor", "choice", "tick", "range", "date"]


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Point(Data):
    """Fractions of the screenshot's width and height."""

    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)

    def __str__(self) -> str:
        return f"({self.x:.0%}, {self.y:.0%})"


class Target(Data):
    """An element as a person would point it out."""

    role: str
    name: str = ""
    frame: tuple[str, ...] = ()
    """For each frame on the way to it, an attribute of the frame's element, as in "title=Payment"."""
    within: tuple[str, ...] = ()
    """Texts of the row, card or section that tell it from its twins."""
    key: str = ""
    """An attribute that its author chose, kept only where words do not identify it."""
    ordinal: tuple[int, int] | None = None
    """Which of how many identical text boxes, as in a one-time code."""
    offset: tuple[float, float] | None = None
    """Where in the element, as fractions, when that matters: a slider, a canvas."""
    pixels: str = ""
    """A thumbnail of the place, where the DOM does not say what is there."""
    found_by: str = ""
    """For Playwright locators only: which kind finds `name` when the role does not, or a CSS selector."""
    container: str = ""
    """For Playwright locators only: the role of the box that holds `within`, or a CSS selector."""
    ref: str | None = Field(default=None, exclude=True)
    """The live element, while its page lasts."""
    lasting: bool = Field(default=False, exclude=True)
    """Whether it was checked to fit one element alone, so that it can be recorded."""

    def __str__(self) -> str:
        role = "text" if self.role == "generic" and self.name else self.role.replace("generic", "element")
        words = f"{role} {quote(self.name)}" if self.name else role
        if self.within:
            words += " in " + " / ".join(quote(text, 40) for text in self.within)
        return words + (f" in frame {quote(self.frame[-1].partition('=')[2], 40)}" if self.frame else "")


class Element(Data):
    """What the page says about one element."""

    ref: str
    role: str
    name: str = ""
    found_by: str = ""
    aliases: tuple[str, ...] = ()
    """Other things that a person might call it: its visible text, placeholder, title, the words beside it."""
    plain_name: str = ""
    """Its visible words, without icons, counts and keys."""
    segments: tuple[str, ...] = ()
    """The parts of its words that stand apart, as a title and a description do."""
    spoken_name: str = ""
    """Its accessible name where that differs from its label, as a list's does by holding the chosen entry."""
    holds: Holds = ""
    """What kind of value it holds, which decides how it is set and read."""
    looks: tuple[str, ...] = ()
    """What a person would take it for beyond its role, such as "button" for a link that is drawn as one."""
    kind: str = ""
    """An input's type, else the tag."""
    key: str = ""
    does: str = ""
    """Equal for twins that do the same thing, such as links to one address."""
    control: bool = False
    editable: bool = False
    disabled: bool = False
    covered: bool = False
    """Whether it lies behind a modal."""
    focused: bool = False
    expanded: bool | None = None
    checked: bool | None = None
    value: str | None = None
    options: tuple[str, ...] = ()
    row: tuple[str, ...] = ()
    """The texts of its row, card or dialog."""
    cells: tuple[str, ...] = ()
    """What that row can be called by."""
    row_title: str = ""
    row_number: int = 0
    row_role: str = ""
    sections: tuple[str, ...] = ()
    """The headings above it, nearest first."""
    local_section: bool = False
    """Whether the nearest heading belongs to a part of the page, not to the whole."""
    landmarks: tuple[str, ...] = ()
    frame: tuple[str, ...] = ()
    origin: str = ""
    box: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom as fractions of the screenshot, for an element that is in it."""

    @property
    def target(self) -> Target:
        """This very element. `identity.identify` gives a target that outlives the page."""
        row = self.row_title or next((text for text in self.row if any(c.isalpha() for c in MOMENT.sub("", text))), "")
        return Target(role=self.role, name=self.name, frame=self.frame, within=(row,) if row else (), ref=self.ref)


Place = Point | Target
