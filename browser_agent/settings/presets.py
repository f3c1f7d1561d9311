"""UI-TARS-desktop's preset YAML, as settings."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from browser_agent.core.addresses import origin_of, public_part
from browser_agent.core.errors import SettingsError
from browser_agent.core.http import HttpError, fetch
from browser_agent.core.text import did_you_mean

LARGEST = 100_000
_SETTINGS = {
    "vlmBaseUrl": "base_url",
    "vlmApiKey": "api_key",
    "vlmModelName": "model",
    "vlmProvider": "family",
    "useResponsesApi": "api",
    "language": "language",
    "maxLoopCount": "max_steps",
    "reportStorageBaseUrl": "report_server",
    "utioBaseUrl": "utio",
}
_FAMILIES = {
    "Hugging Face for UI-TARS-1.0": "ui-tars-1.0",
    "Hugging Face for UI-TARS-1.5": "ui-tars-1.5",
    "VolcEngine Ark for Doubao-1.5-UI-TARS": "doubao",
    "VolcEngine Ark for Doubao-1.5-thinking-vision-pro": "doubao",
    # Retired values, which never said which model it is.
    "Hugging Face": None,
    "vLLM": None,
}
_APIS = {"true": "responses", "yes": "responses", "false": "chat", "no": "chat"}


def is_remote(source: str) -> bool:
    return bool(origin_of(source))


def load_preset(source: str) -> dict[str, Any]:
    shown = public_part(source) if is_remote(source) else source
    try:
        if is_remote(source):
            data = fetch("GET", source, seconds=10, most_bytes=LARGEST + 1)
        else:
            with Path(source).open("rb") as file:
                data = file.read(LARGEST + 1)
    except (OSError, HttpError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise SettingsError(f"The preset {shown} cannot be read: {cause}.") from None
    return parse_preset(data, f"The preset {shown}")


def parse_preset(data: bytes, called: str = "The preset") -> dict[str, Any]:
    """Keys that we have no use for are dropped, as the desktop app drops those it does not know."""
    if len(data) > LARGEST:
        raise SettingsError(f"{called} is larger than {LARGEST // 1000} KB, which no preset is.")
    try:
        preset = yaml.load(data, yaml.BaseLoader)  # every value stays text, so that a key such as 007 does too
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)  # the error's own text would quote the line, key and all
        cause = getattr(error, "problem", None) or "it is not UTF-8 text"
        raise SettingsError(
            f"{called} is not valid YAML{f' at line {mark.line + 1}' if mark else ''}: {cause}."
        ) from None
    given = preset if isinstance(preset, dict) else {}
    values: dict[str, Any] = {}
    for key, name in _SETTINGS.items():
        value = given.get(key, "")
        if not isinstance(value, str):
            raise SettingsError(f"{called} must give one value for {key}.")
        if value.strip() not in ("", "~", "null"):
            values[name] = value.strip()
        elif key in ("vlmBaseUrl", "vlmModelName"):
            unknown = [other for other in given if other not in _SETTINGS]
            raise SettingsError(
                f"{called} has no {key}.{did_you_mean(key, unknown).replace('Did you mean', 'Is it misspelt as')}"
            )
    for key, name, choices in (("vlmProvider", "family", _FAMILIES), ("useResponsesApi", "api", _APIS)):
        if name in values:
            known = {choice.lower(): meaning for choice, meaning in choices.items()}
            if values[name].lower() not in known:
                raise SettingsError(
                    f"{called} has an unknown {key}, {values[name]!r}.{did_you_mean(values[name], choices)}"
                )
            values[name] = known[values[name].lower()]
    return values
