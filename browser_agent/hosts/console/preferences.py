"""The model's settings as the page edits them. A key goes in, and never comes back."""

from __future__ import annotations

from typing import Any

from browser_agent.core.addresses import origin_of
from browser_agent.models.factory import make_vision_model
from browser_agent.settings import Settings, load_settings
from browser_agent.settings.presets import is_remote, load_preset, parse_preset


def shown(settings: Settings) -> dict[str, Any]:
    endpoint = make_vision_model(settings).endpoint if settings.model else None
    return {
        "model": settings.model or "",
        "base_url": endpoint.address if endpoint else "",
        "family": settings.family or "",
        "has_key": bool(endpoint and endpoint.api_key),
    }


def edited(settings: Settings, form: dict[str, Any]) -> Settings:
    values = {name: str(form.get(name, "")).strip() or None for name in ("model", "base_url", "family", "api_key")}
    if values["base_url"] == shown(settings)["base_url"]:
        del values["base_url"]  # what was shown leaves out any token in it
    return _changed(settings, values)


def imported(settings: Settings, text: str) -> Settings:
    """`text` is a preset, or the address of one."""
    preset = (
        load_preset(text.strip())
        if "\n" not in text.strip() and is_remote(text.strip())
        else parse_preset(text.encode())
    )
    return _changed(
        settings,
        {"family": None, **{name: value for name, value in preset.items() if name not in ("utio", "report_server")}},
    )


def _changed(settings: Settings, values: dict[str, Any]) -> Settings:
    elsewhere = origin_of(values.get("base_url", settings.base_url) or "") != origin_of(settings.base_url or "")
    if not values.get("api_key"):
        values.pop("api_key", None)
        if elsewhere or not values.get("model"):  # the old key stays with the old endpoint and model
            values["api_key"] = ""
    checked = load_settings(preset="", **values)
    return settings.model_copy(
        update={name: value if value is None else getattr(checked, name) for name, value in values.items()}
    )
