"""Steps and replays on real applications against the same flows written by hand in Playwright.

Needs `make setup-field`.
"""

import statistics
import tempfile
import time

from playwright.sync_api import expect, sync_playwright

from browser_agent import BrowserOperator, GUIAgent
from tests.support import field
from tests.support.browsers import headless_path
from tests.support.flows import FLOWS, prepare
from tests.support.web import eventually

ROUNDS = 9


def django_by_hand(page):
    page.get_by_role("row", name="Products").get_by_role("link", name="Add").click()
    page.wait_for_load_state()  # the form's scripts move its buttons
    page.get_by_label("Name").fill("Jug")
    page.get_by_label("Price").fill("12.50")
    page.get_by_label("Size").select_option(label="Large")
    page.locator(".field-supplier").get_by_role("combobox").last.click()
    page.get_by_role("option", name="Acme", exact=True).click()
    page.get_by_label("Released").fill("2025-03-15")
    page.get_by_label("On sale").check()
    page.get_by_label("Notes").fill("Holds a litre")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()


def nicegui_by_hand(page):
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Quantity").fill("3")
    page.get_by_label("Phone").fill("2025550123")
    page.get_by_role("combobox", name="City").click()
    page.get_by_role("option", name="York", exact=True).click()
    page.get_by_label("Notes").fill("Ring twice")
    page.get_by_role("checkbox", name="Gift wrap").click()
    page.get_by_role("switch", name="Express").click()
    page.get_by_role("radio", name="Large").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved 3 for Ada")).to_be_visible()


def timed(browser, application, flow, by_hand=None, **options):
    with browser.new_context() as context:
        page = context.new_page()
        operator = None if by_hand else BrowserOperator(page)
        prepare(flow.application, application, page)
        page.goto(application.url + flow.path, wait_until="networkidle")
        started = time.perf_counter()
        if by_hand:
            by_hand(page)
        else:
            GUIAgent(operator).run(flow.task, **options)
        seconds = time.perf_counter() - started
        assert eventually(lambda: flow.state(application) == flow.wanted)
    return seconds


def compare(browser, name, by_hand):
    flow = next(each for each in FLOWS if str(each) == name)
    with getattr(field, flow.application)() as application, tempfile.TemporaryDirectory() as folder:
        ways = [{"by_hand": by_hand}, {}, {"recording": f"{folder}/flow.json", "replay": "strict"}]
        timed(browser, application, flow, recording=f"{folder}/flow.json")
        rounds = [[timed(browser, application, flow, **way) for way in ways] for _ in range(ROUNDS)]
    script, steps, replay = (statistics.median(times) * 1000 for times in zip(*rounds, strict=True))
    print(f"{name}: by hand {script:.0f} ms, steps {steps:.0f} ms ({steps / script:.2f}), ", end="")
    print(f"replay {replay:.0f} ms ({replay / script:.2f})")


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=headless_path(playwright.chromium.executable_path))
        compare(browser, "django-add", django_by_hand)
        compare(browser, "nicegui-order", nicegui_by_hand)
