"""`browser-agent mcp` and `browser-agent ui`."""

import contextlib
import secrets
import threading
import webbrowser

from fixtures_site import FixtureSite

from ...core.errors import SettingsError, missing_extra
from ...settings import Settings
from .terminal import data, say


async def serve_mcp(settings: Settings, host: str, port: int | None, *, evaluate: bool) -> int:
    try:
        from ..mcp import transports
    except ModuleNotFoundError:
        raise missing_extra("browser-agent mcp", "mcp") from None

    transports.check(settings, evaluate=evaluate)
    if port is not None:
        await transports.serve_http(settings, host, port, lambda url: say(f"Serving MCP at {url}"), evaluate=evaluate)
    elif host != "127.0.0.1":
        raise SettingsError("--host applies to HTTP, which needs --port.")
    else:
        await transports.serve_stdio(settings, evaluate=evaluate)
    return 0


async def serve_console(settings: Settings, port: int, *, open_page: bool) -> int:
    try:
        import websockets  # noqa: F401 - uvicorn serves sockets with it

        from ..console.app import Console
        from ..console.desk import Desk
        from ..guard import listen, serve
    except ModuleNotFoundError:
        raise missing_extra("browser-agent ui", "ui") from None

    settings.make_model()
    listener, token = listen("127.0.0.1", port), secrets.token_urlsafe(24)
    async with contextlib.AsyncExitStack() as stack:
        has_own_pages = settings.url or settings.cdp or settings.browserbase or settings.allow
        site_url = None if has_own_pages else stack.enter_context(FixtureSite()).url
        desk = Desk(settings, settings.url or site_url)
        stack.push_async_callback(desk.close)
        desk.spawn(desk.film())
        data(link := f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
        say("Whoever has this link controls the browser. Ctrl-C ends the console.")
        if open_page:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        await serve(Console(desk, site_url).app(token), listener)
    return 0
