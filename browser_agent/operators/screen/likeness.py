"""Comparing text with what OCR made of it. Targets never use this: they match in full."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from difflib import SequenceMatcher

_LOOKALIKES = str.maketrans("o1|!i", "0llll")
_MOST_OF_IT = 0.75


def skeleton(text: str) -> str:
    """Without what OCR gets wrong: case, accents, spaces, punctuation, and 0 for O."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold().translate(_LOOKALIKES)))


def secret_in(text: str, secrets: Mapping[str, str]) -> str | None:
    """The stand-in of a secret that `text` shows, even misread, or cut by the end of a line."""
    shown, is_a_word = skeleton(text), text.rstrip(":").isalpha()
    for secret, stand_in in secrets.items():
        hidden = skeleton(secret)
        if shown in hidden and shown != hidden:  # the label Password is no piece of the secret password1
            is_it = len(shown) >= (12 if is_a_word else 6)
        else:
            is_it = (len(hidden) >= 4 and hidden in shown) or (len(hidden) >= 8 and _nearly_holds(shown, hidden))
        if is_it:
            return stand_in
    return None


def _nearly_holds(shown: str, hidden: str) -> bool:
    longest = SequenceMatcher(None, shown, hidden, autojunk=False).find_longest_match()
    window = shown[max(0, longest.a - longest.b - 2) :][: len(hidden) + 4]
    blocks = SequenceMatcher(None, window, hidden, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= _MOST_OF_IT * len(hidden)
