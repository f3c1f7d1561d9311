"""`browser-agent mcp`."""

from browser_agent.core.errors import SettingsError, missing_extra
from browser_agent.settings import Settings

from .terminal import say, status_after_signal


async def serve_mcp(settings: Settings, host: str, port: int | None, *, evaluate: bool) -> int:
    try:
        from browser_agent.hosts.mcp import transports
    except ModuleNotFoundError:
        raise missing_extra("browser-agent mcp", "mcp") from None

    transports.check(settings, evaluate=evaluate)
    if port is not None:
        await transports.serve_http(settings, host, port, lambda url: say(f"Serving MCP at {url}"), evaluate=evaluate)
    elif host != "127.0.0.1":
        raise SettingsError("--host applies to HTTP, which needs --port.")
    else:
        await transports.serve_stdio(settings, status_after_signal, evaluate=evaluate)
    return 0
