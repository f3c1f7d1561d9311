"""What followed an action on a screen, as far as pixels and words tell."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from browser_agent.core.results import Effect
from browser_agent.core.text import TROUBLE, fold, mentions, quote

from .alarms import alarm_in
from .pixels import Pixel, change_between
from .reading import Reading
from .watch import Frame

_PLAIN, _DATA = 2, 3
_TELLING_LINES = 2
_LINES_OF_A_MESSAGE = 10
_WORDS = re.compile(r"[^\W\d_]{3}[^\d/\\+.]*\.*")
"""No number, path, shortcut or file name, which another run would show otherwise."""


@dataclass(frozen=True)
class Baseline:
    """The screen before an action."""

    frame: Frame
    pixel: Pixel | None
    reading: Reading | None
    known: frozenset[str]
    """All that the run has seen. A window that closes uncovers such lines, and they are no news."""
    typed: Sequence[str]
    """Lines that show it are no news either, and OCR may read the next run's text less well."""
    is_unseen: bool
    """No model will look at what came of the action."""

    def effect(self, frame: Frame, reading: Reading | None) -> Effect:
        changed = not self.frame.looks_like(frame)
        effect = Effect(changed=None if not changed and self._has_a_caret(frame) else changed, mutated=changed)
        if reading is None or self.reading is None:
            return effect
        appeared = list((Counter(reading.lines) - Counter(self.reading.lines)).elements())
        if any(mentions(line, text) for line in appeared for text in self.typed[-1:]):  # under a restless cursor
            effect = effect.model_copy(update={"changed": True})
        quoting = [line for line in appeared if self._is_typed(line) and self._says_more(line)]
        appeared = [line for line in appeared if not self._is_typed(line)]
        vanished = tuple((Counter(self.reading.lines) - Counter(reading.lines)).elements())
        news = [line for line in appeared if not self._is_known(line)]
        unsure = [line for line in reading.doubtful_lines if fold(line) not in self.known and self._says_more(line)]
        said, is_brief = (*news, *unsure, *quoting), len(news) <= _LINES_OF_A_MESSAGE
        errors = [line for line in (said if is_brief else quoting) if TROUBLE.search(self._without_typed(line))]
        telling = [*errors[:1], *[line for line in news if _WORDS.fullmatch(line)][:_TELLING_LINES]]
        refusal = f"the screen says {quote(max(errors, key=len), 200)}" if errors else ""
        if not refusal and self.is_unseen:
            refusal = alarm_in(reading, self.reading, is_news=said.__contains__, is_brief=is_brief)
        return effect.model_copy(
            update={
                "appeared": tuple(appeared),
                "ranks": tuple(_PLAIN if line in telling else _DATA for line in appeared),
                "vanished": vanished,
                "refusal": refusal,
            }
        )

    def _is_typed(self, line: str) -> bool:
        return any(mentions(line, text) or fold(line) in text for text in self.typed)

    def _says_more(self, line: str) -> bool:
        """Than what was typed, as an error does that quotes a file's name."""
        rest = self._without_typed(line)
        return not self._is_typed(line) or (len(rest.split()) > 1 and not self._is_known(rest))

    def _without_typed(self, line: str) -> str:
        rest = fold(line)
        for text in self.typed:
            if rest in text:
                return ""
            rest = rest.replace(text, "") if mentions(rest, text) else rest
        return rest.strip()

    def _is_known(self, line: str) -> bool:
        return any(fold(line) in known for known in self.known)

    def _has_a_caret(self, frame: Frame) -> bool:
        """A click may have put it there, or it may only blink."""
        carets = change_between(self.frame.image, frame.image).carets
        return any(self.pixel is None or top - 20 <= self.pixel[1] <= bottom + 20 for _, top, _, bottom in carets)
