"""The tools of one run: calls them under a deadline, and keeps their results as variables."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from .actions import CallTool
from .errors import ActionFailed, SettingsError
from .placeholders import is_name, placeholder
from .redactor import Redactor
from .results import Outcome
from .text import did_you_mean, quote

SECONDS = 60.0
RESULT_CHARACTERS = 50_000
_MOST_VALUES = 500


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    """The JSON Schema of its arguments."""
    run: Callable[[dict[str, Any]], Awaitable[Any]]
    """Returns text or other JSON data."""
    seconds: float = SECONDS

    async def call(self, arguments: dict[str, Any]) -> Any:
        """Once. Raises `ActionFailed`, whatever went wrong."""
        deadline = asyncio.timeout(self.seconds)
        try:
            async with deadline:
                return await self.run({name: self._typed(name, value) for name, value in arguments.items()})
        except ActionFailed:
            raise
        except (Exception, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            late = f"did not answer in {self.seconds:g} s, and may still act"
            why = late if deadline.expired() else f"raised {type(error).__name__} {quote(str(error), 2000)}"
            raise ActionFailed(f"{self.name} {why}", sent=True) from None

    def _typed(self, name: str, value: Any) -> Any:
        """A step and a variable have only text to give."""
        wanted = self.schema.get("properties", {}).get(name)
        options = wanted.get("anyOf", [wanted]) if isinstance(wanted, dict) else [{}]
        takes_text = any("$ref" not in each and "string" in each.get("type", "string") for each in options)
        if isinstance(value, str) and not takes_text:
            with contextlib.suppress(ValueError):
                return json.loads(value)
        return value


@runtime_checkable
class ToolSet(Protocol):
    def opened(self) -> contextlib.AbstractAsyncContextManager[Sequence[Tool]]:
        """For one run."""


class Toolbox:
    def __init__(self, sets: Sequence[ToolSet], redactor: Redactor) -> None:
        self.sets = sets
        self.tools: list[Tool] = []
        self.variables: dict[str, str] = {}
        self._redactor = redactor
        self._open = contextlib.AsyncExitStack()

    async def open(self) -> None:
        for each in self.sets:
            for tool in await self._open.enter_async_context(each.opened()):
                if any(other.name == tool.name for other in self.tools):
                    raise SettingsError(f"Two tools are called {tool.name}.")
                self.tools.append(tool)

    async def close(self) -> None:
        await self._open.aclose()

    def named(self, name: str) -> Tool:
        tools = {tool.name: tool for tool in self.tools}
        if name not in tools:
            raise ActionFailed(f"there is no tool {quote(name)}.{did_you_mean(name, tools)}".rstrip(".?"))
        return tools[name]

    async def call(self, action: CallTool) -> Outcome:
        name = action.keep_as or self._free_name("result")
        for stale in [each for each in self.variables if each.partition(".")[0] == name]:
            del self.variables[stale]
        result = await self.named(action.name).call(action.arguments)
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        shown = self._redactor.for_model(text)  # before a cut can split a secret
        said = f"{action.name} returned {quote(shown, 300)}."
        if len(text) > RESULT_CHARACTERS:
            said += f" Only the first {RESULT_CHARACTERS} of its {len(text)} characters are given, and none is kept."
            return Outcome(message=said, page_text=shown[:RESULT_CHARACTERS])
        with contextlib.suppress(ValueError, RecursionError):
            result = json.loads(text, parse_float=str) if text.startswith(("{", "[")) else result
        parts = dict(_values(name, result))
        kept = self._keep({name: text, **(parts if len(parts) <= _MOST_VALUES else {})})
        part = next((each for each in kept if each != name), None)
        said += f" It is kept as {placeholder(name)}." if name in kept else ""
        said += f" Its parts have names such as {placeholder(part)}." if part else ""
        return Outcome(message=said, page_text=shown, kept=kept)

    def keep_download(self, file: str) -> dict[str, str]:
        """A replay's file may get another name, such as "orders (2).csv"."""
        return self._keep({self._free_name("download"): file})

    def _keep(self, values: dict[str, str]) -> dict[str, str]:
        """Never a secret, since a variable may be typed on any site."""
        kept = {name: text for name, text in values.items() if self._redactor.for_output(text) == text}
        self.variables |= kept
        return kept

    def _free_name(self, stem: str) -> str:
        taken = {name.partition(".")[0] for name in self.variables}
        return next(name for number in range(1, len(taken) + 2) if (name := f"{stem}{number}") not in taken)


def _values(name: str, data: Any) -> Iterator[tuple[str, str]]:
    """As customer.address.city, or rows.0.name."""
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            if is_name(part := f"{name}.{key}"):
                yield from _values(part, item)
    elif "." in name:
        yield name, data if isinstance(data, str) else "" if data is None else json.dumps(data)
