"""The forms in which pages, addresses and replies write a secret, as patterns that ignore case."""

from __future__ import annotations

import base64
import html.entities
import re
from collections.abc import Iterator

_SHORTEST_TO_FIND_ENCODED = 6
_LETTER_OR_DIGIT = "[a-z0-9À-ɏ]"


def is_common(value: str) -> bool:
    """Whether it could stand on a page by chance: it is short, a short number, or a word with a few digits."""
    return len(value) < 8 or re.fullmatch(r"\d{8}|[^\W\d_]{1,10}\d{0,4}", value) is not None


def forms_of(value: str) -> Iterator[str]:
    return _exact_forms(value) if is_common(value) else _loose_forms(value)


def _exact_forms(value: str) -> Iterator[str]:
    yield _standing_alone(
        value,
        "".join(
            f"(?:{_spellings(char, exact=True)}|\\+)" if char == " " else _spellings(char, exact=True) for char in value
        ),
    )
    if value.isdigit() and len(value) > 3:  # in boxes of one digit
        yield _standing_alone(value, r"\s+".join(value))
    data = value.encode(errors="replace")
    if len(value) >= _SHORTEST_TO_FIND_ENCODED:
        yield from _binary_forms(data)
    elif len(value) > 3:
        encoded = base64.b64encode(data).decode().rstrip("=")
        yield _standing_alone(encoded, f"(?-i:{re.escape(encoded)})=*")
        yield _standing_alone(data.hex(), data.hex())


def _standing_alone(value: str, pattern: str) -> str:
    """Not as part of a word, of a longer number, or of a date."""
    if value[0].isalnum():
        pattern = rf"(?:(?<!{_LETTER_OR_DIGIT})|(?<=%[0-9a-f]{{2}})|(?<=\\n)){pattern}"
    if value[0].isdigit():
        pattern = rf"(?<!\d[.-])(?<!\d/\d/)(?<!\d/\d\d/){pattern}"
    if value[-1].isalnum():
        pattern += f"(?!{_LETTER_OR_DIGIT})"
    if value[-1].isdigit():
        pattern += r"(?![.-]\d|,\d\d?(?!\d)|/\d\d?/\d)"
    return pattern


def _loose_forms(value: str) -> Iterator[str]:
    # Input masks and one-digit boxes put separators between the characters.
    characters = [_spellings(char) for char in value if not char.isspace()]
    gap = (
        r"(?:[\s+().\-/]|%(?:25)?2[089bdef]){0,3}"
        if re.fullmatch(r"[\d\s-]+", value)
        else r"(?:[\s+]|%20|%2520|\\n|%0A){0,3}"
    )
    yield gap.join(characters)
    if len(kernel := [char for char in value if char.isalnum()]) >= 6 and any(map(str.isdigit, kernel)):
        yield r"(?:[\s+().,/_-]|%(?:25)?2[089bcdef]){0,2}".join(kernel)  # with its own separators dropped or moved
    # A value that was cut short is still a leak.
    if len(value) > 24:
        yield gap.join(characters[:12]) + r"[^\s\"']*"
    yield (
        "".join(characters[:3])
        + "".join(f"(?:{gap}{each}" for each in characters[3:24])
        + ")?" * len(characters[3:24])
        + "(?=…)"
    )
    for data in {
        value.encode(encoding, errors="replace") for encoding in ("utf-8", "latin-1")
    }:  # btoa() writes Latin-1
        yield from _binary_forms(data)


def _binary_forms(data: bytes) -> Iterator[str]:
    yield data.hex()
    for lead in range(3):  # base64 differs with the value's offset in the encoded text
        encoded = base64.b64encode(bytes(lead) + data).decode()
        steady = encoded[(lead * 8 + 5) // 6 : (lead + len(data)) * 8 // 6]
        body = "".join({"+": "(?:[+-]|%2B)", "/": "(?:[/_]|%2F)"}.get(char, char) for char in steady)
        yield rf"(?-i:{body})[a-z0-9]?=*"


def _spellings(char: str, *, exact: bool = False) -> str:
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in char.encode(errors="replace"))
    if char.isascii() and char.isalnum():
        return f"(?:(?-i:{char})|{percent})" if exact else f"(?:{char}|{percent})"
    units = char.encode("utf-16-be", errors="replace")
    escaped = "".join(rf"\\u{units[at : at + 2].hex()}" for at in range(0, len(units), 2))
    entity = html.entities.codepoint2name.get(ord(char), "apos" if char == "'" else "#")
    return rf"(?:\\{{0,3}}{re.escape(char)}|{percent}|{escaped}|&{entity};|&#0*{ord(char)};|&#x0*{ord(char):x};)"
