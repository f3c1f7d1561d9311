"""Signs of trouble that hold in any language: a message that awaits an answer, and new words in red."""

from __future__ import annotations

import re
from collections.abc import Callable

from browser_agent.core.targets import Element
from browser_agent.core.text import TROUBLE, fold, quote

from .pixels import middle, share_a_line, size_of
from .reading import RED, Reading

_ANSWERS = {"ok", "okay", "yes", "retry", "try again", "ignore", "dismiss", "close", "ja", "oui", "sí", "确定", "はい"}
_QUESTION = ("?", "？")
_REACH, _LONG_REACH = 20, 50
"""In heights of a button's words: how far from it the message may stand."""


def alarm_in(now: Reading, before: Reading, is_news: Callable[[str], bool], *, is_brief: bool) -> str:
    """Where much is new, as in a window of settings, only a question or an error over an OK counts."""
    earlier = {each.ref for each in before.everything}
    fresh = [each for each in now.elements if each.ref not in earlier and not each.editable]
    writing = [each for each in fresh if is_news(each.name) and _is_a_sentence(each.name)] + [
        each for each in now.unread if not (each.name or each.ref in earlier)
    ]
    for line in sorted(writing, key=lambda each: -len(each.name)):
        words = quote(line.name, 200) if line.name else "something that cannot be read"
        if is_brief and RED in line.looks:
            return f"the screen says {words} in red"
        if (_is_a_message if is_brief else _is_a_long_dialog)(line, fresh, now):
            return f"a dialog that says {words} awaits an answer"
    return ""


def _is_a_message(line: Element, fresh: list[Element], reading: Reading) -> bool:
    below = [each for each in fresh if _stands_below(each, line, reading, _REACH)]
    is_asked = any(fold(each.name) in _ANSWERS or line.name.endswith(_QUESTION) for each in below)
    return is_asked or (len(line.name.split()) >= 4 and _are_buttons(below, line, reading))


def _is_a_long_dialog(line: Element, fresh: list[Element], reading: Reading) -> bool:
    is_an_error = TROUBLE.search(fold(line.name)) and line.name.endswith((".", "!"))
    answers = (each for each in fresh if fold(each.name) in _ANSWERS)
    return bool(is_an_error or line.name.endswith(_QUESTION)) and any(
        _stands_below(each, line, reading, _LONG_REACH) for each in answers
    )


def _is_a_sentence(line: str) -> bool:
    return len(line.split()) >= 2 or (len(line) >= 4 and not line.isascii())


def _are_buttons(below: list[Element], line: Element, reading: Reading) -> bool:
    """A row of a few short names, set off from the message. A word that the dialog half covers may be new too."""
    names = [reading.box_of(each) for each in below if re.fullmatch(r"[^\W\d_]{2,}( [^\W\d_]+){0,2}", each.name)]
    row = [box for box in names if share_a_line(box, names[0])]
    is_a_few = 2 <= len(row) <= 4 and len(names) <= len(row) + 2
    return is_a_few and row[0][1] - reading.box_of(line)[3] > size_of(row[0])[1]


def _stands_below(button: Element, line: Element, reading: Reading, heights: int) -> bool:
    own, above = reading.box_of(button), reading.box_of(line)
    reach = heights * size_of(own)[1]
    return 0 < own[1] - above[3] < reach and above[0] - reach < middle(own)[0] < above[2] + reach
