"""Every setting, with its type, its limits and its line of help."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr
from pydantic_settings import NoDecode

from browser_agent.core.addresses import origin_of
from browser_agent.core.errors import SettingsError
from browser_agent.core.placeholders import Secret

PREFIX = "BROWSER_AGENT_"


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _split_each(value: Any) -> Any:
    return _split(",".join(map(str, value)) if isinstance(value, list) else value)


def _size(value: Any) -> Any:
    if isinstance(value, str):
        if not (found := re.fullmatch(r"\s*(\d+)\s*[x×,]\s*(\d+)\s*", value, re.IGNORECASE)):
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


class Settings(BaseModel):
    """Each field is a flag, an environment variable and a key. Those in no group have no flag."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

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

    operator: Annotated[list[str], NoDecode, BeforeValidator(_split_each)] = _setting(
        "Screen",
        "What to drive: browser (the default), desktop, vnc://HOST:PORT or android[:SERIAL].",
        [],
        metavar="WHAT",
        repr=False,
    )
    monitor: int | None = _setting(
        "Screen", "Which monitor of the desktop. Default: 1, the primary.", metavar="N", ge=1
    )
    vnc_password: SecretStr | None = _setting("", "The VNC server's password.")

    url: str | None = _setting("Browser", "The start page.", metavar="URL")
    browser: Literal["chromium", "firefox", "webkit"] | None = _setting(
        "Browser", "Which browser to launch: chromium (the default), firefox or webkit.", metavar="NAME"
    )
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
    locale: str | None = _setting("Browser", "The browser's language and formats, such as it-IT.", metavar="TAG")
    timezone: str | None = _setting("Browser", "The browser's time zone, such as Europe/Rome.", metavar="NAME")
    permission: Several = _setting("Browser", "Grant pages this permission, such as geolocation.", [], metavar="NAME")
    ignore_https_errors: bool = _setting("Browser", "Accept any certificate, such as a self-signed one.", False)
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
    totp: Several = _setting(
        "Limits",
        "Like --secret, for the seed of one-time codes. {{NAME}} types the current code.",
        [],
        metavar="NAME[@ORIGIN]",
    )
    file: Several = _setting("Limits", "A file that the agent may upload.", [], metavar="FILE")

    tools: Annotated[list[Literal["browser", "files", "commands"]], NoDecode, BeforeValidator(_split_each)] = _setting(
        "Tools", "The sets to offer: files, commands, and for `mcp` also browser, its default.", [], metavar="SETS"
    )
    root: Several = _setting("Tools", "A folder for the file and command tools.", [], metavar="DIR")
    command: Several = _setting("Tools", "A program that the command tools may run.", [], metavar="NAME")
    mcp_config: Path | None = _setting(
        "Tools", "Give the agent the tools of the mcpServers in this file.", metavar="FILE"
    )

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

    @property
    def screens(self) -> list[str]:
        """The operators, unless that is the browser."""
        return [] if self.operator == ["browser"] else self.operator

    def for_a_browser(self) -> list[str]:
        """The settings that are given, and that only a browser can follow."""
        groups: dict[str, Any] = {name: field.json_schema_extra for name, field in type(self).model_fields.items()}
        names = [name for name, extra in groups.items() if extra["group"] == "Browser"]
        return [name for name in (*names, "allow", "allow_covers_all", "file") if getattr(self, name)]

    def secrets(self) -> dict[str, Secret]:
        origins: dict[str, list[str]] = {}
        for entry in (*self.secret, *self.totp):
            name, _, origin = entry.partition("@")
            if "=" in name:
                raise SettingsError("--secret takes the name of an environment variable, never the value itself.")
            if not os.environ.get(name):
                raise SettingsError(f"The secret {name} has no value. Set the environment variable {name}.")
            origins.setdefault(name, []).extend(filter(None, [origin]))
        seeds = {entry.partition("@")[0] for entry in self.totp}
        return {name: Secret(os.environ[name], named, totp=name in seeds) for name, named in origins.items()}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def revealed(secret: SecretStr | None) -> str | None:
    return None if secret is None else secret.get_secret_value()
