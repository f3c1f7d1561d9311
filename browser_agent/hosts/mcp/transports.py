"""Serves the tools over stdio or streamable HTTP, and closes a client's browser when the client goes."""

from __future__ import annotations

import asyncio
import os
import sys
from collections import Counter
from collections.abc import Callable

from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import Receive, Scope, Send

from browser_agent.core.errors import SettingsError
from browser_agent.hosts.local_server import Guard, is_loopback, listen, serve
from browser_agent.models.factory import make_model
from browser_agent.settings import Settings
from browser_agent.tools.factory import own_tool_sets

from .client_browser import ClientBrowser, pinned_secrets
from .server import Context, make_server

MOST_CLIENTS = 32
IDLE_SECONDS = 1800
RECONNECT_SECONDS = 5
_SESSION = "mcp-session-id"


def check(settings: Settings, *, evaluate: bool) -> None:
    """What would fail at the first call fails at the start, where a person can read it."""
    make_model(settings)
    own_tool_sets(settings)
    if pinned_secrets(settings) and evaluate:
        raise SettingsError("A script could read a secret from its field and disguise it. Drop --evaluate or --secret.")


async def serve_stdio(settings: Settings, exit_status: Callable[[], int], *, evaluate: bool) -> None:
    client = ClientBrowser(settings, own_context=False)
    server = make_server(settings, lambda _: client, evaluate=evaluate)

    async def speak() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    speaking = asyncio.create_task(speak())
    try:
        await asyncio.shield(speaking)
    finally:
        await client.close()
        if not speaking.done():  # a signal came, and nothing can interrupt the SDK's read of stdin
            sys.stderr.flush()
            os._exit(exit_status())


class Clients:
    """An ASGI app that keeps a browser for each HTTP session."""

    def __init__(self, settings: Settings, *, evaluate: bool) -> None:
        self.manager = StreamableHTTPSessionManager(
            make_server(settings, self._client_of, evaluate=evaluate), session_idle_timeout=IDLE_SECONDS
        )
        self._settings = settings
        self._clients: dict[str, ClientBrowser] = {}
        self._streams: Counter[str] = Counter()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._closing: set[asyncio.Task[None]] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        session = request.headers.get(_SESSION, "")
        if scope["type"] != "http" or request.url.path.rstrip("/") != "/mcp":
            await PlainTextResponse("The MCP endpoint is /mcp.", 404)(scope, receive, send)
        elif not session and "mcp-method" in request.headers and request.headers["mcp-method"] != "initialize":
            # The newest protocol has no sessions, so its clients could not be told apart. This makes them fall back.
            error = {"code": -32601, "message": "This server keeps a browser for each session. Use initialize."}
            await JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)(scope, receive, send)
        else:
            await self._handle(session, scope, receive, send)

    async def close(self) -> None:
        for session in list(self._clients):
            self._dismiss(session)
        await asyncio.gather(*self._closing)

    async def _handle(self, session: str, scope: Scope, receive: Receive, send: Send) -> None:
        listens = Counter([session] if scope["method"] == "GET" else [])
        self._streams += listens
        self._expire(session, None)
        try:
            await self.manager.handle_request(scope, receive, send)
        finally:
            self._streams -= listens
            if scope["method"] == "DELETE":
                self._dismiss(session)
            elif session in self._clients and not self._streams[session] and (listens or session not in self._timers):
                # A client that is killed says nothing, but the stream that it was listening on ends.
                self._expire(session, RECONNECT_SECONDS if listens else IDLE_SECONDS)

    def _expire(self, session: str, seconds: float | None) -> None:
        if timer := self._timers.pop(session, None):
            timer.cancel()
        if seconds:
            self._timers[session] = asyncio.get_running_loop().call_later(seconds, self._dismiss, session)

    def _client_of(self, context: Context) -> ClientBrowser:
        session = context.request.headers.get(_SESSION) if context.request else None
        if not session or (session not in self._clients and len(self._clients) >= MOST_CLIENTS):
            raise ValueError(f"This server needs a session, and serves {MOST_CLIENTS} at most.")
        if session not in self._clients:
            self._clients[session] = ClientBrowser(self._settings, own_context=True)
        return self._clients[session]

    def _dismiss(self, session: str) -> None:
        self._expire(session, None)
        if client := self._clients.pop(session, None):
            self._closing.add(task := asyncio.create_task(client.close()))
            task.add_done_callback(self._closing.discard)


async def serve_http(
    settings: Settings, host: str, port: int, announce: Callable[[str], object], *, evaluate: bool
) -> None:
    token = settings.mcp_token.get_secret_value() if settings.mcp_token else None
    if not (is_loopback(host) or token):
        raise SettingsError(f"Anyone who reaches {host} could drive this browser. Set BROWSER_AGENT_MCP_TOKEN.")
    if settings.profile:
        raise SettingsError("Each HTTP client has a context of its own, so there is no --profile. Use --storage-state.")
    clients, listener = Clients(settings, evaluate=evaluate), listen(host, port)
    guarded = Guard(
        clients, token, lambda request: request.headers.get("authorization", "").partition(" ")[2], is_loopback(host)
    )
    try:
        async with clients.manager.run():
            announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/mcp")
            await serve(guarded, listener)
    finally:
        await clients.close()
