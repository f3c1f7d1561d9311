"""The time of a step on a desktop and over VNC, against a bare capture and click. Needs `make setup-field`."""

import statistics
import tempfile
import time
from itertools import pairwise

from browser_agent import GUIAgent, Point, VisionModel, actions
from browser_agent.operators.pictures import encode
from browser_agent.operators.screen.devices.opening import open_desktop, open_vnc
from tests.support.desktops import Desktop
from tests.support.endpoint import Endpoint

STEPS = 30
SQUARES = [(100 + 35 * step, 200 + 10 * step) for step in range(STEPS)]


def median_gap(times):
    return statistics.median(later - earlier for earlier, later in pairwise(times)) * 1000


def bare(desktop):
    device, times = open_vnc(desktop.address, None) if desktop.address else open_desktop(1, desktop.display), []
    for _ in range(STEPS):
        encode(device.capture())
        device.perform(actions.Click(at=Point(x=0, y=0)), (20, 20), None)
        times.append(time.monotonic())
    device.close()
    return median_gap(times)


def with_a_model(desktop):
    """From one request to the next. The stand-in answers at once, and each click changes the screen."""
    times, places = [], iter(SQUARES)

    def answer(_):
        times.append(time.monotonic())
        x, y = next(places, (None, None))
        return (
            f"Action: click(start_box='({(x + 15) / 1.28:.0f},{(y + 15) / 0.72:.0f})')" if x else "Action: finished()"
        )

    with Endpoint() as endpoint, desktop.operator() as screen:
        endpoint.otherwise = answer
        GUIAgent(screen, VisionModel("ui-tars-1.0", base_url=endpoint.base_url)).run("Click the squares.")
    return median_gap(times)


def plain_steps(desktop):
    """Each opens or closes a menu of Mousepad, so that OCR has something new to read."""
    desktop.open("mousepad", "--disable-server")
    times = []
    with desktop.operator() as screen:
        agent = GUIAgent(screen, on_event=lambda event: event.kind == "acted" and times.append(time.monotonic()))
        agent.run(
            "; ".join(
                f'click {menu}; press Escape; type "{menu[::-1]} "' for menu in ("File", "Search", "Help", "Document")
            )
        )
    times.pop()  # the run's end, which watches for a late error
    return median_gap(times), max(later - earlier for earlier, later in pairwise(times)) * 1000


for name, vnc in (("desktop", False), ("VNC", True)):
    with tempfile.TemporaryDirectory() as home:
        with Desktop(home, vnc=vnc, managed=False) as desktop:
            desktop.board(squares=SQUARES, side=30, restless=True)
            floor, step = bare(desktop), with_a_model(desktop)
        with Desktop(home, vnc=vnc) as desktop:
            plain, slowest = plain_steps(desktop)
    print(f"{name}: bare {floor:.0f} ms, vision step {step:.0f} ms ({step / floor:.1f} times), ", end="")
    print(f"plain step {plain:.0f} ms (slowest {slowest:.0f} ms)")
