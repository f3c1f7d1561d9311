"""Whether a field holds what was typed. It may differ in presentation, and never in meaning."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from .field_formats import dates_in

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2066\u2067\u2068\u2069\ufeff"))
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<before>[$€£¥₹]|[a-z]{1,3}\$? )? ?(?P<late_sign>[-+]?)(?P<digits>[.,]?\d[\d.,' ]*?)"
    r"(?P<after> ?[$€£¥₹%°]\w?| [^\W\d]{1,4})?"
)
_SHORTEST_CODE = 6


def same_value(typed: str, held: str, *, decimal_mark: str = ".", keeps_indentation: bool = False) -> bool:
    """`decimal_mark` is the page's, and decides only numbers such as 1,500 that can be read two ways."""
    typed, held = _tidy(typed), _tidy(held)
    if typed == held or keeps_indentation or "\n" in typed + held:
        return typed == held
    typed, held = " ".join(typed.split()), " ".join(held.split())
    if typed == held or not re.search(r"\d", typed):
        return typed == held
    one, other = _number(typed, decimal_mark), _number(held, decimal_mark)
    if one and other:
        return (one.value, one.zeros) == (other.value, other.zeros) and one.unit in ("", other.unit)
    if any(number and not number.is_plain for number in (one, other)):
        return False
    return _same_date(typed, held) or _same_but_for_a_mask(typed, held)


def holds_typed(typed: str, held: str) -> bool:
    """For text that went in among other text."""
    if _tidy(typed).strip() in _tidy(held):
        return True
    return typed.isdigit() and typed in re.sub(r"[\s()/,-]", "", held)


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text).translate(_INVISIBLE).replace("−", "-").casefold()
    text = re.sub("[\u00a0\u202f]", " ", text)
    return "\n".join(line.rstrip() for line in re.split(r"\r\n?|\n", text)).rstrip("\n")


@dataclass(frozen=True)
class _Number:
    value: Decimal
    zeros: int
    """Leading ones, which matter in a postcode."""
    unit: str
    is_plain: bool
    """With no sign and no decimals, so that it may as well be a code."""


def _number(text: str, decimal_mark: str) -> _Number | None:
    if not (found := _NUMBER.fullmatch(text)):
        return None
    for mark in sorted(".,", key=lambda mark: mark != decimal_mark):
        whole, has_mark, fraction = found["digits"].partition(mark)
        grouped = re.fullmatch(r"\d*|[1-9]\d{0,2}([.,' ])(?:\d{3}\1|\d{2}(?=,)\1)*\d{3}", whole)
        if grouped and re.fullmatch(r"\d*", fraction):
            digits, sign = re.sub(r"\D", "", whole) or "0", found["sign"] or found["late_sign"]
            unit = re.sub(r"[\W\d]", "", f"{found['before'] or ''}{found['after'] or ''}")
            zeros = len(digits) - len(digits.lstrip("0") or "0")
            return _Number(Decimal(f"{sign}{digits}.{fraction}0"), zeros, unit, not (has_mark or sign == "-"))
    return None


def _same_date(typed: str, held: str) -> bool:
    parts = [[part.lstrip("0") for part in re.findall(r"\d+|[^\W\d]+", text)] for text in (typed, held)]
    if parts[0] == parts[1] and (len(parts[0]) > 2 or ":" in typed) and re.search("[/:-]", typed):
        return True
    # A field that shows 03/04 as 04/03 has swapped day and month, so one of the two must be beyond doubt.
    one, other = dates_in(typed), dates_in(held)
    return bool(one & other) and min(len(one), len(other)) == 1


def _same_but_for_a_mask(typed: str, held: str) -> bool:
    """A mask adds separators. It may drop those of a code or a telephone number, but 1/2 is not 12."""
    is_code = sum(map(str.isalnum, typed)) >= _SHORTEST_CODE and "@" not in typed
    kept = re.sub(r"[\s()/]|(?<=.)-", "", typed) if is_code else typed
    added = r"[\s()/.:_-]*"
    return bool(re.fullmatch(r"[\s(+]*" + added.join(map(re.escape, kept)) + added, held)) if len(kept) < 200 else False
