"""The blocking API over the async core. These tests also run on the oldest libraries that are supported."""

import asyncio
import os
import signal
import threading

import psutil
import pytest
from support.browsers import in_own_thread
from support.memory import BareForm, ReadableForm

from browser_agent import GUIAgent, ScriptedModel, actions


class SlowForm(ReadableForm):
    async def execute(self, action):
        await asyncio.sleep(0.01)
        return await super().execute(action)


def test_an_operator_of_ones_own_works_inside_sync_playwright_and_callbacks_can_use_the_page(page):
    page.set_content("<title>Mine</title>")
    form, titles = SlowForm(), []
    agent = GUIAgent(form, on_event=lambda event: titles.append(page.title()))

    def verify(_):
        agent.expect('the page shows "1 saved"')
        return page.title() == "Mine"

    assert agent.run("click Save", verify=verify).verified
    assert [event.kind for event in agent.stream("click Save")][-1] == "ended"
    assert (len(form.saved), set(titles), page.evaluate("1 + 1")) == (2, {"Mine"}, 2)


def test_with_no_other_loop_it_stays_in_the_callers_thread():
    class Form(BareForm):
        async def execute(self, action):
            self.thread = threading.get_ident()
            return await super().execute(action)

    def run():
        GUIAgent(form := Form(), ScriptedModel([actions.Wait()])).run("Wait.")
        return form.thread == threading.get_ident()

    assert in_own_thread(run)


def test_agents_leak_no_descriptors(playwright):
    def run():
        GUIAgent(ReadableForm()).run("click Save")

    before = psutil.Process().num_fds()
    for _ in range(20):
        run()
        in_own_thread(run)
    assert psutil.Process().num_fds() <= before


def test_a_stream_can_go_on_in_another_thread():
    events = GUIAgent(SlowForm()).stream("click Save")
    next(events)
    assert in_own_thread(lambda: list(events))[-1].result.status == "finished"


def test_ctrl_c_stops_a_run_on_an_operator_of_ones_own(playwright):
    class Form(ReadableForm):
        async def execute(self, action):
            os.kill(os.getpid(), signal.SIGINT)
            await asyncio.sleep(60)

    if threading.current_thread() is not threading.main_thread():
        pytest.skip("Only the main thread hears signals.")
    events = []
    with pytest.raises(KeyboardInterrupt):
        GUIAgent(Form()).run("click Save", on_event=events.append)
    assert events[-1].result.status == "stopped"


def test_a_failure_in_a_callback_reaches_the_test(playwright):
    with pytest.raises(pytest.fail.Exception, match="From verify"):
        GUIAgent(ReadableForm()).run("click Save", verify=lambda _: pytest.fail("From verify"))
