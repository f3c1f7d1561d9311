"""Keeps a local server from other machines, other sites and other users."""

from __future__ import annotations

import contextlib
import hmac
import ipaddress
import socket
from collections.abc import Callable
from dataclasses import dataclass

import uvicorn
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from browser_agent.core.errors import SettingsError


def is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost"


@dataclass
class Guard:
    app: ASGIApp
    token: str | None
    token_of: Callable[[HTTPConnection], str]
    loopback: bool = True
    """Elsewhere the server cannot know all its names, and the token stands in for the check of Host."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(HTTPConnection(scope)) if scope["type"] != "lifespan" else None
        if refusal is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await refusal(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if self.loopback and not is_loopback(host.rpartition(":")[0] or host):
            return PlainTextResponse("This server answers only as 127.0.0.1 or localhost.", 421)
        if origin is not None and origin.partition("://")[2] != host:
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if self.token and not hmac.compare_digest(self.token_of(request).encode(), self.token.encode()):
            return PlainTextResponse("This server needs its token.", 401)
        return None


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SettingsError(
            f"Port {port} on {host} cannot be used: {error.strerror}. Choose another with --port."
        ) from None


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self):  # type: ignore[no-untyped-def]
        yield  # the command handles them, so that it can close its browsers


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until cancelled. There is no access log, since addresses hold the token."""
    config = uvicorn.Config(app, log_level="critical", access_log=False, lifespan="off", ws_max_size=2**20)
    await _Server(config).serve([listener])
