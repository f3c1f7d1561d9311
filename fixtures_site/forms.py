"""Server-side validation of submitted forms."""

import re
from collections.abc import Container
from decimal import Decimal


class Form:
    """Each reader returns the field's value and, if it is unfit, records why in `errors`."""

    def __init__(self, values: dict[str, str] | None = None) -> None:
        self.values = values or {}
        self.errors: dict[str, str] = {}

    @property
    def status(self) -> int:
        return 422 if self.errors else 200

    def value(self, name: str) -> str:
        return self.values.get(name, "").strip()

    def check(self, name: str, condition: object, error: str) -> None:
        if not condition:
            self.errors.setdefault(name, error)

    def text(self, name: str, error: str, limit: int = 200) -> str:
        value = self.value(name)
        self.check(name, value, error)
        self.check(name, len(value) <= limit, f"Use at most {limit} characters.")
        return value

    def email(self, name: str) -> str:
        error = "Enter a valid email address."
        value = self.text(name, error)
        self.check(name, name in self.errors or re.fullmatch(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+", value), error)
        return value

    def choice(self, name: str, options: Container[str], error: str) -> str:
        self.check(name, self.value(name) in options, error)
        return self.value(name)

    def whole_number(self, name: str, error: str) -> int:
        match = re.fullmatch(r"[0-9]{1,6}", self.value(name))
        self.check(name, match, error)
        return int(match[0]) if match else 0

    def cents(self, name: str, error: str) -> int:
        match = re.fullmatch(r"\$?([0-9]{1,6}(\.[0-9]{1,2})?)", self.value(name))
        self.check(name, match, error)
        return int(Decimal(match[1]) * 100) if match else 0
