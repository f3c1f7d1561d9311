"""The one redactor. All that leaves the browser, and all that is printed or stored, passes through it."""

from __future__ import annotations

import base64
import html.entities
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

from pydantic import BaseModel

T = TypeVar("T")
MASK = "••••••"
# Our own vocabulary, which a password such as "click" must not rewrite.
_VOCABULARY = {
    "kind",
    "status",
    "role",
    "ref",
    "tab",
    "direction",
    "replay",
    "found_by",
    "container",
    "pixels",
    "keys",
    "file",
}
_SHORT = 4
_COVERED_PASSWORD = 6
_STATED_PASSWORD = re.compile(
    r"(?:pass(?:word|phrase|code)|密码)\s*(?:is|of|to|as|with|是|为)?\s*[:=：]?\s*"
    r"(?:[\"“'‘]([^\"”'’\n]{3,})[\"”'’]|((?=\S*[\d@#$%^&*_+-])[^\s\"']{3,}[^\s\"'.,;)]))",
    re.IGNORECASE,
)


class Redactor:
    """Knows two kinds of value: secrets, which not even the model may see, and passwords that the model typed."""

    def __init__(self) -> None:
        self._named = _Patterns()
        self._secrets = _Patterns()
        self._on_screen = _Patterns()
        self._everything = _Patterns()

    @property
    def has_secrets(self) -> bool:
        """Whether screenshots need masking."""
        return bool(self._on_screen.values)

    @property
    def known(self) -> int:
        """How many values it hides. A store that sees this grow must redact again what it holds."""
        return len(self._everything.values)

    def hide(self, value: str, stand_in: str = MASK) -> None:
        """Keeps `value` from the model and from all output."""
        for patterns in (self._secrets, self._on_screen, self._everything):
            patterns.add(value, stand_in)
        if stand_in != MASK:
            self._named.add(value, stand_in)

    def hide_credential(self, value: str) -> None:
        """Local servers take any word for a key, and "ollama" or "none" must stay readable on pages."""
        if len(value) >= 12 or (len(value) >= 8 and any(char.isdigit() for char in value)):
            self.hide(value)

    def hide_password(self, value: str) -> None:
        """Keeps `value` from all output. The model still needs it."""
        self._everything.add(value, MASK)
        if len(value.strip()) >= _COVERED_PASSWORD:  # a shorter one, such as "admin", is an ordinary word of the page
            self._on_screen.add(value, MASK)

    def hide_stated_passwords(self, task: str) -> None:
        """A printed line cannot be taken back, so what a task calls a password is hidden before it is typed."""
        for quoted, bare in _STATED_PASSWORD.findall(task):
            if "{{" not in quoted + bare:
                self.hide_password(quoted or bare)

    def name_secrets(self, text: str) -> str:
        """For the user's own words, which may be typed: a mask there would be typed in the value's place."""
        return self._named.replace(text)

    def for_model(self, data: T) -> T:
        return map_text(data, self._secrets.replace) if self._secrets.values else data

    def for_output(self, data: T) -> T:
        return map_text(data, self._everything.replace) if self._everything.values else data

    def is_part_of_a_secret(self, text: str) -> bool:
        return bool(text) and any(text in value for value in self._everything.values)

    def spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where `text` shows a secret, and what stands in for it, for masking pixels."""
        return ((*found.span(), self._on_screen.replace(found[0])) for found in self._on_screen.find(text))


def map_text(data: T, change: Callable[[str], str]) -> T:
    """A copy of `data` with every free text in it changed."""

    def walk(value: Any) -> Any:
        if isinstance(value, str):
            return change(value)
        if isinstance(value, BaseModel):
            return value.model_copy(update={name: walk(item) for name, item in value if name not in _VOCABULARY})
        if isinstance(value, dict):
            return {name: item if name in _VOCABULARY else walk(item) for name, item in value.items()}
        return type(value)(map(walk, value)) if type(value) in (list, tuple) else value

    return cast(T, walk(data))


class _Patterns:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self._stand_ins: list[str] = []
        self._pattern: re.Pattern[str] | None = None

    def add(self, value: str, stand_in: str) -> None:
        if not (value := value.strip()) or value in self.values:
            return
        self.values[value] = stand_in
        longest_first = sorted(self.values, key=len, reverse=True)
        self._stand_ins = [self.values[value] for value in longest_first]
        kept = "|".join(map(re.escape, set(self._stand_ins)))
        groups = "|".join(f"({'|'.join(_forms(value))})" for value in longest_first)
        self._pattern = re.compile(f"{kept}|{groups}", re.IGNORECASE)

    def find(self, text: str) -> Iterable[re.Match[str]]:
        return (found for found in self._pattern.finditer(text) if found.lastindex) if self._pattern else ()

    def replace(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(
            lambda found: self._stand_ins[found.lastindex - 1] if found.lastindex else found[0], text
        )


def _forms(value: str) -> Iterator[str]:
    """Patterns for the value as pages, URLs and replies write it."""
    if len(value) < _SHORT:
        yield rf"(?:(?<![a-z0-9])|(?<=%[0-9a-f]{{2}})){''.join(map(_spellings, value))}(?![a-z0-9])"
        return
    # Input masks and one-digit boxes put separators between the characters.
    characters = [_spellings(char) for char in value if not char.isspace()]
    gap = r"(?:[\s+().\-/]|%20){0,3}" if re.fullmatch(r"[\d\s-]+", value) else r"(?:[\s+]|%20|%2520|\\n|%0A){0,3}"
    yield gap.join(characters)
    if len(kernel := [char for char in value if char.isalnum()]) >= 6 and any(map(str.isdigit, kernel)):
        yield r"[\s().,/_-]{0,2}".join(kernel)  # with its own separators dropped or moved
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


def _spellings(char: str) -> str:
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in char.encode(errors="replace"))
    if char.isascii() and char.isalnum():
        return f"(?:{char}|{percent})"
    units = char.encode("utf-16-be", errors="replace")
    escaped = "".join(rf"\\u{units[at : at + 2].hex()}" for at in range(0, len(units), 2))
    entity = html.entities.codepoint2name.get(ord(char), "apos" if char == "'" else "#")
    return rf"(?:\\{{0,3}}{re.escape(char)}|{percent}|{escaped}|&{entity};|&#0*{ord(char)};|&#x0*{ord(char):x};)"
