"""The keyword arguments of `BrowserOperator`, shared by the sync and the async API."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict


class PageOptions(TypedDict, total=False):
    highlight: bool
    """Number the clickable elements in every screenshot, whether or not the model asks for it."""
    downloads: str | Path | None
    allow: Sequence[str] | None
    """The only hosts that documents may be loaded from."""
    allow_covers_all: bool
    """Apply `allow` to every request, not only to documents."""


class ScreenOptions(PageOptions, total=False):
    viewport: tuple[int, int] | None
    scale: float | None


class AttachOptions(ScreenOptions, total=False):
    headers: Mapping[str, str] | None
    new_tab: bool
    """Work in a tab of our own even with no start page."""


class LaunchOptions(ScreenOptions, total=False):
    headed: bool
    executable: str | Path | None
    device: str | None
    storage_state: str | Path | None
    profile: str | Path | None
    proxy: str | None
    http_credentials: tuple[str, str] | None
    http_origin: str | None
    """Where `http_credentials` may be sent. Default: the start page's origin."""
