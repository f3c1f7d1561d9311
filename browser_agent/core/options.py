"""Checks the keyword options of every entry point against its `TypedDict`, so that none is silently ignored."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

from pydantic import BeforeValidator, ConfigDict, TypeAdapter, ValidationError, with_config

from .errors import SettingsError, UnknownOption
from .text import did_you_mean

T = TypeVar("T")
closed = with_config(ConfigDict(extra="forbid", arbitrary_types_allowed=True, hide_input_in_errors=True))
"""Decorates a `TypedDict` of options."""


def _as_list(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return [value]
    return list(value) if isinstance(value, Iterable) else value


Several = Annotated[Sequence[T], BeforeValidator(_as_list)]
"""One value is taken as a list of one."""
FilePath = Annotated[
    str | Path, BeforeValidator(lambda value: Path(value) if isinstance(value, os.PathLike) else value)
]
Flag = Annotated[bool, BeforeValidator(lambda value: value or False)]


def checked(schema: type[T], options: Mapping[str, Any], called: str, hint: str = "") -> T:
    """`called` names the entry point in the error."""
    try:
        return cast(T, _adapter(cast(Any, schema)).validate_python(options))
    except ValidationError as error:
        problem = error.errors()[0]
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        raise UnknownOption(f"{called} has no option {name!r}.{did_you_mean(name, schema.__annotations__)}{hint}")
    raise SettingsError(f"The option {name} of {called} is wrong: {problem['msg'].removeprefix('Value error, ')}.")


@cache
def _adapter(schema: Any) -> TypeAdapter[Any]:
    return TypeAdapter(schema)
