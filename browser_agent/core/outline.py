"""A page's whole text, and where it can be cut without cutting a row."""

from __future__ import annotations

import textwrap
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

MOST_CHARACTERS = 500_000
_DEEP = 10**6


@dataclass(frozen=True)
class Line:
    text: str
    depth: int = 0
    """Of the innermost element that holds both this line and the one before. Between rows it is less than in one."""
    is_header: bool = False
    heading_level: int = 0
    markup: str = ""
    """The same for lines that are built alike."""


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
        first_seen: dict[str, int] = {}
        for at, line in enumerate(lines):
            # Where records have no element of their own, each starts with the kind of line that came first.
            rank = first_seen.setdefault(line.markup, at)
            if at:
                seams.append((used < size // 3, line.depth, not line.heading_level, rank, -at))
            if (used := used + len(line.text) + 1) > size and seams:
                cut = -min(seams)[-1]
                return Outline(lines[:cut]), Outline(lines[cut:])
        return Outline(lines), Outline([])

    def redacted(self, redact: Callable[[str], str]) -> Outline:
        """As a whole, since a secret may span lines."""
        unchanged: dict[str, deque[Line]] = defaultdict(deque)
        for line in self.lines:
            unchanged[line.text].append(line)
        texts = redact(self.text).split("\n") if self.lines else []
        if len(texts) == len(self.lines):
            return replace(self, lines=[replace(line, text=text) for line, text in zip(self.lines, texts, strict=True)])
        return replace(
            self, lines=[unchanged[text].popleft() if unchanged[text] else Line(text, _DEEP) for text in texts]
        )

    def parts(self, size: int) -> list[Outline]:
        parts: list[Outline] = []
        rest = self
        while rest.lines or not parts:
            part, rest = rest.split(size)
            parts.append(part)
        return parts

    def heads_at_end(self, earlier: Sequence[Line] = ()) -> list[Line]:
        """The headings and column heads that the next part stands under, given those that this part stood under."""
        heads, follows_header = list(earlier), False
        for line in self.lines:
            if line.heading_level:
                heads = [*(each for each in heads if each.heading_level < line.heading_level), line]
            elif line.is_header:
                heads = [*(each for each in heads if follows_header or not each.is_header), line]
            follows_header = line.is_header
        return heads


def _pieces(line: Line, size: int) -> list[Line]:
    if len(line.text) < size:
        return [line]
    first, *others = textwrap.wrap(line.text, size - 1, break_on_hyphens=False)
    return [replace(line, text=first), *(Line(text, _DEEP) for text in others)]
