"""`browser-agent ui`."""

import contextlib
import secrets
import threading
import webbrowser

from browser_agent.core.errors import missing_extra
from browser_agent.settings import Settings
from fixtures_site import FixtureSite

from .terminal import announce_desktop, data, say


async def serve_console(settings: Settings, port: int, *, open_page: bool) -> int:
    try:
        import websockets  # noqa: F401 - uvicorn serves sockets with it

        from browser_agent.hosts.console.app import Console
        from browser_agent.hosts.console.state import ConsoleState
        from browser_agent.hosts.local_server import listen, serve
        from browser_agent.models.factory import make_model
        from browser_agent.operators.screen.from_settings import screens_in
    except ModuleNotFoundError:
        raise missing_extra("browser-agent ui", "ui") from None

    make_model(settings)
    screens_in(settings)
    listener, token = listen("127.0.0.1", port), secrets.token_urlsafe(24)
    async with contextlib.AsyncExitStack() as stack:
        has_own_pages = settings.url or settings.cdp or settings.browserbase or settings.allow or settings.screens
        site_url = None if has_own_pages else stack.enter_context(FixtureSite()).url
        state = ConsoleState(settings, settings.url or site_url, site_url)
        stack.push_async_callback(state.close)
        state.spawn(state.film())
        data(link := f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
        say("Whoever has this link controls the browser. Ctrl-C ends the console.")
        announce_desktop(settings)
        if open_page:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        await serve(Console(state).app(token), listener)
    return 0
