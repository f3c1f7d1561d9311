"""Comparing and quoting the words that people read."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable

_PLAIN_MARKS = str.maketrans("‘’ʼ`´“”„‐‑–—", "'''''\"\"\"----", "\u00ad\u200b\u200e\u200f\ufeff")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
MOMENT = re.compile(
    rf"\b{_WEEKDAY}(?:\d{{4}}-\d\d-\d\d(?:t[\d:.]+z?)?|\d{{1,4}}[/.]\d{{1,2}}[/.]\d{{2,4}}"
    rf"|{_DAY} {_MONTH}(?:,? \d{{4}})?|{_MONTH} {_DAY}(?:,? \d{{4}})?)\b"
    r"|\b\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?\b"
    r"|\b(?:\d+|an?) ?(?:s|m|h|d|sec|min|second|minute|hour|day|week|month|year)s? ago\b"
    r"|\b(?:just now|today|yesterday|tomorrow|good (?:morning|afternoon|evening))\b",
    re.IGNORECASE,
)
PASSWORD_WORD = r"(?:pass ?(?:word|phrase|code)|passwort|kennwort|mot de passe|contraseña|密码)"
TROUBLE = re.compile(
    r"(?<!no )(?<!\b0 )\b(errors?|failed|failure|could ?n[o']t|can ?n[o']t|unable|denied|forbidden|invalid"
    r"|declined|rejected|refused|went wrong|not found|no such|does ?n[o']t exist|not (been )?saved|unavailable"
    r"|fehler|erreur|échec)\b|错误|失败"
)
"""The words of an error message, in folded text."""


def fold(text: str) -> str:
    """The form in which two texts read the same. `fold` in highlight_js/dom.js is its twin."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS)).lower().split())


def whole_words(phrase: str) -> re.Pattern[str]:
    """Finds `phrase` where it is not part of a longer word. Scripts written without spaces have no such edges."""
    letter = r"[0-9A-Za-z\u00c0-\u052f]"
    before = f"(?<!{letter})" if re.match(letter, phrase[:1]) else ""
    after = f"(?!{letter})" if re.match(letter, phrase[-1:]) else ""
    return re.compile(before + re.escape(phrase) + after, re.IGNORECASE)


def mentions(text: str, phrase: str) -> bool:
    return bool(fold(phrase)) and whole_words(fold(phrase)).search(fold(text)) is not None


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quote(text: str, limit: int = 80) -> str:
    """One quoted line, so that a page's words cannot pass for ours."""
    return json.dumps(shorten(text, limit), ensure_ascii=False)


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    unsafe = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unsafe, lambda found: ascii(found[0])[1:-1], text)


def did_you_mean(word: str, known: Iterable[str], likeness: float = 0.5) -> str:
    close = difflib.get_close_matches(word, list(known), n=1, cutoff=likeness)
    return f" Did you mean {close[0]}?" if close else ""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
