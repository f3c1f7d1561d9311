"""`browser-agent site`."""

import asyncio

from browser_agent.core.errors import SettingsError
from fixtures_site import FixtureSite

from .terminal import data, say


async def serve_site(port: int) -> int:
    try:
        site = FixtureSite(port)
        site.start()
    except OSError as error:
        raise SettingsError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from None
    try:
        data(site.url)
        say("The back office's user is demo, with the password open-sesame. Ctrl-C stops the site.")
        await asyncio.Event().wait()
    finally:
        site.stop()
    return 0
