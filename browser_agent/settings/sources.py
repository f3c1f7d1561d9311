"""Flags beat the environment, which beats `[tool.browser-agent]` in pyproject.toml."""

from __future__ import annotations

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, InitSettingsSource, SettingsConfigDict

from browser_agent.core.addresses import origin_of
from browser_agent.core.errors import SettingsError
from browser_agent.core.text import did_you_mean

from .presets import is_remote, load_preset
from .schema import PREFIX, Settings, flag

Sources = dict[str, dict[str, Any]]
"""The values of each source, by its name in messages. The strongest source is first."""
_FLAGS, _ENVIRONMENT = "flags", "the environment"
_FLAGS_OF_SINGLE_COMMANDS = ("JSON", "PORT", "CONFIRM", "HOST", "WORKERS", "SCHEDULER")


class _Loaded(BaseSettings, Settings):
    """Takes `sources=`, and leaves the merging to pydantic-settings."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, hide_input_in_errors=True)

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, init_settings: Any, *_: Any, **__: Any) -> Any:
        return tuple(InitSettingsSource(cls, values) for values in init_settings.init_kwargs["sources"].values())


def load_settings(**flags: Any) -> Settings:
    """`flags` that are None were not given."""
    _refuse_misspelt_variables()
    given = {name: value for name, value in flags.items() if value is not None}
    return _merged(_with_preset({_FLAGS: given, _ENVIRONMENT: _environment(), "pyproject.toml": _project_settings()}))


def load_guards() -> Settings:
    """For the limits and the allow-list. A preset is not fetched for them, so its step limit does not apply."""
    _refuse_misspelt_variables()
    return _merged({_ENVIRONMENT: _environment(), "pyproject.toml": _project_settings()})


def _merged(sources: Sources) -> Settings:
    try:
        loaded = _Loaded(sources=sources)  # type: ignore[call-arg]
    except ValidationError as error:
        raise _explained(error, sources) from None
    return Settings.model_construct(loaded.model_fields_set, **dict(loaded))


def _explained(error: ValidationError, sources: Sources) -> SettingsError:
    problem = error.errors()[0]
    name = str(problem["loc"][0])
    if name not in Settings.model_fields:
        return SettingsError(f"{name} is not a setting.{did_you_mean(name, Settings.model_fields)}")
    source = next(source for source, values in sources.items() if name in values)
    shown = {_FLAGS: flag(name), _ENVIRONMENT: PREFIX + name.upper()}.get(source, f"{name} in {source}")
    return SettingsError(f"{shown} is wrong: {problem['msg'].removeprefix('Value error, ')}.")


def _environment() -> dict[str, Any]:
    values = EnvSettingsSource(_Loaded)()
    if base_url := os.environ.get("OPENAI_BASE_URL"):
        values.setdefault("base_url", base_url)
    return values


def _with_preset(sources: Sources) -> Sources:
    """A preset ranks just below the source that names it."""
    ranked = list(sources.items())
    rank = next((rank for rank, (_, values) in enumerate(ranked) if values.get("preset")), None)
    if rank is None:
        return sources
    stronger, weaker = ranked[: rank + 1], ranked[rank + 1 :]
    address = str(ranked[rank][1]["preset"])
    preset = load_preset(address)
    endpoint = origin_of(preset["base_url"])
    own_endpoints = [origin_of(str(values["base_url"])) for _, values in ranked if "base_url" in values]
    overridden = any("base_url" in values for _, values in stronger)
    if overridden and own_endpoints[0] != endpoint:  # the preset's key must not go to another endpoint
        preset.pop("api_key", None)
    # An endpoint that only a remote preset names must not get the user's own keys.
    keys = {}
    if is_remote(address) and not overridden and endpoint not in own_endpoints:
        keys["api_key"] = preset.get("api_key", "")
        if not any(values.get("planner_base_url") for _, values in ranked):
            keys["planner_api_key"] = ""
    return dict([("the remote preset", keys), *stronger, ("the preset", preset), *weaker])


def _refuse_misspelt_variables() -> None:
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    known += [PREFIX + name for name in _FLAGS_OF_SINGLE_COMMANDS]
    for name in os.environ:
        if name.startswith(PREFIX) and name not in known:
            close = did_you_mean(name.removeprefix(PREFIX), [each.removeprefix(PREFIX) for each in known])
            raise SettingsError(f"{name} is not a setting.{close.replace('mean ', f'mean {PREFIX}')}")


def _project_settings() -> dict[str, Any]:
    files = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
    if (file := next((file for file in files if file.is_file()), None)) is None:
        return {}
    try:
        tools = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool", {})
    except (OSError, ValueError) as error:
        raise SettingsError(f"{file} cannot be read: {error}") from None
    if not (isinstance(tools, dict) and isinstance(tools.get("browser-agent", {}), dict)):
        raise SettingsError(f"In {file}, tool.browser-agent must be a table, under the line [tool.browser-agent].")
    if "browser_agent" in tools:
        raise SettingsError(f"{file} has [tool.browser_agent]. Did you mean [tool.browser-agent]?")
    values = {key.replace("-", "_"): value for key, value in tools.get("browser-agent", {}).items()}
    for name, value in values.items():
        if name not in Settings.model_fields:
            raise SettingsError(f"{name} in {file} is not a setting.{did_you_mean(name, Settings.model_fields)}")
        is_path = Settings.model_fields[name].annotation in (Path, Path | None) or (
            name == "preset" and not origin_of(str(value))
        )
        if name == "root" and isinstance(value, list | str):
            folders = [value] if isinstance(value, str) else value
            values[name] = [str(file.parent / Path(str(each)).expanduser()) for each in folders]
        if is_path and isinstance(value, str):
            values[name] = str(file.parent / Path(value).expanduser())
    return values
