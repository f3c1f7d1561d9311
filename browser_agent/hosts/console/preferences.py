"""The model's settings as the page edits them. A key goes in, and never comes back."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from browser_agent.core.addresses import origin_of
from browser_agent.core.errors import BrowserAgentError, SettingsError
from browser_agent.hosts.doctor import examine
from browser_agent.models.factory import make_vision_model
from browser_agent.settings import Settings, load_settings
from browser_agent.settings.presets import is_remote, load_preset, parse_preset

from .state import ConsoleState
from .wording import in_console_words

_TUNING = ("family", "coordinates", "longest_side", "model_timeout", "max_steps")


class ModelForm:
    """Its results and errors are always those of the last thing that was asked of it."""

    def __init__(self, state: ConsoleState) -> None:
        self._state = state
        self._checks: list[dict[str, Any]] = []
        self._checking: asyncio.Task[None] | None = None
        self._problem = self._done = ""

    def snapshot(self) -> dict[str, Any]:
        return {
            "settings": shown(self._state.settings),
            "checks": self._checks,
            "checking": bool(self._checking and not self._checking.done()),
            "settings_problem": self._problem,
            "settings_done": self._done,
        }

    def save(self, form: dict[str, Any], *, check: bool) -> None:
        with self._trying("Saved."):
            self._state.use_settings(edited(self._state.settings, form))
            self._checking = self._state.spawn(self._check()) if check else None

    async def load_preset(self, text: str) -> None:
        with self._trying("The preset is imported and saved."):
            self._state.use_settings(await asyncio.to_thread(imported, self._state.settings, text))

    def forget(self) -> None:
        if self._checking:
            self._checking.cancel()
        self._checks, self._checking, self._problem, self._done = [], None, "", ""

    @contextlib.contextmanager
    def _trying(self, done: str) -> Iterator[None]:
        self.forget()
        try:
            yield
            self._done = done
        except BrowserAgentError as error:
            self._problem = self._state.explain(error)

    async def _check(self) -> None:
        async for check in examine(self._state.settings.model_copy(update={"profile": None})):
            self._checks.append({**dataclasses.asdict(check), "detail": in_console_words(check.detail)})
            self._state.changed()


def shown(settings: Settings) -> dict[str, Any]:
    endpoint = make_vision_model(settings).endpoint if settings.model else None
    return {
        "model": settings.model or "",
        "base_url": endpoint.address if endpoint else "",
        **{name: getattr(settings, name) or "" for name in _TUNING},
        "has_key": bool(endpoint and endpoint.api_key),
    }


def edited(settings: Settings, form: dict[str, Any]) -> Settings:
    given = {name: str(form.get(name, "")).strip() for name in ("model", "base_url", "api_key", *_TUNING)}
    values = {name: value or Settings.model_fields[name].default for name, value in given.items()}
    if values["base_url"] == shown(settings)["base_url"]:
        del values["base_url"]  # what was shown leaves out any token in it
    return _changed(settings, values)


def imported(settings: Settings, text: str) -> Settings:
    """`text` is a preset, or the address of one."""
    if not text.strip():
        raise SettingsError("Choose a preset's file, or fill in its address.")
    preset = (
        load_preset(text.strip())
        if "\n" not in text.strip() and is_remote(text.strip())
        else parse_preset(text.encode())
    )
    return _changed(
        settings,
        {
            "family": None,
            "coordinates": None,
            **{name: value for name, value in preset.items() if name not in ("utio", "report_server")},
        },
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
