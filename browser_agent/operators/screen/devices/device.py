"""What a back end offers. Its methods block, and all run in one thread."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PIL import Image

from browser_agent.core.actions import Operation
from browser_agent.core.targets import Element
from browser_agent.operators.screen.pixels import Box, Pixel


@dataclass(frozen=True)
class Focus:
    """What would receive keys."""

    places: tuple[str, ...] = ()
    """The names by which a secret can be declared for it."""


@dataclass(frozen=True)
class Window:
    box: Box
    is_behind: bool = False
    """It is neither the active window nor a pop-up."""
    is_ours: bool = False
    """It is the terminal that we print to, which shows the task's own words."""


@dataclass(frozen=True)
class Views:
    """What a device itself says of its screen."""

    elements: Sequence[Element]
    blind: Sequence[Box]
    """Where only OCR can tell."""


class Device(ABC):
    """Raises `ActionFailed` for what it cannot do."""

    breakages: tuple[type[Exception], ...] = (OSError,)
    """What its library raises when the connection is lost."""
    has_a_pointer = True
    reaction_seconds = 0.1
    """How long the screen may take to start answering an input."""
    guard: Callable[[], None] = staticmethod(lambda: None)
    """Called between the parts of a long input. It raises to cut that short."""

    @abstractmethod
    def capture(self) -> Image.Image:
        """In RGB. Positions are pixels of this picture."""

    @abstractmethod
    def check(self, action: Operation) -> None:
        """Refuses what could be done only in part, before anything is sent."""

    @abstractmethod
    def perform(self, action: Operation, at: Pixel | None, to: Pixel | None) -> None:
        """Text goes to the focused field."""

    @abstractmethod
    def clear(self) -> None:
        """Empties the focused field."""

    @abstractmethod
    def move(self, to: Pixel) -> None: ...

    @abstractmethod
    def hold(self, held: bool) -> None:
        """The left button, or a finger."""

    @abstractmethod
    def focus(self) -> Focus: ...

    def hide_pointer(self) -> None:
        """Where it would spoil the reading of the words under it."""
        return

    def catch_up(self) -> None:
        """Returns once the program in front has dealt with the input, where that can be known."""
        return

    def release(self) -> None:
        """Lets go of all keys and buttons."""
        return

    def close(self) -> None:
        return

    def windows(self) -> Sequence[Window]:
        """From the top down, if they are known."""
        return ()

    def views(self) -> Views | None:
        return None

    def person_moved(self) -> bool:
        """Whether anyone else has moved the pointer since this was last asked."""
        return False
