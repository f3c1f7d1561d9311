"""From a statement in words to a check that needs no model."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal

from .words import OPEN, QUOTED, Words

About = Literal["text", "url", "title", "count", "value", "entry", "state"]
NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
# Each state has one name, and its opposite is that name negated.
_STATES = {
    "visible": ("visible|shown|displayed|present|there|on the page", "hidden|invisible|gone|absent|missing"),
    "checked": ("checked|ticked|on|turned on|switched on|selected|chosen", "unchecked|unticked|off|turned off|switched off"),
    "enabled": ("enabled", "disabled"),
    "editable": ("editable", "read-?only"),
    "expanded": ("expanded|open", "collapsed|closed"),
    "focused": ("focused", "unfocused"),
    "empty": ("empty|blank", "filled in"),
}  # fmt: skip
_ANY_STATE = "|".join(words for pair in _STATES.values() for words in pair)
_IS = r"(?:is|are|should be|(?P<not>is not|isn't|are not|aren't|is no longer|should not be))"
_DOES = r"(?:should |(?P<not>does not |doesn't |do not |should not |no longer ))?"
_SHOWS = r"(?:shows?|says?|contains?|displays?|includes?|has the text|have the text)"
_TEXT = rf"(?:the )?(?:text |message |heading )?(?P<text>{QUOTED})"
_VALUE = rf"(?P<text>{QUOTED}|[-+]?\d[\d.,:/-]*|\{{\{{[^{{}}]+\}}\}})"
_SUBJECT = r"(?P<subject>.+?)"
_COUNT = (
    rf"(?:(?P<how>exactly|at least|at most|more than|fewer than|less than) )?"
    rf"(?P<text>\d+|{'|'.join(NUMBERS)}|\{{\{{[^{{}}]+\}}\}}) (?P<things>.+?)"
)
_PLACE = r"(?: (?:in|inside|within) (?P<subject>.+?))?"
_URL = r"(?:the )?(?:page |page's |current )?(?:url|page address)"
_TITLE = r"(?:(?:the )?(?:page|page's|tab) title|the title(?: of the page)?)"
_HAS_PART = rf"{_DOES}(?P<how>contain|include|start|end)s?(?: with)?"
_PATTERNS: list[tuple[About, str]] = [
    ("url", rf"{_URL} {_IS} {_TEXT}"),
    ("url", rf"{_URL} {_HAS_PART} {_TEXT}"),
    ("title", rf"{_TITLE} {_IS} {_TEXT}"),
    ("title", rf"{_TITLE} {_HAS_PART} {_TEXT}"),
    ("text", rf"(?:the )?page {_DOES}(?:{_SHOWS}|has|have) {_TEXT}"),
    ("text", rf"(?:(?:I|you) (?:can |(?P<not>do not |don't |cannot |can't ))?see |there is (?P<none>no )?)?{_TEXT}(?: on the page)?{_PLACE}"),
    ("text", rf"{_TEXT} {_IS} (?P<state>{'|'.join(_STATES['visible'])})(?: on the page)?{_PLACE}"),
    ("text", rf"{_TEXT} {_DOES}appears?(?: on the page)?{_PLACE}"),
    ("entry", rf"{_TEXT} {_IS} (?:chosen|selected) (?:in|from|for) {_SUBJECT}"),
    ("value", rf"{_SUBJECT} {_DOES}(?:has|have|holds?)(?: the| a)? value(?: of)? {_VALUE}"),
    ("value", rf"the value of {_SUBJECT} {_IS} {_VALUE}"),
    ("value", rf"{_SUBJECT} {_IS}(?: set to)? {_VALUE}"),
    ("text", rf"{_SUBJECT} {_DOES}{_SHOWS} {_TEXT}"),
    ("count", rf"there {_IS} {_COUNT}(?: on the page)?{_PLACE}"),
    ("count", rf"{_SUBJECT} {_DOES}(?:has|have|shows?|contains?|lists?) {_COUNT}"),
    ("state", rf"{_SUBJECT} {_IS} (?P<state>{_ANY_STATE})(?: on the page)?"),
    ("state", rf"{_SUBJECT} {_DOES}(?:exists?|appears?)"),
    ("state", rf"{_SUBJECT} {_DOES}(?:has|have) (?:the )?(?P<state>focus)"),
    ("state", rf"there is (?:an?|(?P<not>no)) {_SUBJECT}(?: on the page)?"),
]  # fmt: skip


@dataclass(frozen=True)
class Check:
    about: About
    subject: Words | None = None
    """None for the whole page."""
    words: Words | None = None
    negated: bool = False
    state: str = ""
    how: str = ""
    """Such as "at least" or "contain"."""
    things: Words | None = None
    """What is counted."""


def parse_check(statement: Words) -> Check | None:
    shape = " ".join(statement.shape.split()).rstrip(".")
    for about, pattern in _PATTERNS if len(shape) < 2000 else ():
        if found := re.fullmatch(pattern, shape, re.IGNORECASE):
            groups = found.groupdict()
            subject, words, things = (
                statement.part(groups[name]) if groups.get(name) else None for name in ("subject", "text", "things")
            )
            if subject and re.fullmatch("(?i)(the )?page", subject.shape) and about == "count":
                subject = None
            if about == "value" and subject and words and re.fullmatch("(?i)(the )?(main )?heading", subject.shape):
                about, subject, words = "state", statement.part(f"the heading {words.shape}"), None
            state, opposite = _state(groups.get("state") or "visible")
            negated = bool(groups.get("not") or groups.get("none")) != opposite
            check = Check(about, subject, words, negated, state, (groups.get("how") or "").lower(), things)
            return _as_absence(check)
    return None


def _state(word: str) -> tuple[str, bool]:
    for state, pair in _STATES.items():
        for opposite, words in enumerate(pair):
            if re.fullmatch(words, word, re.IGNORECASE):
                return state, bool(opposite)
    return "focused", False


def _as_absence(check: Check) -> Check:
    """ "There is no Save button" reads as a count, but is said of one thing."""
    is_none = check.words and check.words.shape.lower() == "no" and not check.how
    if check.about == "count" and is_none and check.things and not check.subject:
        head = re.split(rf" (?:with|containing|for) |{OPEN}", check.things.shape)[0]
        if not head.endswith("s") and not check.things.shape.endswith("s"):
            return replace(check, about="state", subject=check.things, words=None, things=None, negated=True)
    return check
