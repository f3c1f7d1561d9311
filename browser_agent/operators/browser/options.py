"""The keyword arguments of `BrowserOperator`, shared by the sync and the async API."""

from collections.abc import Mapping
from typing import Any, Literal, TypeVar, cast

from typing_extensions import TypedDict

from browser_agent.core.errors import SettingsError
from browser_agent.core.hosts import HostPatterns
from browser_agent.core.options import FilePath, Flag, Several, checked, closed
from browser_agent.settings import load_guards

DEFAULT_VIEWPORT = (1280, 720)


@closed
class PageOptions(TypedDict, total=False):
    highlight: Flag
    """Number the clickable elements in every screenshot, whether or not the model asks for it."""
    downloads: FilePath | None
    allow: Several[str] | None
    """The only hosts that documents may be loaded from."""
    allow_covers_all: Flag
    """Apply `allow` to every request, not only to documents."""


class ScreenOptions(PageOptions, total=False):
    viewport: tuple[int, int] | None
    scale: float | None


@closed
class AttachOptions(ScreenOptions, total=False):
    headers: Mapping[str, str] | None
    new_tab: Flag
    """Work in a tab of our own even with no start page."""


@closed
class ContextOptions(ScreenOptions, total=False):
    device: str | None
    locale: str | None
    timezone: str | None
    permissions: Several[str] | None
    ignore_https_errors: Flag
    storage_state: FilePath | None
    http_credentials: tuple[str, str] | None
    http_origin: str | None
    """Where `http_credentials` may be sent. Default: the start page's origin."""


@closed
class LaunchOptions(ContextOptions, total=False):
    browser: Literal["chromium", "firefox", "webkit"] | None
    headed: Flag
    executable: FilePath | None
    profile: FilePath | None
    proxy: str | None


T = TypeVar("T", bound=PageOptions)


def checked_options(schema: type[T], given: Mapping[str, Any], called: str) -> T:
    """Refuses what it can before a browser is started."""
    options: Any = checked(schema, given, called)
    if "allow" not in options and (settings := load_guards()).allow:
        options = {"allow": settings.allow, "allow_covers_all": settings.allow_covers_all, **options}
    HostPatterns(options.get("allow") or ())
    if options.get("allow_covers_all") and options.get("allow") is None:
        raise SettingsError("allow_covers_all needs a list of hosts in allow.")
    return cast(T, options)


def part_of(options: Mapping[str, Any], schema: type[T]) -> T:
    return cast(T, {name: value for name, value in options.items() if name in schema.__annotations__})
