"""`browser-agent demo`."""

from __future__ import annotations

from browser_agent.hosts.examples import PURCHASE, ordered_one_kettle
from browser_agent.settings import Settings
from fixtures_site import FixtureSite

from .terminal import data, say


async def run_demo(settings: Settings, *, as_json: bool) -> int:
    from browser_agent.agent import make_agent
    from browser_agent.models.factory import make_model
    from browser_agent.operators.browser.from_settings import open_browser

    from .run import run_and_show

    name = make_model(settings).name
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
