"""What a screen was read to show at one moment."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

from browser_agent.core.seeing import shows
from browser_agent.core.targets import Element

from .pixels import Box, in_pixels, middle, size_of
from .watch import Frame

# Among an element's `looks`.
DOUBTFUL, ENTERED, OURS, RED = "doubtful", "entered", "ours", "red"
UNREAD = "unread"
"""Writing of which only the place is known."""


@dataclass(frozen=True)
class Reading:
    frame: Frame
    everything: tuple[Element, ...]
    """Our own terminal's words too, which count only for covering secrets."""
    is_by_ocr: bool = True

    @property
    def elements(self) -> list[Element]:
        return [each for each in self.everything if not {OURS, UNREAD} & set(each.looks)]

    @property
    def sure(self) -> list[Element]:
        return [each for each in self.elements if DOUBTFUL not in each.looks]

    @property
    def lines(self) -> list[str]:
        return [each.name for each in self._written]

    @property
    def doubtful_lines(self) -> list[str]:
        return [each.name for each in self.elements if DOUBTFUL in each.looks]

    @property
    def unread(self) -> list[Element]:
        return [each for each in self.everything if UNREAD in each.looks and OURS not in each.looks]

    @property
    def paragraphs(self) -> list[list[Element]]:
        """Lines that stand close below each other. In reading order, other windows' words may come between them."""
        found: list[list[Element]] = []
        for line in (each for each in self.elements if each.name and not (each.editable or ENTERED in each.looks)):
            if above := next((each for each in found if _goes_on(self.box_of(each[-1]), self.box_of(line))), None):
                above.append(line)
            else:
                found.append([line])
        return [each for each in found if len(each) > 1]

    @property
    def sentences(self) -> list[str]:
        """The lines, and those that were wrapped put together again."""
        pairs = [pair for lines in self.paragraphs for pair in itertools.pairwise(lines)]
        rest = {upper.ref: lower for upper, lower in pairs if _is_wrapped(upper, lower)}
        ends = {lower.ref for lower in rest.values() if lower.name[0].islower()}  # "saved", after "has not been"

        def whole(line: Element) -> str:
            return f"{line.name} {whole(rest[line.ref])}" if line.ref in rest else line.name

        starts = [each for each in self._written if each.ref not in ends]
        return [each.name for each in starts] + [whole(each) for each in starts if each.ref in rest]

    @property
    def _written(self) -> list[Element]:
        return [each for each in self.sure if each.name and not (each.editable or ENTERED in each.looks)]

    def shows(self, text: str) -> bool:
        return shows("\n".join(self.sentences), text)

    def box_of(self, element: Element) -> Box:
        return in_pixels(element.box, self.frame.image.size)


def _is_wrapped(upper: Element, lower: Element) -> bool:
    is_prose = len(upper.name.split()) >= 3 and upper.name[-1] not in ".!?:"
    return is_prose and not any(DOUBTFUL in each.looks for each in (upper, lower))


def _goes_on(upper: Box, lower: Box) -> bool:
    height = max(size_of(upper)[1], size_of(lower)[1])
    is_aligned = min(abs(upper[0] - lower[0]), abs(middle(upper)[0] - middle(lower)[0])) < height
    return is_aligned and -2 <= lower[1] - upper[3] < 0.8 * height
