"""The one redactor. All that leaves the browser, and all that is printed or stored, passes through it."""

from __future__ import annotations

import copy
import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from pydantic import BaseModel

from .addresses import SIGN_IN
from .secret_forms import forms_of, is_common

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
_USERS_OWN = {"answer", "value", "values", "arguments", "kept"}
_COVERED_PASSWORD = 6


class Redactor:
    """Knows two kinds of value: secrets, which not even the model may see, and passwords that the model typed."""

    def __init__(self, *hidden: str) -> None:
        self._named: dict[str, str] = {}
        self._private = _Patterns()
        self._secrets = _Patterns()
        self._on_screen = _Patterns()
        self._everything = _Patterns()
        self.has_passwords = False
        self.known_to_driver: set[str] = set()
        """Not covered in the live view, since the person who watches it typed them."""
        for value in hidden:
            self.hide(value)

    @property
    def has_secrets(self) -> bool:
        """Whether screenshots need masking."""
        return bool(self._on_screen.values)

    @property
    def on_screen(self) -> Mapping[str, str]:
        """What screenshots must not show, each with its stand-in. For a reader that may misread it."""
        return self._on_screen.values

    @property
    def known(self) -> int:
        """How many values it hides. A store that sees this grow must redact again what it holds."""
        return len(self._everything.values)

    def hide(self, value: str, stand_in: str = MASK) -> None:
        """Keeps `value` from the model and from all output."""
        for patterns in (self._secrets, self._on_screen, self._everything):
            patterns.add(value, stand_in)
        if stand_in == MASK or not is_common(value.strip()):
            self._private.add(value, stand_in)
        if stand_in != MASK and not is_common(value.strip()):
            self._named[value] = stand_in

    def forget(self, value: str) -> None:
        for patterns in (self._secrets, self._on_screen, self._everything, self._private):
            patterns.remove(value)

    def for_driver(self) -> Redactor:
        live = copy.copy(self)
        live._on_screen = _Patterns()
        for value, stand_in in self._on_screen.values.items():
            if value not in self.known_to_driver:
                live._on_screen.add(value, stand_in)
        return live

    def hide_as_rewritten(self, typed: str, held: str) -> None:
        """A field may cut or reformat a secret, into a form that is not known yet."""
        one, other = (re.sub(r"[\W_]", "", text).casefold() for text in (typed, held))
        if min(len(one), len(other)) > 2 and (one in other or other in one) and self.for_model(held) == held:
            for patterns in (self._secrets, self._on_screen, self._everything):
                patterns.add(held, self._secrets.values.get(typed.strip(), MASK))

    def hide_sign_in(self, address: str) -> None:
        """The password in http://user:password@host."""
        if found := SIGN_IN.search(address):
            self._named[found[0]] = ""  # the browser has it by now
            self.hide(f":{unquote(found[1])}@", f":{MASK}@")
            self._named.pop(f":{unquote(found[1])}@", None)
            self.hide_credential(unquote(found[1]))

    def hide_credential(self, value: str) -> None:
        """Local servers take any word for a key, and "ollama" or "none" must stay readable on pages."""
        if len(value) >= 12 or (len(value) >= 8 and any(char.isdigit() for char in value)):
            self.hide(value)

    def hide_password(self, value: str) -> None:
        """Keeps `value` from all output. The model still needs it."""
        self._everything.add(value, MASK)
        self._private.add(value, MASK)
        if len(value.strip()) >= _COVERED_PASSWORD:  # a shorter one, such as "admin", is an ordinary word of the page
            self.has_passwords = True
            self._on_screen.add(value, MASK)

    def name_secrets(self, text: str) -> str:
        """For the user's own words on their way to a model. Only an exact copy is named, so the same gets typed."""
        if not self._named:
            return text
        values = "|".join(map(re.escape, sorted(self._named, key=len, reverse=True)))
        return re.sub(rf"\{{\{{[^{{}}]*\}}\}}|{values}", lambda found: self._named.get(found[0], found[0]), text)

    def holds_private_text(self, data: object) -> bool:
        """A declared secret that is a common word does not count: it stands in the task as that word."""
        return map_text(data, self._private.replace) != data

    def for_model(self, data: T, *, ours: bool = True) -> T:
        return map_text(data, self._secrets.replace, ours=ours) if self._secrets.values else data

    def for_output(self, data: T, *, ours: bool = True) -> T:
        return map_text(data, self._everything.replace, ours=ours) if self._everything.values else data

    def is_part_of_a_secret(self, text: str) -> bool:
        return bool(text) and any(text in value for value in self._everything.values)

    def spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where `text` shows a secret, and what stands in for it, for masking pixels."""
        return ((*found.span(), self._on_screen.replace(found[0])) for found in self._on_screen.find(text))


def map_text(data: T, change: Callable[[str], str], *, ours: bool = True) -> T:
    """A copy of `data` with every free text in it changed. Only data of `ours` keeps its vocabulary."""

    def part(name: str, item: Any, ours: bool) -> Any:
        return item if ours and name in _VOCABULARY else walk(item, ours and name not in _USERS_OWN)

    def walk(value: Any, ours: bool) -> Any:
        if isinstance(value, str):
            changed = change(value)
            return value if changed == value else changed  # an enum's member stays one
        if isinstance(value, BaseModel):
            return value.model_copy(update={name: part(name, item, ours) for name, item in value})
        if isinstance(value, dict):
            return {name: part(name, item, ours) for name, item in value.items()}
        if dataclasses.is_dataclass(value) and not ours and not isinstance(value, type):
            value = copy.copy(value)
            for field in dataclasses.fields(value):
                object.__setattr__(value, field.name, walk(getattr(value, field.name), ours))
        if type(value) in (list, tuple, set, frozenset):
            return type(value)(walk(item, ours) for item in value)
        return value

    return cast(T, walk(data, ours))


class _Patterns:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self._stand_ins: list[str] = []
        self._pattern: re.Pattern[str] | None = None

    def add(self, value: str, stand_in: str) -> None:
        if not (value := value.strip()) or value in self.values:
            return
        self.values[value] = stand_in
        self._compile()

    def remove(self, value: str) -> None:
        if self.values.get(value) == MASK:  # a declared secret has a name, and stays
            del self.values[value]
            self._compile()

    def _compile(self) -> None:
        longest_first = sorted(self.values, key=len, reverse=True)
        self._stand_ins = [self.values[value] for value in longest_first]
        kept = "|".join(map(re.escape, set(self._stand_ins)))
        groups = "|".join(f"({'|'.join(forms_of(value))})" for value in longest_first)
        self._pattern = re.compile(f"{kept}|{groups}", re.IGNORECASE) if groups else None

    def find(self, text: str) -> Iterable[re.Match[str]]:
        return (found for found in self._pattern.finditer(text) if found.lastindex) if self._pattern else ()

    def replace(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(
            lambda found: self._stand_ins[found.lastindex - 1] if found.lastindex else found[0], text
        )
