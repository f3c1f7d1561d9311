"""A page's text as a recording keeps it: with placeholders for values, and wildcards for what is volatile."""

from __future__ import annotations

import re
from collections.abc import Iterator

from browser_agent.core.placeholders import PLACEHOLDER, placeholder
from browser_agent.core.text import MOMENT, fold
from browser_agent.core.values import same_value

from .templates import NotRecordable, Values, path_of

LONGEST = 300
_AMOUNT = r"\d+(?:[.,']\d+| \d{3}(?!\d))*"
_DURATION = r"\d+(?:[.,]\d+)? ?(?:ms|s|secs?|seconds?|milliseconds?)\b"
_TIME = rf"(?:{MOMENT.pattern}|{_DURATION}|\b(?:now|seconds ago|last \w+|noon|midnight)\b|<time>|[ap]\.m\.)"
WILDCARDS = {
    "<id>": r"#?(?:[\w.-]*\d[\w.-]*|[a-f]{6,}|\w{16,})",
    "<time>": rf"{_TIME}(?:[\s,]*(?:at )?{_TIME})*",
    "<number>": _AMOUNT,
    "<any>": r".*?",
}
_PARTS = re.compile(rf"({'|'.join(WILDCARDS)}|\\\{{\{{|\{{\{{[^{{}}]*\}}\}})")
_TOKEN = re.compile(
    rf"(?P<time>(?:{MOMENT.pattern}|{_DURATION})(?:[\s,]*(?:at )?(?:{MOMENT.pattern}|[ap]\.m\.))*)"
    r"|#?(?:[a-z\d]+[_-])*[a-z]*\d(?:[a-z\d]|[_-](?=[a-z\d]*\d)|[.,'](?=\d))*",
    re.IGNORECASE,
)
_BEFORE_AN_ID = re.compile(
    r"\b(id|no|nr|number|order|job|ticket|ref|reference|invoice|issue|case|booking|confirmation|transaction|request"
    r"|receipt|code|record|version|revision|commit)(?: is)?[.:]? ?\(?$",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"-?\d[\d.,]*")


def pattern_of(text: str, values: Values, *, url: str = "", is_message: bool = True) -> str:
    """Empty if it cannot be told which variable the text shows. A number in `url` is an id."""
    numeric = {name: value for name, value in values.used.items() if _NUMERIC.fullmatch(value)}
    try:
        template = values.without(numeric).lift(text if len(text) <= LONGEST else text[:LONGEST].rpartition(" ")[0])
    except NotRecordable:
        return ""

    def replace(found: re.Match[str]) -> str:
        token, before = found[0], found.string[: found.start()]
        names = [name for name, value in numeric.items() if same_value(value.lstrip("-"), token.lstrip("#"))]
        if names and not found["time"]:
            return "#" * token.startswith("#") + (placeholder(names[0]) if len(names) == 1 else "<number>")
        if values.task_says(token):
            return token
        if found["time"]:
            return "<time>"
        if _is_an_id(token, before, found.string[found.end() :]) or token in path_of(url).split("/"):
            return "<id>"
        # The size of a list, as in "1 of 6 selected", is its data.
        return "<number>" if not is_message and re.search(r"\d (of|/) $", before) else token

    parts = (part if at % 2 else _TOKEN.sub(replace, part) for at, part in enumerate(_PARTS.split(template)))
    return "".join(parts) + "<any>" * (len(text) > LONGEST)


def _is_an_id(token: str, before: str, after: str) -> bool:
    if re.search(r"[$€£¥₹] ?$", before) or re.match(r" ?([€%]|[A-Z]{3}\b)", after):
        return False
    if re.fullmatch(r"\d{1,5}", token):
        return bool(_BEFORE_AN_ID.search(before))
    if re.fullmatch(r"[\d.,']+", token):
        return bool(re.fullmatch(r"\d{6,}|\d+\.\d{7,}", token))
    return token.startswith("#") or len(token) >= 5 or bool(_BEFORE_AN_ID.search(before))


def fits(pattern: str, text: str, values: Values) -> bool:
    """All of `text`. With other values than the recorded ones, a number stands for any number."""
    numbers: list[str] = []
    plain = fold if values.as_recorded else _without_plurals
    expression = r"\s*".join(_expressions(pattern, values, numbers))
    found = re.fullmatch(expression, plain(text), re.IGNORECASE | re.DOTALL)
    return bool(found and all(same_value(each, found[f"n{at}"]) for at, each in enumerate(numbers)))


def _expressions(pattern: str, values: Values, numbers: list[str]) -> Iterator[str]:
    plain = fold if values.as_recorded else _without_plurals
    for at, part in enumerate(_PARTS.split(pattern)):
        filled = values.fill(part)
        if part in WILDCARDS:
            yield f"(?:{WILDCARDS[part]})"
        elif at % 2 and _NUMERIC.fullmatch(filled):
            yield f"-?(?P<n{len(numbers)}>{_AMOUNT})" if filled[0] == "-" else f"(?P<n{len(numbers)}>{_AMOUNT})"
            numbers.append(filled.lstrip("-"))
        else:
            for token in re.finditer(rf"{_AMOUNT}|\w+|\S", plain(filled)):
                is_free = token[0][0].isdigit() and not (at % 2 or values.as_recorded or values.task_says(token[0]))
                yield f"(?:{_AMOUNT})" if is_free else re.escape(token[0])


def _without_plurals(text: str) -> str:
    """Another count turns "1 item was" into "2 items were"."""
    return re.sub(r"(?<=[a-z]{3})s\b(?! ago)", "", fold(text).replace(" were ", " was "))


def has_wildcards(pattern: str) -> bool:
    return any(wildcard in PLACEHOLDER.sub("", pattern) for wildcard in WILDCARDS)
