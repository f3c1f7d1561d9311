"""Settings: flags over the environment over `[tool.browser-agent]` in pyproject.toml."""

from __future__ import annotations

import os
import re
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from .core.addresses import origin_of
from .core.errors import SettingsError
from .core.placeholders import Secret
from .core.text import did_you_mean

if TYPE_CHECKING:
    from .agent import Options
    from .browser.options import AttachOptions, LaunchOptions, PageOptions
    from .core.protocols import Model
    from .models.vision import VisionModel

PREFIX = "BROWSER_AGENT_"


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _size(value: Any) -> Any:
    if isinstance(value, str):
        if not (found := re.fullmatch(r"\s*(\d+)\s*[x×]\s*(\d+)\s*", value, re.IGNORECASE)):
            raise ValueError("write it as WIDTHxHEIGHT, such as 1280x720")
        return found.groups()
    return value


def _web_address(value: Any) -> Any:
    if value and not origin_of(str(value)):
        raise ValueError("it must start with http:// or https://")
    return value or None


WebAddress = Annotated[str | None, BeforeValidator(_web_address)]
Several = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Side = Annotated[int, Field(ge=100, le=8192)]


def _setting(group: str, description: str, default: Any = None, *, metavar: str | None = None, **limits: Any) -> Any:
    return Field(default, description=description, json_schema_extra={"group": group, "metavar": metavar}, **limits)


class Settings(BaseSettings):
    """Each field is a flag, an environment variable and a key. Those in no group have no flag."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, extra="forbid", hide_input_in_errors=True
    )

    model: str | None = _setting(
        "Model", "The vision model's name. Without one, the built-in model follows explicit steps.", metavar="NAME"
    )
    base_url: str | None = _setting(
        "Model", "The OpenAI-compatible endpoint. Default: OPENAI_BASE_URL.", metavar="URL", repr=False
    )
    api_key: SecretStr | None = _setting("", "The endpoint's key. Default: OPENAI_API_KEY.")
    family: str | None = _setting("Model", "The model's family, when its name does not say.", metavar="NAME")
    api: Literal["chat", "responses"] | None = _setting(
        "Model", "Which API to use. Default: chat.", metavar="chat|responses"
    )
    coordinates: Literal["pixels", "thousandths", "pixels-yx", "thousandths-yx"] | None = _setting(
        "Model", "Overrides the family's coordinate space, as `doctor` advises.", metavar="SPACE"
    )
    longest_side: int = _setting("Model", "The longest side of an image that is sent.", 1568, metavar="PIXELS", ge=224)
    max_images: int = _setting("Model", "How many of the latest screenshots are sent.", 5, metavar="N", ge=1)
    max_tokens: int | None = _setting("Model", "The longest reply. Default: the family's.", metavar="N", ge=1)
    language: Literal["en", "zh"] = _setting("Model", "The language of the model's thoughts.", "en", metavar="en|zh")
    instructions: str | None = _setting("Model", "Added to the prompt.", metavar="TEXT")
    system_prompt: str | None = _setting("Model", "Replaces the prompt.", metavar="TEXT")
    model_timeout: float = _setting("Model", "How long to wait for one reply.", 120, metavar="SECONDS", gt=0)
    planner: str | None = _setting("Model", "A text model that splits the task into sub-tasks.", metavar="NAME")
    planner_base_url: str | None = _setting(
        "Model", "The planner's endpoint. Default: the model's.", metavar="URL", repr=False
    )
    planner_api_key: SecretStr | None = _setting(
        "", "The planner's key. Default: the model's, on the same endpoint only."
    )

    url: str | None = _setting("Browser", "The start page.", metavar="URL")
    cdp: Several = _setting(
        "Browser", "Attach to a running Chromium at this CDP address.", [], metavar="URL", repr=False
    )
    cdp_header: Several = _setting("Browser", "A header for the CDP connection.", [], metavar="NAME:VALUE", repr=False)
    browserbase: bool = _setting("Browser", "Rent a browser from Browserbase, with BROWSERBASE_API_KEY.", False)
    viewport: Annotated[tuple[Side, Side] | None, NoDecode, BeforeValidator(_size)] = _setting(
        "Browser", "The page's size. Default: 1280x720, or an attached browser's own.", metavar="WxH"
    )
    scale: float | None = _setting("Browser", "The device scale factor.", metavar="N", gt=0, le=8)
    device: str | None = _setting("Browser", "One of Playwright's device names, such as 'Pixel 7'.", metavar="NAME")
    headed: bool = _setting("Browser", "Show the browser's window.", False)
    highlight: bool = _setting("Browser", "Outline and number the clickable elements in every screenshot.", False)
    executable: Path | None = _setting("Browser", "The browser to launch.", metavar="FILE")
    storage_state: Path | None = _setting("Browser", "Start with the sign-ins that `login` saved.", metavar="FILE")
    profile: Path | None = _setting("Browser", "Keep cookies and storage in this profile.", metavar="DIR")
    proxy: str | None = _setting("Browser", "A proxy for the browser.", metavar="URL", repr=False)
    http_credentials: SecretStr | None = _setting(
        "", "USER:PASSWORD for HTTP authentication at the start page's origin."
    )
    downloads: Path | None = _setting("Browser", "Where downloads are kept. Default: the run's folder.", metavar="DIR")

    max_steps: int = _setting("Limits", "End the run after this many steps.", 100, metavar="N", ge=1)
    timeout: float | None = _setting("Limits", "End the run after this long.", metavar="SECONDS", gt=0)
    token_budget: int | None = _setting("Limits", "End the run once it has used this many tokens.", metavar="N", ge=1)
    allow: Several = _setting(
        "Limits", "Load documents from these hosts only. *.example.com includes subdomains.", [], metavar="HOST"
    )
    allow_covers_all: bool = _setting("Limits", "Apply --allow to every request, not only to documents.", False)
    secret: Several = _setting(
        "Limits",
        "{{NAME}} types the environment variable NAME, on the first page's origin or on ORIGIN.",
        [],
        metavar="NAME[@ORIGIN]",
    )
    file: Several = _setting("Limits", "A file that the agent may upload.", [], metavar="FILE")

    output: Path = _setting("Records", "Each run gets a folder in this one.", Path("browser-agent-runs"), metavar="DIR")
    recording: Path | None = _setting(
        "Records", "Replay this file if it matches the task, and otherwise record it.", metavar="FILE"
    )
    replay: Literal["auto", "strict", "record", "off"] | None = _setting(
        "Records",
        "auto (the default) heals, strict calls no model, record starts anew, off ignores the file.",
        metavar="MODE",
    )
    preset: str | None = _setting("Preset", "A UI-TARS-desktop preset.", metavar="FILE_OR_URL", repr=False)
    report_server: WebAddress = _setting("Sharing", "Where `report --share` uploads to.", metavar="URL")
    utio: WebAddress = _setting("Sharing", "Where UTIO events are sent.", metavar="URL")

    search_engine: Literal["searxng", "tavily", "duckduckgo", "google", "bing", "baidu", "sogou"] | None = _setting(
        "MCP", "The engine that web_search uses by default.", metavar="NAME"
    )
    search_url: WebAddress = _setting("MCP", "The address of SearXNG, or of a mirror of that engine.", metavar="URL")
    mcp_token: SecretStr | None = _setting("", "The bearer token that HTTP clients of `mcp` must send.")

    def make_model(self) -> Model:
        from .models.steps import StepModel

        if self.replay == "strict" and self.recording:  # no model is called, so none need be reachable
            return StepModel()
        return self.make_vision_model() if self.model else StepModel()

    def make_vision_model(self) -> VisionModel:
        from .models.vision import VisionModel

        if not self.model:
            raise SettingsError(
                f"No model is set. Give --model and --base-url, or set {PREFIX}MODEL and OPENAI_BASE_URL."
            )
        passed = (
            "family",
            "api",
            "coordinates",
            "longest_side",
            "max_images",
            "max_tokens",
            "language",
            "instructions",
            "system_prompt",
        )
        return VisionModel(
            self.model,
            base_url=self.base_url,
            api_key=_revealed(self.api_key),
            timeout=self.model_timeout,
            **{name: getattr(self, name) for name in passed},
        )

    def make_planner(self) -> VisionModel | None:
        from .models.vision import VisionModel

        if not self.planner:
            return None
        key = _revealed(self.planner_api_key) or ("" if self.planner_base_url else _revealed(self.api_key))
        base_url = self.planner_base_url or self.base_url
        return VisionModel(self.planner, base_url=base_url, api_key=key, family="general", timeout=self.model_timeout)

    def page_options(self) -> PageOptions:
        if self.allow_covers_all and not self.allow:
            raise SettingsError("--allow-covers-all needs at least one --allow HOST.")
        return {
            "highlight": self.highlight,
            "downloads": self.downloads,
            "allow": self.allow or None,
            "allow_covers_all": self.allow_covers_all,
        }

    def launch_options(self) -> LaunchOptions:
        username, colon, password = (_revealed(self.http_credentials) or "").partition(":")
        if username and not colon:
            raise SettingsError(f"Write {PREFIX}HTTP_CREDENTIALS as USER:PASSWORD.")
        passed = ("viewport", "scale", "headed", "executable", "device", "storage_state", "profile", "proxy")
        options: Any = {name: getattr(self, name) for name in passed}
        return {**self.page_options(), **options, "http_credentials": (username, password) if colon else None}  # type: ignore[typeddict-item]

    def attach_options(self) -> AttachOptions:
        for name in ("device", "storage_state", "profile", "proxy", "http_credentials"):
            if getattr(self, name):
                raise SettingsError(f"{flag(name)} applies to a browser that we launch, not to an attached one.")
        return {
            **self.page_options(),
            "viewport": self.viewport,
            "scale": self.scale,
            "headers": self.cdp_headers(),
            "new_tab": False,
        }

    def cdp_headers(self) -> dict[str, str]:
        if not all(":" in header for header in self.cdp_header):
            raise SettingsError("Write --cdp-header as NAME:VALUE.")
        return {name.strip(): value.strip() for name, _, value in (each.partition(":") for each in self.cdp_header)}

    def agent_options(self) -> Options:
        return {
            "max_steps": self.max_steps,
            "timeout": self.timeout,
            "token_budget": self.token_budget,
            "secrets": self.secrets(),
            "files": self.file,
            "replay": self.replay or "auto",
        }

    def secrets(self) -> dict[str, Secret]:
        origins: dict[str, list[str]] = {}
        for entry in self.secret:
            name, _, origin = entry.partition("@")
            if "=" in name:
                raise SettingsError("--secret takes the name of an environment variable, never the value itself.")
            if not os.environ.get(name):
                raise SettingsError(f"The secret {name} has no value. Set the environment variable {name}.")
            origins.setdefault(name, []).extend(filter(None, [origin]))
        return {name: Secret(os.environ[name], named) for name, named in origins.items()}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def load_settings(**flags: Any) -> Settings:
    """`flags` that are None were not given."""
    flags = {name: value for name, value in flags.items() if value is not None}
    _refuse_misspelt_variables()
    environment = EnvSettingsSource(Settings)()
    if base_url := os.environ.get("OPENAI_BASE_URL"):
        environment.setdefault("base_url", base_url)
    layers = {"in pyproject.toml": _project_settings(), "in the environment": environment, "": flags}
    layers = _with_preset(layers)
    try:
        return Settings(**{name: value for layer in layers.values() for name, value in layer.items()})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if name not in Settings.model_fields:
            raise SettingsError(f"{name} is not a setting.{did_you_mean(name, Settings.model_fields)}") from None
        source = next(source for source, layer in reversed(layers.items()) if name in layer)
        shown = f"{PREFIX}{name.upper()}" if "environment" in source else f"{name} {source}" if source else flag(name)
        raise SettingsError(f"{shown} is wrong: {problem['msg'].removeprefix('Value error, ')}.") from None


def _with_preset(layers: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A preset ranks just below the layer that names it. A key goes only to the endpoint that it belongs with."""
    named_in = next((source for source, layer in reversed(layers.items()) if layer.get("preset")), None)
    if named_in is None:
        return layers
    from .presets import is_remote, load_preset

    source = str(layers[named_in]["preset"])
    preset = load_preset(source)
    ranked = list(layers.items())
    rank = list(layers).index(named_in)
    own_urls = [origin_of(str(layer["base_url"])) for _, layer in ranked if "base_url" in layer]
    overridden = any("base_url" in layer for _, layer in ranked[rank:])
    if overridden and own_urls[-1] != origin_of(preset["base_url"]):
        preset.pop("api_key", None)
    merged = dict([*ranked[:rank], ("in the preset", preset), *ranked[rank:]])
    if is_remote(source) and not overridden and origin_of(preset["base_url"]) not in own_urls:
        keys = {"api_key": preset.get("api_key", "")}
        if not any(layer.get("planner_base_url") for _, layer in ranked):
            keys["planner_api_key"] = ""
        merged["in the remote preset"] = keys
    return merged


def _refuse_misspelt_variables() -> None:
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    known += [
        PREFIX + name for name in ("JSON", "PORT", "CONFIRM", "HOST", "WORKERS", "SCHEDULER")
    ]  # flags of single commands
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
    if "browser_agent" in tools:
        raise SettingsError(f"{file} has [tool.browser_agent]. Did you mean [tool.browser-agent]?")
    values = {key.replace("-", "_"): value for key, value in tools.get("browser-agent", {}).items()}
    for name, value in values.items():
        if name not in Settings.model_fields:
            raise SettingsError(f"{name} in {file} is not a setting.{did_you_mean(name, Settings.model_fields)}")
        is_path = Settings.model_fields[name].annotation in (Path, Path | None) or (
            name == "preset" and not origin_of(str(value))
        )
        if is_path and isinstance(value, str):
            values[name] = str(file.parent / Path(value).expanduser())
    return values


def _revealed(secret: SecretStr | None) -> str | None:
    return None if secret is None else secret.get_secret_value()
