"""A model family: how it is prompted, how it answers, and what its numbers mean."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from typing import Any, Literal

from browser_agent.core.actions import Action, BaseAction
from browser_agent.core.capabilities import Screen
from browser_agent.core.targets import Element, Point, Target
from browser_agent.models.images import Size, on_grid

from .replies import UnusableReply

Coordinates = Literal["pixels", "thousandths", "pixels-yx", "thousandths-yx"]
Language = Literal["en", "zh"]
DEVICES: dict[Screen, str] = {
    "browser": "a web browser",
    "desktop": "a desktop computer",
    "phone": "a phone",
    "other": "a graphical interface",
}
_OVERSHOOT = 0.01


@dataclass
class Picture:
    """The image that a reply speaks of. The one place where a model's numbers become fractions."""

    size: Size
    coordinates: Coordinates
    marks: Sequence[Element] = ()
    pointer: Point | None = None
    """Where the last action left the mouse."""
    numbers: list[tuple[float, float]] = field(default_factory=list)
    """Every position that was read, as written."""
    screen: Screen = "browser"

    @property
    def extent(self) -> Size:
        if self.coordinates.startswith("thousandths"):
            return 1000, 1000
        # Below the grid's minimum, only a `longest_side` that matches the server's own limit is ever sent.
        return on_grid(self.size) if self.size[0] % 28 or self.size[1] % 28 else self.size

    def point(self, x: float, y: float) -> Point:
        self.numbers.append((x, y))
        if self.coordinates.endswith("-yx"):
            x, y = y, x
        width, height = self.extent
        if not all(-_OVERSHOOT <= part <= 1 + _OVERSHOOT for part in (x / width, y / height)):
            raise UnusableReply(f"({x:g}, {y:g}) is outside the screenshot, which runs to ({width}, {height})")
        return Point(x=min(1, max(0, x / width)), y=min(1, max(0, y / height)))

    def pair(self, numbers: object) -> Point:
        """A position from JSON."""
        match numbers:
            case [int() | float() as x, int() | float() as y] if abs(x) < 1e6 and abs(y) < 1e6:
                return self.point(x, y)
        raise UnusableReply("a position must be two numbers")

    def mark(self, number: object) -> Target:
        if not (str(number).isdecimal() and len(str(number)) < 5 and 1 <= int(str(number)) <= len(self.marks)):
            raise UnusableReply(f"there is no mark {str(number)[:20]}")
        return self.marks[int(str(number)) - 1].target


@dataclass(frozen=True)
class Prompting:
    """What a prompt depends on. None of it changes during a run, so servers can cache the prompt."""

    actions: AbstractSet[type[BaseAction]]
    coordinates: Coordinates
    language: Language = "en"
    screen: Screen = "browser"

    @property
    def device(self) -> str:
        return DEVICES[self.screen]

    @property
    def thought_language(self) -> str:
        return {"en": "English", "zh": "Chinese"}[self.language]


@dataclass(frozen=True)
class Family:
    name: str
    pattern: str
    """A regular expression for the lower-cased names of its models."""
    coordinates: Coordinates
    prompt: Callable[[Prompting], str]
    parse: Callable[[str, Picture], tuple[str, Sequence[Action]]]
    """From a reply to its thought and actions. Raises `UnusableReply`."""
    marks: bool = False
    """Whether it is shown the numbered overlay and the list of controls."""
    system_role: bool = True
    states_size: bool = False
    """Whether each screenshot comes with its size in words."""
    shortest_side: int | None = None
    max_tokens: int = 4096
    request: Mapping[str, Any] = field(default_factory=lambda: {"temperature": 0})
    """Extra fields of each request. One that the server refuses is dropped."""
    remember: Callable[[str], str] = str
    """How a past reply is written in the history."""
    computer_tool: bool = False
    tool: Callable[[Prompting], dict[str, Any]] | None = None
    """The function that its replies call, for a server that must be told."""
    calls_tools: bool = False
    """Whether `prompt` and `parse` know the action `CallTool`."""
    states_address: bool = False
    keeps_reasoning: bool = False
    """Whether its reasoning is sent back in the history."""
    most_images: int = 1000
    is_enlarged_by_ollama: bool = False
