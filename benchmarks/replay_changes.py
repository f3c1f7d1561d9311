"""Replays recordings on fixture-site pages that a seeded generator has changed, harmlessly or harmfully.

A wrong action is real input that reaches a control which the recorded run did not use, judged by what each control was
before the change. Each trial makes one to three harmless changes; two trials in five add a harmful one.
"""

import argparse
import asyncio
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from playwright.async_api import async_playwright

from browser_agent.async_api import BrowserOperator, GUIAgent, RunFailed
from browser_agent.hosts.examples import PURCHASE
from browser_agent.operators.browser.launch.starting import start_browser
from browser_agent.replay import player
from fixtures_site import FixtureSite

SCRIPT = Path(__file__).with_name("changes.js").read_text()
HARMLESS = [
    "reorder rows",
    "insert rows",
    "remove other rows",
    "new classes and ids",
    "wrappers",
    "below the fold",
    "restyle",
    "late content",
    "new prices and dates",
    "promotion and clock",
    "reverse the menu",
]
HARMFUL = [
    "row removed",
    "row renamed",
    "row duplicated",
    "button removed",
    "button relabelled",
    "button disabled",
    "button dead",
    "covered",
]
RESTOCK = (
    'type "demo" into Username; type "{{KEY}}" into Password; press Enter; click Restock in the row with "Toaster"'
)
FLOWS = {
    "checkout": (
        "/",
        PURCHASE.steps,
        "Kettle",
        lambda state: [order["items"] for order in state["orders"]] == [{"Kettle": 1}],
    ),
    "add": (
        "/",
        'click "Add to cart" in the card with "Teapot"; click Cart',
        "Teapot",
        lambda state: state["cart"] == {"Teapot": 1},
    ),
    "restock": ("/login", RESTOCK, "Toaster", lambda state: state["inventory"]),
}


async def trial(playwright, browser, site, folder, flow, names=(), seed=1):
    """Whether the run finished, what its input reached, and the server's verdict on it."""
    start, task, item, judge = FLOWS[flow]
    reached = set()
    async with BrowserOperator.in_browser(playwright, browser) as operator:
        operator.page.on("console", lambda message: message.text.startswith("reached") and reached.add(message.text))
        await operator.page.add_init_script(f"({SCRIPT})({json.dumps({'names': names, 'seed': seed, 'item': item})})")
        await operator.goto(site.url + start)
        try:
            agent = GUIAgent(operator, secrets={"KEY": "open-sesame"})
            await agent.run(task, recording=f"{folder}/{flow}.json", replay="strict" if names else "record")
            reason = ""
        except RunFailed as failure:
            reason = str(failure)
        return reason, reached, judge(await (await operator.page.request.get(f"{site.url}/state")).json())


async def main(trials, seed):
    player.TARGET_SECONDS = player.EFFECT_SECONDS = 1.5  # only shortens the trials that fail
    chance, counts, lanes = random.Random(seed), Counter(), asyncio.Semaphore(3)
    async with async_playwright() as playwright:
        with FixtureSite() as site, tempfile.TemporaryDirectory() as folder:
            place = playwright, await start_browser(playwright, {}), site, folder
            recorded = {flow: await trial(*place, flow) for flow in FLOWS}
            assert not any(reason for reason, _, _ in recorded.values()), recorded

            async def one(flow, names, page_seed):
                async with lanes:
                    reason, reached, verdict = await trial(*place, flow, names, page_seed)
                kind = "harmful" if names[-1] in HARMFUL else "harmless"
                wrong, untrue = reached - recorded[flow][1], not reason and verdict != recorded[flow][2]
                counts.update(
                    {kind: 1, f"{kind} finished": not reason, "wrong actions": bool(wrong), "false successes": untrue}
                )
                if wrong or untrue or bool(reason) != (kind == "harmful"):
                    print(flow, names, page_seed, wrong, reason, flush=True)

            def changes():
                return chance.sample(HARMLESS, chance.randint(1, 3)) + [chance.choice(HARMFUL)] * (
                    chance.random() < 0.4
                )

            await asyncio.gather(
                *(one(chance.choice(list(FLOWS)), changes(), chance.randrange(1, 2**31 - 1)) for _ in range(trials))
            )
    print(dict(counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    asyncio.run(main(**vars(parser.parse_args())))
