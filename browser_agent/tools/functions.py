"""A Python function as a tool. Its type hints are its schema, and its docstring its description."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import inspect
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future
from typing import Annotated, Any

from pydantic import ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic_core import to_jsonable_python

from browser_agent.core.errors import ActionFailed, SettingsError
from browser_agent.core.toolbox import SECONDS, Tool, ToolSet
from browser_agent.models.families.replies import explain


class Functions:
    """For functions that need another deadline than 60 s."""

    def __init__(self, *functions: Callable[..., Any], timeout: float = SECONDS) -> None:
        self.tools = [_tool_of(function, timeout) for function in functions]

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[Sequence[Tool]]:
        yield self.tools


def as_tool_set(given: Callable[..., Any] | ToolSet) -> ToolSet:
    if isinstance(given, ToolSet):
        return given
    if not callable(given):
        raise SettingsError(
            f"A tool is a function, an MCPServer, FileTools or CommandTools, not {type(given).__name__}."
        )
    return Functions(given)


def _tool_of(function: Callable[..., Any], seconds: float) -> Tool:
    plain = function.func if isinstance(function, functools.partial) else function
    name = getattr(plain, "__name__", "")
    if not name.isidentifier():
        raise SettingsError("A tool needs a name, so write it with def.")
    bound = function.keywords if isinstance(function, functools.partial) else {}
    try:
        parameters = [
            each for each in inspect.signature(function, eval_str=True).parameters.values() if each.name not in bound
        ]
        if any(each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) for each in parameters):
            raise SettingsError(f"Each argument of the tool {name} needs a name, so no *args, **kwargs or /.")
        fields: Any = {f"p{at}": _field_of(each) for at, each in enumerate(parameters)}
        model = create_model(name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)
        schema = model.model_json_schema()
    except (NameError, PydanticUserError) as error:
        raise SettingsError(f"The type hints of the tool {name} give no schema: {str(error).splitlines()[0]}") from None

    async def run(arguments: dict[str, Any]) -> Any:
        try:
            values = [value for _, value in model.model_validate(arguments)]
        except ValidationError as error:
            raise ActionFailed(f"{name} does not take those arguments: {explain(error)}") from None
        call = functools.partial(function, **{each.name: value for each, value in zip(parameters, values, strict=True)})
        result = call() if inspect.iscoroutinefunction(function) else await _in_thread(call)
        return to_jsonable_python(await result if inspect.isawaitable(result) else result, fallback=str)

    return Tool(name, inspect.getdoc(plain) or "", schema, run, seconds)


def _field_of(parameter: inspect.Parameter) -> tuple[Any, Any]:
    """By alias, since a parameter may be called "json" or "schema", as a field may not."""
    kind, default = Any if parameter.annotation is parameter.empty else parameter.annotation, parameter.default
    return Annotated[kind, Field(alias=parameter.name)], ... if default is parameter.empty else default


async def _in_thread(call: Callable[[], Any]) -> Any:
    """In a thread of its own, so that one which hangs holds up neither the deadline nor the program's end."""
    ending: Future[Any] = Future()
    ending.set_running_or_notify_cancel()

    def work() -> None:
        try:
            ending.set_result(call())
        except BaseException as error:
            can_be_awaited = isinstance(error, Exception) and not isinstance(error, StopIteration)
            ending.set_exception(error if can_be_awaited else RuntimeError(repr(error)))

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(ending)
