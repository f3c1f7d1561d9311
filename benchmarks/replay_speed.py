"""A replayed checkout against the same flow written by hand in Playwright, interleaved in one browser."""

import statistics
import tempfile
import time

from playwright.sync_api import expect, sync_playwright

from browser_agent import BrowserOperator, GUIAgent
from browser_agent.hosts.examples import PURCHASE
from fixtures_site import FixtureSite
from tests.support.browsers import headless_path

ROUNDS = 20


def by_hand(page):
    page.get_by_role("article").filter(has=page.get_by_text("Kettle", exact=True)).get_by_role(
        "button", name="Add to cart"
    ).click()
    expect(page.get_by_text("Added Kettle to the cart")).to_be_visible()
    page.get_by_role("link", name="Cart (1)").click()
    page.get_by_role("link", name="Checkout").click()
    page.get_by_label("Full name").fill("Demo Customer")
    page.get_by_label("Email").fill("demo@example.com")
    page.get_by_label("Address").fill("1 Example Street")
    page.get_by_label("Country").select_option(label="France")
    page.get_by_label("I accept the terms").check()
    page.get_by_role("button", name="Place order").click()
    expect(page.get_by_text("Thank you for your order")).to_be_visible()


def timed(browser, site, recording=None, mode="strict"):
    with browser.new_context() as context:
        page = context.new_page()
        operator = BrowserOperator(page) if recording else None
        page.goto(site.url)
        started = time.perf_counter()
        if operator:
            GUIAgent(operator).run(PURCHASE.steps, recording=recording, replay=mode)
        else:
            by_hand(page)
        seconds = time.perf_counter() - started
        assert len(site.state(page)["orders"]) == 1
    return seconds


if __name__ == "__main__":
    with sync_playwright() as playwright, FixtureSite() as site, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=headless_path(playwright.chromium.executable_path))
        timed(browser, site, f"{folder}/checkout.json", "record")
        pairs = [(timed(browser, site), timed(browser, site, f"{folder}/checkout.json")) for _ in range(ROUNDS)]
    script, replay = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
    print(f"replay {replay:.0f} ms, by hand {script:.0f} ms, ratio {replay / script:.2f}")
