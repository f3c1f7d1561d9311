"""Recordings of real applications, replayed through a proxy that breaks one thing at a time, and with nothing broken."""

import itertools
import re
from collections import Counter

import pytest
from playwright.sync_api import Error as PlaywrightError
from support.breaking import Break, Breaking, altered
from support.flows import prepare
from support.pointing import PointingModel
from support.replays import REPLAYS, add_rows
from support.web import eventually

from browser_agent import BrowserOperator, GUIAgent, RunFailed
from browser_agent.replay import player

WINDOWS = [(1280, 720), (1024, 640), (1600, 900), (1920, 1080), (900, 760)]
SEEN = """[...document.body.innerText.split('\\n'), ...[...document.querySelectorAll('input:not([type=hidden]),textarea')]
  .filter(field => field.checkVisibility()).map(field => field.value)]"""


class Bench:
    def __init__(self, flow, application, proxy, page, operator):
        self.flow, self.application, self.proxy, self.page, self.operator = flow, application, proxy, page, operator

    def run(self, values, *, model=None, fault=None, window=WINDOWS[0], more_rows=False):
        """Why the run did not finish, or ""."""
        self.proxy.use(None)
        self.page.goto("about:blank")
        prepare(self.flow.application, self.application, self.page)
        if more_rows:
            add_rows(self.flow.application, self.application)
        self.page.set_viewport_size(dict(zip(("width", "height"), window, strict=True)))
        self.page.goto(self.application.url + self.flow.path)
        self.proxy.use(fault)
        mode = "strict" if model is None else "record"
        agent = GUIAgent(self.operator, None if model == "steps" else model)
        try:
            result = agent.run(self.flow.task, variables=values, recording="flow.json", replay=mode)
        except RunFailed as failure:
            return str(failure)
        return "" if result.replay else str(result.notices)

    def was_done(self, values):
        return eventually(lambda: self.flow.was_done(self.application, values))

    def seen(self):
        try:
            # How long the page took to render says nothing of a break.
            return {text for text in self.page.evaluate(SEEN) if not re.fullmatch(r"\d+ms", text)}
        except PlaywrightError:
            return set()


def breaks_of(flow, writes):
    for number, body in enumerate(writes):
        yield from (Break(how, number) for how in ("drop", "403" if number else "500", "swallow"))
        for value in flow.rows[0].values():
            other = "1" + value if value[0].isdigit() else "Other"
            if altered(body, value, other) != body:
                yield Break("alter", number, value, other)
    for message in flow.messages:
        if re.search(r"\d", message):
            yield Break("message", old=message, new=re.sub(r"\d+", "0", message))
        if message is flow.messages[0]:
            for new in ("", f"not {message}", "Error: it failed", "is pending"):
                yield Break("message", old=message, new=new)


@pytest.mark.timeout(400)
@pytest.mark.sweep
@pytest.mark.parametrize("by", ["steps", "points"])
@pytest.mark.parametrize("flow", REPLAYS, ids=str)
def test_a_replay_finishes_unless_something_is_broken(started, new_context, tally, monkeypatch, flow, by):
    application, counts, faults = started(flow.application), Counter(), []
    with Breaking(application.url, lambda path: flow.writes in path) as proxy:
        page = new_context(proxy={"server": proxy.url, "bypass": "<-loopback>"}).new_page()
        with BrowserOperator(page) as operator:
            bench, first = Bench(flow, application, proxy, page, operator), flow.rows[0]
            assert bench.run(first, model=PointingModel(operator) if by == "points" else "steps") == ""
            assert bench.was_done(first)
            breaks, usual = list(breaks_of(flow, proxy.writes)), bench.seen()

            variants = zip(
                itertools.cycle(flow.rows[::-1]), itertools.cycle(WINDOWS[::-1]), itertools.cycle([True, False])
            )
            count = {"django": 10, "gitea": 4, "nicegui": 5}.get(flow.application, 2)
            for values, window, more_rows in [*itertools.islice(variants, count - 1), (first, WINDOWS[0], False)]:
                reason = bench.run(values, window=window, more_rows=more_rows)
                counts[f"healthy: {'failed' if reason else 'finished'}"] += 1
                if reason or not bench.was_done(values):
                    faults.append((values, window, more_rows, reason or "finished, and not done"))
            usual &= bench.seen()

            monkeypatch.setattr(player, "EFFECT_SECONDS", 0.5)  # only shortens the replays that fail
            for fault in breaks:
                reason = bench.run(first, fault=fault)
                shows = fault.how not in ("alter", "swallow") or reason or usual - bench.seen()
                if not proxy.broke:
                    faults.append((fault, "was not reached", reason))
                counts["broken: failed" if reason else "broken: passed" if shows else "broken unseen"] += 1
                if shows and not reason:
                    faults.append((fault, "passed", usual - bench.seen()))
    tally("replays", counts)
    assert not faults, "\n".join(map(str, faults))
