"""Dates, times and colours as people type them, turned into what their inputs hold."""

import contextlib
import re
from datetime import date, datetime

from PIL import ImageColor

FORMATS = {
    "date": "2024-03-15",
    "time": "14:30",
    "datetime-local": "2024-03-15T14:30",
    "month": "2024-03",
    "week": "2024-W11",
    "color": "#ff0000",
    "range": "50",
}
DATE_HINT = re.compile(r"(?i)(yyyy|mm|dd)([^\w]+(yyyy|mm|dd)){2}")
_DATES = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%m/%d/%Y",
    "%m%d%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%B %d %Y",
    "%b %d %Y",
    "%d %B %Y",
    "%d %b %Y",
)
_TIMES = ("%H:%M", "%I:%M %p", "%I:%M%p", "%I %p", "%I%p", "%I%M%p", "%H%M")
_READINGS = {
    "date": (_DATES, "%Y-%m-%d"),
    "time": (_TIMES, "%H:%M"),
    "datetime-local": (tuple(f"{day} {time}" for day in _DATES for time in _TIMES), "%Y-%m-%dT%H:%M"),
    "month": (("%Y-%m", "%m/%Y", "%B %Y", "%b %Y"), "%Y-%m"),
}


def dates_in(text: str) -> set[date]:
    """Every day that `text` can mean."""
    words = re.sub(
        r"(?<=\d)(st|nd|rd|th)\b|,|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", "", text.strip(), flags=re.I
    ).strip()
    days = set()
    for pattern in (*_DATES, "%Y.%m.%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y"):
        with contextlib.suppress(ValueError):
            if pattern != "%m%d%Y":
                days.add(datetime.strptime(words, pattern).date())
    return days


def as_hinted(text: str, hint: str) -> str:
    """An ISO date in the form that a placeholder such as DD.MM.YYYY asks for. Other text is left as it is."""
    if not (re.fullmatch(r"\d{4}-\d\d-\d\d", text) and DATE_HINT.fullmatch(hint)):
        return text
    year, month, day = text.split("-")
    return hint.lower().replace("yyyy", year).replace("mm", month).replace("dd", day)


def as_value(kind: str, text: str) -> str:
    """`text` unchanged if it cannot be read, so that the input itself accepts or refuses it."""
    text = text.strip()
    if kind == "color":
        with contextlib.suppress(ValueError):
            colour = ImageColor.getrgb(f"#{text}" if re.fullmatch("(?i)[0-9a-f]{6}", text) else text)
            return "#{:02x}{:02x}{:02x}".format(*colour[:3])
    patterns, written = _READINGS.get(kind, ((), ""))
    for pattern in patterns:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), pattern).strftime(written)
    return text
