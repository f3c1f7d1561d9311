"""Comparing text with what OCR made of it. Targets never use this: they match in full."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from browser_agent.core.targets import Element
from browser_agent.core.text import fold
from browser_agent.core.values import same_value

_LOOKALIKES = str.maketrans("o1|!i", "0llll")
_MEANINGFUL = "@./:+-"
_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*")
_UNIT = re.compile(r"(?<=\d) ?(?![ol]+$)[a-z]{2,4}$")
"""Which a spin box adds, as in 12 min."""
_MOST_OF_IT = 0.75
_CARET = "[ilt]"
"""What OCR makes of one that touches a word."""
_MAY_LOSE_A_LETTER = range(2, 40)
_CONFUSED = {"0": "[0o]", "l": "[1il|!/]", "m": "(?:m|rn)", "rn": "(?:m|rn)"}
_CONFUSED |= {char: f"[{pair}]" for pair in ("5s", "8b", "2z", "9gq", "uv") for char in pair}


def skeleton(text: str, keep: str = "") -> str:
    """Without what OCR gets wrong: case, accents, spaces, punctuation, and 0 for O."""
    plain = unicodedata.normalize("NFKD", fold(text)).translate(_LOOKALIKES)
    return "".join(char for char in plain if char.isalnum() or char in keep)


def can_be_read(text: str) -> bool:
    """By the model, which knows Latin script, Chinese and Japanese."""
    return all(char < "\u0250" or "\u3040" <= char <= "\u9fff" for char in text if char.isalpha())


def is_reading_of(text: str, read: str, *, only_its_end: bool) -> bool:
    """A field that is full shows the end of its text, and the first letter there may be cut."""
    if _NUMBER.fullmatch(text) and not only_its_end:
        digits = _UNIT.sub("", read)
        return same_value(text, digits.translate(str.maketrans("OolI", "0011", " ")))
    # Where a font joins f and i, the model sees no i.
    typed, shown = (skeleton(re.sub("(?<=f)i", "", each), _MEANINGFUL) for each in (text, read))
    return typed == shown or same_value(text, read) or (only_its_end and typed.endswith(shown[1:]))


def may_be_misread(text: str, line: str, *, roughly: bool) -> bool:
    """Whether `line` has words that OCR may have made of `text`. If `roughly`, also with signs or a letter wrong."""
    words = [re.findall("rn|.", skeleton(word, "" if roughly else string.punctuation)) for word in text.split()]
    between, letters = r"[\W_]{0,3}?" if roughly else r"\s?", sum(map(len, words))

    def spellings(word: list[str]) -> str:
        exact = [_CONFUSED.get(each) or re.escape(each) for each in word]
        may_lose_one = roughly and letters > 4 and len(word) in _MAY_LOSE_A_LETTER
        weak = [at for at in range(len(word) - 1) if may_lose_one and _is_a_letter(word, at)]
        return "|".join(map(between.join, [exact, *([*exact[:at], "[a-z]?", *exact[at + 1 :]] for at in weak)]))

    pattern = between.join(f"(?:{spellings(word)})" for word in words if word)
    plain = "".join(char for char in unicodedata.normalize("NFKD", fold(line)) if not unicodedata.combining(char))
    is_alike = letters and re.search(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])", plain)
    has_a_caret = letters > 2 and re.search(rf"(?<![a-z0-9])(?:{_CARET}{pattern}|{pattern}{_CARET})(?![a-z0-9])", plain)
    return bool(has_a_caret or (is_alike and fold(text) not in fold(line)))


def _is_a_letter(word: list[str], at: int) -> bool:
    """In a skeleton, an o is a 0."""
    return word[at].isalpha() or (word[at] == "0" and "".join(word).replace("0", "").isalpha())


def shows_most_of(line: str, text: str) -> bool:
    return len(wanted := skeleton(text)) >= 4 and bool(_place_of(wanted, skeleton(line)))


def secret_in(text: str, secrets: Mapping[str, str]) -> str | None:
    """The stand-in of a secret that `text` shows, even misread or in part."""
    shown, is_a_word = skeleton(text), text.rstrip(":").isalpha()
    for secret, stand_in in secrets.items():
        hidden = skeleton(secret)
        # The label Password is no piece of the secret password1. A cell or a field may cut a letter at each end.
        shared = SequenceMatcher(None, shown, hidden, autojunk=False).find_longest_match().size
        is_it = shared >= 12 or (shared >= max(6, len(shown) - 2) and not is_a_word)
        if not (shown in hidden and shown != hidden):
            is_it |= (len(hidden) >= 4 and hidden in shown) or (len(hidden) >= 8 and bool(_place_of(hidden, shown)))
        if is_it:
            return stand_in
    return None


def may_show_a_piece(text: str, secret: str) -> bool:
    """For a line that changed as the secret was typed, so that little likeness is enough."""
    shown, hidden = skeleton(text), skeleton(secret)
    shared = SequenceMatcher(None, shown, hidden, autojunk=False).find_longest_match()
    ends_in_its_start = any(shown.endswith(hidden[:length]) for length in (2, 3))
    return shared.size >= min(4, len(shown) or 1, len(hidden)) or ends_in_its_start


def shows_typed(line: str, text: str) -> bool:
    """Most of it, or, in a narrow field, its end."""
    shown, typed = skeleton(line), skeleton(text)
    return shows_most_of(line, text) or (len(shown) >= 6 and bool(_place_of(shown, typed)))


def wrapped_secrets(elements: Sequence[Element], secrets: Mapping[str, str]) -> dict[Element, str]:
    """The pairs of lines over which a secret is broken, each with its stand-in."""
    found: dict[Element, str] = {}
    lines = [(each, each.box, skeleton(each.name)) for each in elements if each.box and not each.editable]
    for upper, box, start in lines:
        for lower, _, end in (line for line in lines if 0.5 < (line[1][1] - box[1]) / max(1e-6, box[3] - box[1]) < 2.5):
            for secret, stand_in in secrets.items():
                head, tail = start[-len(hidden := skeleton(secret)) :], end[: len(hidden)]
                place = _place_of(hidden, head + tail) if len(hidden) >= 8 else None
                if place and place[0] < len(head) < place[1]:
                    found |= {upper: stand_in, lower: stand_in}
    return found


def _place_of(hidden: str, shown: str) -> tuple[int, int] | None:
    """Where most of it stands."""
    if not any(hidden[at : at + 3] in shown for at in range(len(hidden) - 2)):
        return None
    longest = SequenceMatcher(None, shown, hidden, autojunk=False).find_longest_match()
    start = max(0, longest.a - longest.b - 1)
    *blocks, _ = SequenceMatcher(
        None, shown[start : start + len(hidden) + 2], hidden, autojunk=False
    ).get_matching_blocks()
    if sum(block.size for block in blocks) < _MOST_OF_IT * len(hidden):
        return None
    return start + blocks[0].a, start + blocks[-1].a + blocks[-1].size
