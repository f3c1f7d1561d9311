"""The tools of an MCP server, through the official SDK."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import json
import os
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from browser_agent.core.addresses import credentials_in, public_part
from browser_agent.core.errors import ActionFailed, SettingsError, missing_extra
from browser_agent.core.redactor import Redactor, map_text
from browser_agent.core.text import quote
from browser_agent.core.toolbox import SECONDS, Tool
from browser_agent.models.families.replies import explain

if TYPE_CHECKING:
    from mcp import Client

_MOST_PAGES = 100


@dataclass(frozen=True)
class MCPServer:
    """A `command` that speaks over stdio, or the `url` of a streamable HTTP server. It is connected for each run."""

    command: str | None = None
    args: Sequence[str] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: str | None = None
    url: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = SECONDS

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise SettingsError("An MCP server has either a command or a url.")

    @property
    def credentials(self) -> list[str]:
        keys = [value for name, value in self.env.items() if re.search("(?i)key|token|secret|password", name)]
        tokens = [
            value.split()[-1]
            for name, value in self.headers.items()
            if value.strip() and re.search("(?i)auth|key|token", name)
        ]
        return [*keys, *tokens, *credentials_in(self.url or "")]

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[Sequence[Tool]]:
        # The SDK must connect and disconnect in one task, and would wrap the run's own errors.
        ready: asyncio.Future[list[Tool]] = asyncio.get_running_loop().create_future()
        over = asyncio.Event()
        holder = asyncio.create_task(self._hold(ready, over))
        try:
            either: list[asyncio.Future[Any]] = [ready, holder]
            await asyncio.wait(either, timeout=self.timeout, return_when=asyncio.FIRST_COMPLETED)
            if not ready.done():
                raise self._failure(holder.exception() if holder.done() else None)
            yield ready.result()
        finally:
            over.set()
            if not ready.done():
                holder.cancel()
            await asyncio.gather(holder, return_exceptions=True)

    async def _hold(self, ready: asyncio.Future[list[Tool]], over: asyncio.Event) -> None:
        try:
            import httpx2
            from mcp import Client, StdioServerParameters
            from mcp.client.streamable_http import streamable_http_client
        except ModuleNotFoundError:
            raise missing_extra("An MCP server", "mcp") from None

        async with contextlib.AsyncExitStack() as stack:
            server: Any
            if self.url:
                http = httpx2.AsyncClient(headers=dict(self.headers), timeout=httpx2.Timeout(self.timeout, read=None))
                server = streamable_http_client(self.url, http_client=await stack.enter_async_context(http))
            else:
                server = StdioServerParameters(
                    command=self.command or "", args=list(map(str, self.args)), env=dict(self.env), cwd=self.cwd
                )
            ready.set_result(await self._tools_of(await stack.enter_async_context(Client(server))))
            await over.wait()

    async def _tools_of(self, client: Client) -> list[Tool]:
        tools, cursor = [], None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            for each in page.tools:
                run = functools.partial(_call, client, each.name)
                tools.append(Tool(each.name, each.description or "", each.input_schema, run, self.timeout))
            if not (cursor := page.next_cursor):
                return tools
        raise SettingsError(f"An MCP server lists more than {_MOST_PAGES} pages of tools.")

    def _failure(self, error: BaseException | None) -> SettingsError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, SettingsError):
            return error
        redactor = Redactor(*self.credentials)
        why = quote(redactor.for_output(str(error)), 300) if error else f"it did not answer in {self.timeout:g} s"
        return SettingsError(f"The MCP server {self.command or public_part(self.url or '')} cannot be used: {why}.")


async def _call(client: Client, name: str, arguments: dict[str, Any]) -> Any:
    result = await client.call_tool(name, arguments)
    text = "\n".join(getattr(part, "text", f"[{part.type}, which is not shown]") for part in result.content)
    if result.is_error:
        raise ActionFailed(f"{name} answered {quote(text, 2000)}", sent=True)
    data = result.structured_content
    if isinstance(data, dict) and list(data) == ["result"]:  # how the SDKs wrap what is no object
        return data["result"]
    return text if data is None else data


def servers_in(file: Path) -> list[MCPServer]:
    """Of the usual {"mcpServers": {...}} file. ${NAME} is an environment variable."""

    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise SettingsError(f"{file} uses the environment variable {found[1]}, which is not set.")
        return os.environ[found[1]]

    try:
        config = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise SettingsError(f"The MCP configuration {file} cannot be read: {error}.") from None
    entries = config.get("mcpServers") if isinstance(config, dict) else None
    if not (isinstance(entries, dict) and all(isinstance(entry, dict) for entry in entries.values())):
        raise SettingsError(f'{file} needs the key "mcpServers", with an object for each server.')
    servers = []
    for name, entry in entries.items():
        if entry.get("disabled"):
            continue
        if entry.get("type") == "sse":
            raise SettingsError(f"The server {name} in {file} uses SSE. Give its streamable HTTP address.")
        known = {key: entry[key] for key in ("command", "args", "env", "cwd", "url", "headers") if key in entry}
        known = map_text(known, lambda text: re.sub(r"\$\{(?:env:)?(\w+)\}", variable, text), ours=False)
        try:
            servers.append(TypeAdapter(MCPServer).validate_python(known))
        except ValidationError as error:
            raise SettingsError(f"The server {name} in {file} is wrong: {explain(error)}") from None
    return servers
