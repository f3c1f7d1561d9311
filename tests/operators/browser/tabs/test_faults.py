import asyncio
import contextlib
import os
import signal
import socket
import sys
import threading

import psutil
import pytest
from support.browsers import alive, in_own_thread, start_cli
from support.eyes import click_blue, click_red
from support.web import eventually

from browser_agent import BrowserOperator, GUIAgent, RunFailed, ScriptedModel
from browser_agent.core.actions import Wait
from browser_agent.operators.browser import calls

BUTTON = "<button class=red onclick='report(1)'></button>"
WITHIN = 30


def at_first_look(act):
    return lambda event: event.kind == "observed" and event.step == 1 and act()


class Link:
    """A relay in front of the debugging port that can be cut or stalled."""

    def __init__(self, chromium):
        self.stalled = False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.sockets = [self.listener]
        port = chromium.url.rpartition(":")[2]
        self.url = chromium.socket_url.replace(f":{port}", f":{self.listener.getsockname()[1]}")
        threading.Thread(target=self.accept, args=(int(port),), daemon=True).start()

    def accept(self, port):
        near, far = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
        self.sockets += [near, far]
        threading.Thread(target=self.pump, args=(near, far), daemon=True).start()
        self.pump(far, near)

    def pump(self, source, sink):
        with contextlib.suppress(OSError):
            while (data := source.recv(65536)) and not self.stalled:
                sink.sendall(data)
        if not self.stalled:
            self.cut()

    def stall(self):
        self.stalled = True

    def cut(self):
        for each in self.sockets:
            with contextlib.suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(
    ("fault", "named"),
    [("kill", "connection to it was lost"), ("cut", "connection to it was lost"), ("stall", "stalled")],
)
def test_a_lost_browser_ends_the_run_with_a_named_error(playwright, chromium, web, fault, named):
    web.pages["/"] = BUTTON
    link = Link(chromium)
    strike = chromium.kill if fault == "kill" else getattr(link, fault)
    with (
        BrowserOperator.connect(link.url, web.url, playwright=playwright) as browser,
        pytest.raises(RunFailed, match=named),
    ):
        GUIAgent(browser, ScriptedModel([click_red] * 9)).run("Click.", on_event=at_first_look(strike), timeout=WITHIN)
    link.cut()


def test_a_crashed_renderer_is_replaced_and_the_model_is_told(playwright, chromium, web):
    def crash():
        for process in chromium.process.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                if "--type=renderer" in " ".join(process.cmdline()):
                    process.kill()

    web.pages["/"] = BUTTON
    model = ScriptedModel([Wait(seconds=1), click_red])
    owners_tabs = len(chromium.tabs())
    with BrowserOperator.connect(chromium.url, web.url, playwright=playwright) as browser:
        GUIAgent(browser, model).run("Click.", on_event=at_first_look(crash), timeout=WITHIN)
        assert web.heard("1")
    assert eventually(lambda: len(chromium.tabs()) == owners_tabs)
    assert any("crashed" in note for seen in model.seen for note in seen.notes)


@pytest.fixture
def short_silence(monkeypatch):
    monkeypatch.setattr(calls, "SILENCE_SECONDS", 4)


def test_a_script_that_is_slow_but_ends_is_left_to_run(show, steps, web):
    show("""<button onclick="const end = Date.now() + 9000; while (Date.now() < end); note.append('Ready')">
    Open</button><p id=note>""")
    assert steps('click Open; wait for "Ready"').status == "finished"


@pytest.mark.cdp
def test_an_endless_loop_is_stopped_and_the_run_goes_on(show, play, web, short_silence):
    show("<button class=red onclick='for (;;);'></button><button class=blue onclick='report(1)'></button>")
    model = play(click_red, click_blue, timeout=WITHIN)
    assert (model.heard[0].ok, model.result.status) == (False, "finished")
    assert web.heard("1")


def test_a_page_that_keeps_hanging_ends_the_run(playwright, browser_name, web, short_silence):
    web.pages["/"] = "<button class=red onclick='setInterval(() => { for (;;); }, 5)'></button>"
    with (
        BrowserOperator.launch(web.url, playwright=playwright, browser=browser_name) as browser,
        pytest.raises(RunFailed, match="never ends"),
    ):
        GUIAgent(browser, ScriptedModel([click_red] * 9)).run("Click.", timeout=WITHIN)


PROGRAM = """
import sys
from browser_agent import BrowserOperator, GUIAgent, VisionModel
with BrowserOperator.launch(sys.argv[1]) as browser:
    GUIAgent(browser, VisionModel("ui-tars-1.5", base_url=sys.argv[2])).run("Click.", verify=lambda page: 1 / 0)
"""


@pytest.mark.parametrize(
    ("host", "ending", "status"),
    [
        ("cli", None, 0),
        ("cli", "ctrl-c", 130),
        ("cli", "term", 143),
        ("python", None, 1),
        ("python", "ctrl-c", -2),
        ("python", "term", -15),
    ],
)
def test_nothing_is_left_behind(web, endpoint, short_folder, host, ending, status):
    web.pages["/"] = BUTTON
    go_on, temporary = threading.Event(), short_folder
    endpoint.replies = [lambda request: go_on.wait() and "Action: click(start_box='(332,217)')"]
    options = {"env": {**os.environ, "TMPDIR": str(temporary)}, "start_new_session": True}
    if host == "cli":
        process = start_cli("run", "Click.", "--url", web.url, *endpoint.flags(), **options)
    else:
        process = psutil.Popen([sys.executable, "-c", PROGRAM, web.url, endpoint.base_url], **options)
    assert eventually(lambda: endpoint.requests, 60)
    family = process.children(recursive=True)
    assert family and list(temporary.glob("playwright*"))
    if ending == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    elif ending == "term":
        process.terminate()
    else:
        go_on.set()
    _, errors = process.communicate(timeout=WITHIN)
    go_on.set()
    assert (process.returncode, "Traceback" in (errors or "")) == (status, False)
    assert eventually(lambda: not alive(family) and not list(temporary.glob("playwright*")))
    assert not ending or web.reports == []


def test_a_stop_that_comes_with_the_browsers_answer_is_not_lost():
    async def race():
        answer = asyncio.get_running_loop().create_future()
        waiting = asyncio.create_task(calls.attempt(answer))
        await asyncio.sleep(0)
        answer.set_result("a picture")
        waiting.cancel()
        await asyncio.wait([waiting])
        return waiting.cancelled()

    assert in_own_thread(race())
