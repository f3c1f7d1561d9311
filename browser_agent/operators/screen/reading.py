"""What a screen was read to show at one moment."""

from __future__ import annotations

from dataclasses import dataclass

from browser_agent.core.targets import Element

from .pixels import Box, in_pixels
from .watch import Frame

# Among an element's `looks`.
DOUBTFUL, ENTERED, OURS = "doubtful", "entered", "ours"


@dataclass(frozen=True)
class Reading:
    frame: Frame
    everything: tuple[Element, ...]
    """Our own terminal's words too, which count only for covering secrets."""

    @property
    def elements(self) -> list[Element]:
        return [each for each in self.everything if OURS not in each.looks]

    @property
    def sure(self) -> list[Element]:
        return [each for each in self.elements if DOUBTFUL not in each.looks]

    @property
    def lines(self) -> list[str]:
        return [each.name for each in self.sure if each.name and not (each.editable or ENTERED in each.looks)]

    @property
    def doubtful_lines(self) -> list[str]:
        return [each.name for each in self.elements if DOUBTFUL in each.looks]

    def box_of(self, element: Element) -> Box:
        return in_pixels(element.box, self.frame.image.size)
