"""A task in words goes in; a real browser carries it out. The same names, awaitable, are in `async_api`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .sync_api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and pytest's start-up do not pay for importing Playwright.
    if (
        name == "__all__"
        or name[0].isupper()
        or name in ("actions", "events", "register_family", "search", "run_batch")
    ):
        return getattr(import_module(".sync_api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
