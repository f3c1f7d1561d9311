"""Pieces of an exported test. Every text from a page or a task is written as a string literal."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from browser_agent.core.placeholders import PLACEHOLDER, fill
from browser_agent.core.playwright_terms import Wording, recipe
from browser_agent.core.targets import Target

from .patterns import has_wildcards

_WILDCARDS = {"<id>": r"\S*\d\S*", "<number>": r"[\d.,]+", "<time>": ".+", "<any>": ".*"}


def literal(value: Any) -> str:
    if isinstance(value, str):
        return (
            '"'
            + "".join(
                f"\\{char}" if char in '"\\' else char if char.isprintable() else ascii(char)[1:-1] for char in value
            )
            + '"'
        )
    return repr(value)


def within(context: str, lines: list[str]) -> list[str]:
    return [f"with {context}:", *(f"    {line}" for line in lines)]


def regex_literal(expression: str) -> str:
    is_plain = expression.isprintable() and '"' not in expression
    return f'r"{expression}"' if is_plain and not expression.endswith("\\") else literal(expression)


def escaped(text: str) -> str:
    """A quote in an expression breaks Playwright's selector."""
    return re.sub("[\"'`]", ".", re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", text)).replace(" ", r"\s+")


class Code:
    """Values that were not given come from the environment."""

    def __init__(self, url: str | None, values: Mapping[str, str], *, as_recorded: bool) -> None:
        self._url = url
        self._values = values
        self._as_recorded = as_recorded

    def locator(self, target: Target) -> str:
        return recipe(target).code(lambda value: self.text(value) if isinstance(value, Wording) else literal(value))

    def address(self, url: str) -> str:
        path = re.sub(r"^<site \d+>", "", url) or "/"
        return self.text(self._url.rstrip("/") + path if self._url and path.startswith("/") else path)

    def applies(self, text: str, only_with_recorded_values: tuple[str, ...]) -> bool:
        return self._as_recorded or text not in only_with_recorded_values

    def text(self, template: str) -> str:
        return self._joined(template, str, literal, "{}")

    def filled(self, template: str) -> str:
        return fill(template, self._values)

    def is_literal(self, pattern: str) -> bool:
        return not has_wildcards(self._opened(pattern))

    def expression(self, pattern: str, start: str = "^", end: str = "$") -> str:
        """A recording's pattern as a compiled one."""

        def convert(text: str) -> str:
            return "".join(
                _WILDCARDS.get(part) or escaped(part) for part in re.split(f"({'|'.join(_WILDCARDS)})", text)
            )

        return f"re.compile({self._joined(self._opened(pattern), convert, regex_literal, 're.escape({})', start, end)})"

    def _opened(self, pattern: str) -> str:
        """With other values than the recorded ones, a number stands for any number."""
        if self._as_recorded:
            return pattern
        return re.sub(r"\{\{.*?\}\}|(\d+(?:[.,]\d+)*)", lambda found: "<number>" if found[1] else found[0], pattern)

    def _joined(
        self,
        template: str,
        convert: Callable[[str], str],
        write: Callable[[str], str],
        variable: str,
        start: str = "",
        end: str = "",
    ) -> str:
        parts: list[str] = []
        plain, position = start, 0
        for found in PLACEHOLDER.finditer(template):
            plain, position = plain + convert(template[position : found.start()]), found.end()
            if found[1] is None or found[1] in self._values:
                plain += convert(self._values[found[1]] if found[1] else "{{")
            else:
                parts += [write(plain)] * bool(plain) + [variable.format(f"os.environ[{literal(found[1])}]")]
                plain = ""
        plain += convert(template[position:]) + end
        return " + ".join(parts + [write(plain)] * bool(plain or not parts))
