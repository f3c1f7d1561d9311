"""Waits until what an action set off is over, and no longer."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from browser_agent.operators.browser.calls import TROUBLE, Unresponsive
from browser_agent.operators.browser.page.frames import Surface

from .tab import Tab
from .tabs import Tabs

CAP_SECONDS = 5.0
NAVIGATION_CAP_SECONDS = 10.0
BLANK_SECONDS = 10.0
_MOST_FRAMES = 8


@dataclass
class Activity:
    changed: bool = False
    missed: bool = False
    mutated: bool = False
    requested: bool = False
    refused: bool = False
    opens_chooser: bool = False
    submitted: bool = False
    invalid: str = ""
    """The field for which the browser refused to send a form, and why."""
    unprompted: set[str] = field(default_factory=set)
    """The addresses that the page asked for by itself."""
    messages: list[str] = field(default_factory=list)
    """What the page announced in its alert and status regions."""
    flashes: list[str] = field(default_factory=list)
    blank: bool = False
    still: bool = True
    unfinished: bool = False


async def arm(tab: Tab, frames: Sequence[Surface], *, typing: bool = False) -> None:
    """From now on, what starts in the page counts as the action's doing."""
    tab.traffic.begin_action()
    tab.ledger.begin_action()
    if not (tab.dialog or tab.traffic.loading):
        await asyncio.gather(
            Surface.of(tab).ask("arm", typing), *(_quietly(child, "arm", typing) for child in _children(tab, frames))
        )


async def settle(
    tabs: Tabs, frames: Sequence[Surface] = (), *, since: float = 0, awaited_frames: int = 1, thorough: bool = True
) -> Activity:
    """Reaching a cap is not an error. `awaited_frames` is how long input may take to show that it did anything.

    Unless `thorough`, animations are not waited for.
    """
    activity = Activity()
    deadline, last_call = time.monotonic() + CAP_SECONDS, (since or time.monotonic()) + NAVIGATION_CAP_SECONDS
    seen: tuple[Tab, int] | None = None
    while not (tab := await tabs.ready()).dialog:
        now = time.monotonic()
        if seen and seen != (tab, tab.documents):
            deadline = min(now + CAP_SECONDS, last_call + 2)  # the cap starts again for each document
        seen = tab, tab.documents
        if now < min(leaving := tab.traffic.leaving_until(), last_call):
            await tabs.news(min(leaving, last_call))
        elif now >= deadline or tab.traffic.loading:
            break
        elif (
            await _page_rests(tab, frames, activity, deadline - now, awaited_frames, thorough)
            and seen == (tabs.current, tab.documents)
            and time.monotonic() >= min(tab.traffic.leaving_until(), last_call)
        ):
            if time.monotonic() >= tab.traffic.busy_until():
                break
            await tabs.news(min(tab.traffic.busy_until(), deadline))
    tab.settled, tab.still, tab.blank = not tab.dialog, thorough or activity.still, activity.blank
    tab.unfinished = activity.unfinished
    for each in tabs.open:
        each.traffic.end_action()
    return activity


async def finish_transitions(tabs: Tabs) -> None:
    """Before a page is left. A timer that seemed only to end a transition may yet send something."""
    if tabs.open and tabs.current.unfinished and not tabs.current.gone:
        await settle(tabs)


async def await_content(tabs: Tabs) -> None:
    """For an application that has loaded and drawn nothing yet."""
    tab = tabs.current
    await _quietly(Surface.of(tab), "awaitContent", BLANK_SECONDS * 1000, seconds=BLANK_SECONDS + 0.5)
    await settle(tabs)
    tab.blank = False


async def _page_rests(
    tab: Tab, frames: Sequence[Surface], activity: Activity, seconds: float, awaited: int, thorough: bool
) -> bool:
    top = Surface.of(tab)
    loaded, tab.traffic.new_frames = tab.traffic.new_frames, []
    busy = time.monotonic() < tab.traffic.busy_until()
    if busy:  # frames that are still loading are asked once they have
        loaded, tab.traffic.new_frames = [], loaded
    children = _children(tab, [*frames, *(Surface(tab, frame, top) for frame in loaded)])
    try:
        reports = await asyncio.gather(
            top.ask("settle", seconds * 1000, awaited, thorough, seconds=seconds + 0.5),
            *(_quietly(child, "settle", seconds * 1000, 1, thorough, seconds=seconds + 0.5) for child in children),
        )
    except Unresponsive:
        return True
    except TROUBLE:  # the document went away, or a dialog opened
        await asyncio.sleep(0)
        return False
    for report in filter(None, reports):
        activity.changed |= report["changed"]
        activity.missed |= report["missed"]
        activity.mutated |= report["mutated"]
        activity.requested |= report["requested"]
        activity.refused |= report["refused"]
        activity.opens_chooser |= report["opensChooser"]
        activity.submitted |= report["submitted"]
        activity.invalid = activity.invalid or report["invalid"]
        activity.unprompted.update(report["unprompted"])
        activity.messages += [message for message in report["messages"] if message not in activity.messages]
        activity.flashes += [flash for flash in report["flashes"] if flash not in activity.flashes]
    activity.blank, activity.still = reports[0]["blank"], all(report["still"] for report in filter(None, reports))
    activity.unfinished = reports[0]["unfinished"]
    activity.changed |= bool(loaded)
    return not (busy or tab.traffic.new_frames) or time.monotonic() < tab.traffic.busy_until()


def _children(tab: Tab, frames: Sequence[Surface]) -> list[Surface]:
    live = {each.frame: each for each in frames if each.tab is tab and each.parent and not each.frame.is_detached()}
    return [surface for surface in live.values() if surface.frame.url][:_MOST_FRAMES]


async def _quietly(surface: Surface, name: str, *parameters: object, seconds: float | None = None) -> Any:
    with contextlib.suppress(*TROUBLE):
        report: Any = await surface.ask(name, *parameters, seconds=seconds)
        return report
    return None
