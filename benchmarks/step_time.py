"""Time per step against the least that any Playwright agent can do, and whether it stays flat over a long run.

A step's time runs from the endpoint's reply to its next request, so model time is left out.
"""

import argparse
import base64
import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request

import psutil
from playwright.sync_api import sync_playwright

from browser_agent.operators.browser.launch.discovery import program_for
from tests.support.browsers import COMMAND
from tests.support.endpoint import FINISHED, Endpoint
from tests.support.web import Web

COUNTER = "<button class=red onclick='n.textContent++'></button><h1 id=n>0</h1>"
LARGE = (
    COUNTER
    + "<table>"
    + "<tr><td>Name<td><a href=#>Open</a><td><button>Edit</button><td><b>12</b><td>Note<td>Kind" * 5000
)


def floor(url, base_url, browser="chromium"):
    """One JPEG, one request, one click, and no waiting."""
    with sync_playwright() as playwright:
        kind = getattr(playwright, browser)
        page = kind.launch(**program_for(browser, kind.executable_path, headless=True)).new_page()
        page.goto(url)
        session = page.context.new_cdp_session(page) if browser == "chromium" else None
        while True:
            if session:
                image = session.send("Page.captureScreenshot", {"format": "jpeg"})["data"]
            else:
                image = base64.b64encode(page.screenshot(type="jpeg", caret="initial")).decode()
            with urllib.request.urlopen(f"{base_url}/chat/completions", json.dumps({"image": image}).encode()) as reply:
                if b"finished" in reply.read():
                    return
            page.mouse.click(330, 215)


def measure(html, steps, *flags, agent=True, browser="chromium"):
    """Milliseconds of each step, and megabytes (Python, then all processes) after each hundred."""
    gaps, memory, replied = [], [], []
    with Web() as web, Endpoint() as endpoint, tempfile.TemporaryDirectory() as folder:

        def reply(request):
            gaps.extend((request.time - then) * 1000 for then in replied[-1:])
            endpoint.requests.clear()
            if gaps and len(gaps) % 100 == 0:
                family = [process, *process.children(recursive=True)]
                memory.append(
                    (process.memory_full_info().pss / 1e6, sum(each.memory_full_info().pss for each in family) / 1e6)
                )
            replied.append(time.monotonic())
            return FINISHED if len(gaps) >= steps else "Thought: Count.\nAction: click(start_box='(332,217)')"

        web.pages["/"], endpoint.otherwise = html, reply
        command = [
            *COMMAND,
            "run",
            "Count.",
            "--url",
            web.url,
            "--output",
            folder,
            "--max-steps",
            str(steps + 1),
            *endpoint.flags(),
            *flags,
            "--browser",
            browser,
        ]
        with open(f"{folder}/log", "w") as log:
            process = psutil.Popen(
                command
                if agent
                else [sys.executable, "-m", __spec__.name, "--floor", web.url, endpoint.base_url, browser],
                stdout=log,
                stderr=log,
            )
            assert process.wait() == 0, "the run failed"
    return gaps, memory


def compare(name, html, *flags, rounds=5, browser="chromium"):
    ours, least = [], []
    for _ in range(rounds):
        least += measure(html, 20, agent=False, browser=browser)[0]
        ours += measure(html, 20, *flags, browser=browser)[0]
    ours, least = statistics.median(ours), statistics.median(least)
    print(f"{name}: {ours:.0f} ms a step, floor {least:.0f} ms, ratio {ours / least:.2f}")


def long_run():
    gaps, memory = measure(COUNTER, 1000)
    for hundred in (1, 4, 9):
        python, everything = memory[hundred]
        median = statistics.median(gaps[hundred * 100 : hundred * 100 + 100])
        print(
            f"steps {hundred * 100 + 1}-{hundred * 100 + 100}: {median:.0f} ms a step, "
            f"Python {python:.0f} MB, with the browser {everything:.0f} MB"
        )


def long_text():
    reply = f"Action: type(content='{'word ' * 1000}', start_box='(30,20)')"
    with Web() as web, Endpoint() as endpoint, tempfile.TemporaryDirectory() as folder:
        web.pages["/"], endpoint.replies = "<textarea></textarea>", [reply]
        psutil.Popen(
            [*COMMAND, "run", "Type.", "--url", web.url, "--output", folder, *endpoint.flags()],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ).wait()
        print(
            f"a step that types 5,000 characters: "
            f"{(endpoint.requests[1].time - endpoint.requests[0].time) * 1000:.0f} ms"
        )


if __name__ == "__main__":
    parts = {
        "small": lambda: compare("small page", COUNTER),
        "large": lambda: compare("50,000 nodes, with the overlay", LARGE, "--highlight", rounds=3),
        "firefox": lambda: compare("small page in Firefox", COUNTER, rounds=3, browser="firefox"),
        "text": long_text,
        "long": long_run,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=[part for part in parts if part != "firefox"], help=", ".join(parts)
    )
    parser.add_argument("--floor", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.floor:
        floor(*arguments.floor)
    for part in () if arguments.floor else arguments.parts:
        parts[part]()
