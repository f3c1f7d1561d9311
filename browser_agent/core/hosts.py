"""The hosts of an allow-list."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from .addresses import origin_of
from .errors import SettingsError

_ENTRY = re.compile(r"(\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:]+\])\.?(?::(\d{1,5}))?", re.IGNORECASE)


class HostPatterns:
    """`shop.example` is that host on any port, `shop.example:8443` one port, `*.example` it and all below it."""

    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = [entries] if isinstance(entries, str) else list(entries)
        self._patterns = [_parse(entry) for entry in self.entries]

    def allows(self, url: str) -> bool:
        if url.startswith(("about:", "blob:", "data:", "chrome-extension:")):  # nothing is sent for these
            return True
        if not (origin := origin_of(re.sub("^ws", "http", url))):
            return False
        parts = urlsplit(origin)
        host, port = (parts.hostname or "").rstrip("."), parts.port or (443 if parts.scheme == "https" else 80)
        return any(
            only_port in (None, port) and (name in ("*", host) or (below and host.endswith(f".{name}")))
            for name, below, only_port in self._patterns
        )


def _parse(entry: str) -> tuple[str, bool, int | None]:
    found = _ENTRY.fullmatch(entry.strip())
    name = found[1].removeprefix("*.") if found else ""
    host = name if name == "*" else urlsplit(origin_of(f"http://{name}")).hostname
    if not (found and host) or int(found[2] or 0) > 65535:
        raise SettingsError(
            f"{entry!r} is not a host for the allow-list. Write shop.example, *.shop.example or localhost:8000, "
            "with no scheme or path."
        )
    return host, found[1].startswith("*."), int(found[2]) if found[2] else None
