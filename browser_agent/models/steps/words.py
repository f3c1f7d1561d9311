"""A user's words, with their quotations lifted out."""

from __future__ import annotations

import re
from dataclasses import dataclass

# Quoted text is lifted out before anything is matched, so that it is never read as grammar.
OPEN, CLOSE = "\ue000", "\ue001"
QUOTED = f"{OPEN}\\d+{CLOSE}"
_QUOTES = re.compile(
    r'(?<![\w"])"((?:[^"\\]|\\.)*)"(?!\w)'
    r'|(?<![\w"])"([^"]*\\)"(?!\w)'  # ends in a backslash, as a folder does
    r"|“([^”]*)”|「([^」]*)」|`([^`]+)`"
    r"|(?<!\w)['‘]((?:[^'’\n]|(?<=\w)['’](?=\w))*)['’](?!\w)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Words:
    """Part of a task, with its quotations lifted out."""

    shape: str
    quotations: tuple[str, ...]

    def part(self, shape: str) -> Words:
        return Words(shape.strip(), self.quotations)

    @property
    def is_quoted(self) -> bool:
        return re.fullmatch(QUOTED, self.shape) is not None

    @property
    def text(self) -> str:
        return self._restore("" if self.is_quoted else '"')

    def __str__(self) -> str:
        return self._restore('"')

    def _restore(self, mark: str) -> str:
        return re.sub(QUOTED, lambda found: mark + self.quotations[int(found[0][1:-1])] + mark, self.shape)


def lift_quotes(text: str) -> Words:
    quotations: list[str] = []

    def lift(found: re.Match[str]) -> str:
        quotations.append(found[found.lastindex or 0].replace('\\"', '"'))
        return f"{OPEN}{len(quotations) - 1}{CLOSE}"

    shape = _QUOTES.sub(lift, text.replace(OPEN, "").replace(CLOSE, ""))
    return Words(shape, tuple(quotations))
