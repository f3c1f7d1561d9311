"""`browser-agent demo` and `browser-agent site`."""

from __future__ import annotations

import asyncio

from fixtures_site import FixtureSite

from ...core.errors import SettingsError
from ...settings import Settings
from ..examples import PURCHASE, ordered_one_kettle
from .terminal import data, say


async def run_demo(settings: Settings, *, as_json: bool) -> int:
    from ...session import make_agent, open_browser
    from .running import run_and_show

    name = settings.make_model().name
    task = PURCHASE.goal if settings.model else PURCHASE.steps
    with FixtureSite() as site:
        say((f"Buying a kettle at {site.url} with the model: {name}", "bold"))
        async with open_browser(settings, site.url) as browser:
            agent = make_agent(settings, browser)
            status = await run_and_show(agent, task, as_json=as_json, verify=lambda _: ordered_one_kettle(site))
        if status == 0 and not as_json:
            order = next(order for visitor in site.visitors() for order in visitor["orders"])
            data(f"The shop has order {order['number']}: 1 Kettle for {order['name']}, ${order['total']:.2f}.")
    return status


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
