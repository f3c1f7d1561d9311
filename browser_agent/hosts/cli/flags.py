"""Gives a command a flag for each setting, so that settings are declared once."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Annotated, Any

import typer

from browser_agent.core.errors import SettingsError
from browser_agent.settings import Settings, flag, load_settings

Command = Callable[..., None]


RUN_GROUPS = ("Model", "Screen", "Browser", "Limits", "Tools", "Records", "Preset", "Sharing")


def with_settings(
    *, groups: Collection[str] = RUN_GROUPS, without: Collection[str] = (), aliases: Mapping[str, str] | None = None
) -> Callable[[Command], Command]:
    """The command's first parameter receives the `Settings`."""

    def decorate(command: Command) -> Command:
        own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]
        added = [each for each in _parameters(groups, aliases or {}) if each.name not in without]

        @functools.wraps(command)
        def with_flags(**given: Any) -> None:
            flags = {parameter.name: given.pop(parameter.name) for parameter in added}
            command(load_settings(**{name: value for name, value in flags.items() if value != []}), **given)

        with_flags.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return with_flags

    return decorate


def _parameters(groups: Collection[str], aliases: Mapping[str, str]) -> list[inspect.Parameter]:
    parameters = []
    for name, field in Settings.model_fields.items():
        extra: Any = field.json_schema_extra
        if extra["group"] not in groups:
            continue
        # Values stay text here: the settings check them, with one message whatever their source.
        kind: Any = bool if field.annotation is bool else list[str] if field.default == [] else str
        spelling = f"{flag(name)}/--no-{flag(name)[2:]}" if kind is bool else flag(name)
        default = f" Default: {field.default}." if field.default else ""
        option = typer.Option(
            spelling,
            *(alias for alias, meant in aliases.items() if meant == name),
            help=f"{field.description}{default}",
            metavar=extra["metavar"],
            show_default=False,
        )
        parameters.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
            )
        )
    return parameters


def variables_from(pairs: Sequence[str]) -> dict[str, str]:
    variables: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise SettingsError(f"Write --var as NAME=VALUE; {name!r} has no value.")
        if name in variables:
            raise SettingsError(f"The variable {name} is declared twice.")
        variables[name] = value
    return variables
