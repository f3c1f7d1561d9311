"""Web addresses: which ones an agent may open, and what their origin is."""

import re
from urllib.parse import parse_qsl, urlsplit

from .text import fold, quote

_PORTS = {"http": 80, "https": 443}
_BARE_HOST = re.compile(r"(localhost|[\w-]+(?:\.[\w-]+)+|\[[0-9a-f:]+\])(:\d+)?(?:[/?#].*)?", re.IGNORECASE)
SIGN_IN = re.compile(r"(?<=://)[^\s/?#:]*:([^\s/?#]+)@")
"""The user and password in an address. The group is the password."""


def web_address(text: str) -> str:
    """`text` as an http or https URL, with the scheme that an address bar would add. Raises ValueError."""
    text = text.strip()
    if bare := _BARE_HOST.fullmatch(text):
        local = bare[2] or re.fullmatch(r"localhost|[\d.]+|\[.*", bare[1])
        text = f"{'http' if local else 'https'}://{text}"
    if not origin_of(text):
        raise ValueError(f"{quote(re.sub('(?<=://).*@', '', text))} is not an http or https address")
    return text


def origin_of(url: str) -> str:
    """The origin as a browser writes it, or "" for anything but http and https."""
    try:
        parts = urlsplit(url.replace("\\", "/"))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return ""
    if parts.scheme not in _PORTS or not host:
        return ""
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _PORTS[parts.scheme]) else f":{port}")


def vnc_address(text: str) -> str:
    """`text` as vnc://host:port. Raises ValueError."""
    parts = urlsplit(text.strip())
    if "@" in parts.netloc:
        raise ValueError("a VNC password comes from BROWSER_AGENT_VNC_PASSWORD, not from the address")
    if parts.scheme != "vnc" or not parts.hostname or parts.path.strip("/") or parts.query:
        raise ValueError(f"{quote(text.partition('?')[0])} is not an address such as vnc://localhost:5900")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"vnc://{host}:{parts.port or 5900}"


def place_for_secrets(text: str) -> str:
    """A web origin, app:NAME, window:TITLE or a VNC address, in the form in which it is compared."""
    kind, _, name = text.strip().partition(":")
    if kind in ("app", "window") and name.strip() and not name.isdigit():  # app:8000 is a host
        return f"{kind}:{fold(name)}"
    return vnc_address(text) if kind == "vnc" and name.startswith("//") else origin_of(web_address(text))


def first_address(task: str) -> str | None:
    """The start page that a task names, if it does."""
    written = re.search(r"https?://[^\s\"'<>“”‘’，。；]+", task, re.IGNORECASE)
    visited = re.search(rf"\b(?:go to|open|visit|navigate to|browse to) [\"']?({_BARE_HOST.pattern})", task, re.I)
    if not (found := written[0] if written else visited and re.split(r"[\s\"']", visited[1])[0]):
        return None
    found = found.rstrip(".,;:!?")
    try:
        return web_address(found if "(" in found else found.rstrip(")"))
    except ValueError:
        return None


def credentials_in(url: str) -> list[str]:
    parts = urlsplit(url)
    return [value for value in (parts.password, *dict(parse_qsl(parts.query)).values()) if value]


def public_part(url: str) -> str:
    """The scheme and host alone, for an address whose other parts may hold a token."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{re.split('[/?#]', rest)[0].rpartition('@')[2]}"
