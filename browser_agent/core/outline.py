"""A page's whole text, and where it can be cut without cutting a row."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

MOST_CHARACTERS = 500_000


@dataclass(frozen=True)
class Line:
    text: str
    depth: int = 0
    """Of the innermost element that holds both this line and the one before. Between rows it is less than in one."""
    is_header: bool = False


@dataclass(frozen=True)
class Outline:
    lines: Sequence[Line]
    has_undrawn_rows: bool = False

    @property
    def size(self) -> int:
        return sum(len(line.text) + 1 for line in self.lines)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def split(self, size: int) -> tuple[Outline, Outline]:
        """At most `size` characters, and the rest."""
        lines = [piece for line in self.lines for piece in _pieces(line, size)]
        used, seams = 0, []
        for at, line in enumerate(lines):
            if at:
                seams.append((used < size // 3, line.depth, -at))
            if (used := used + len(line.text) + 1) > size and seams:
                cut = -min(seams)[2]
                return Outline(lines[:cut]), Outline(lines[cut:])
        return Outline(lines), Outline([])

    def parts(self, size: int) -> list[Outline]:
        parts: list[Outline] = []
        rest = self
        while rest.lines or not parts:
            part, rest = rest.split(size)
            parts.append(part)
        return parts

    def last_header(self) -> str:
        """The column heads that the next part's rows stand under."""
        heads: list[str] = []
        for line in reversed(self.lines):
            if line.is_header:
                heads.insert(0, line.text.removeprefix("| "))
            elif heads:
                break
        return " | ".join(heads)


def _pieces(line: Line, size: int) -> list[Line]:
    if len(line.text) < size:
        return [line]
    first, *others = textwrap.wrap(line.text, size - 1, break_on_hyphens=False)
    return [replace(line, text=first), *(Line(text, 10**6) for text in others)]
