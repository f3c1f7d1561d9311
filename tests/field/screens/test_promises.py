"""What the browser promises, on a real X server and a real VNC server."""

import gc
import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.browsers import cli, eventually, in_own_thread
from support.desktops import Desktop
from support.eyes import click_red, where

from browser_agent import BrowserError, GUIAgent, Point, RunFailed, ScriptedModel, SettingsError, actions, async_api
from browser_agent.operators.screen.devices.vnc import VNC
from browser_agent.operators.screen.operator import ScreenOperator

MIDDLE = Point(x=0.5, y=0.5)
SHIFT = 50


def corners(left, top, right, bottom):
    return [(x, y) for x in (left, right - 12) for y in (top, bottom - 12)]


def play(screen, *moves, **options):
    try:
        return GUIAgent(screen, ScriptedModel(moves)).run("Do it.", **options)
    except RunFailed as failure:
        return failure.result


def assert_hits(clicks, squares, within=1):
    assert len(clicks) == len(squares)
    for (button, x, y), (left, top) in zip(clicks, squares, strict=True):
        assert button == 1 and abs(x - left - 6) <= within and abs(y - top - 6) <= within


@pytest.mark.parametrize("size", [(1280, 720), (2560, 1440)])
def test_a_model_that_reads_pixels_hits_small_targets_in_all_corners(is_vnc, size, tmp_path, endpoint):
    def look(request):
        if len(events("down")) == 4:
            return "Action: finished()"
        image = request.images[-1]
        return f"Action: click(start_box='({where(image).x * image.width:.0f},{where(image).y * image.height:.0f})')"

    endpoint.otherwise = look
    with Desktop(tmp_path / "home", vnc=is_vnc, size=size, managed=False) as desktop:
        events = desktop.board(squares=(squares := corners(0, 0, *size)))
        model = ["--model", "ui-tars-1.5-7b", "--base-url", endpoint.base_url]
        done = cli(
            "run", "Click the red squares.", "--operator", desktop.address or "desktop", *model, DISPLAY=desktop.display
        )
        assert done.returncode == 0, done.stderr
        assert ("move the mouse" in done.stderr) is not is_vnc
        assert_hits(events("down"), squares, within=4)
        assert "a desktop computer" in endpoint.requests[0].text and "navigate" not in endpoint.requests[0].text


def test_a_chosen_monitor(tmp_path):
    with Desktop(tmp_path / "home", vnc=True, size=(1800, 800), managed=False) as desktop:
        desktop.start("xrandr", "--setmonitor", "left", "1000/250x800/200+0+0", "VNC-0").wait()
        desktop.start("xrandr", "--setmonitor", "right", "800/200x600/150+1000+100", "none").wait()
        desktop.address = None
        events = desktop.board(squares=(squares := corners(1000, 100, 1800, 700)))
        with desktop.operator(monitor=2) as screen:
            assert play(screen, *[click_red] * 4).status == "finished"
        assert_hits(events("down"), squares)
        with pytest.raises(SettingsError, match=r"no monitor 3\. This desktop has 2"), desktop.operator(monitor=3):
            pass


def test_the_back_end_of_macos_and_windows_on_x11(tmp_path, monkeypatch):
    with Desktop(tmp_path / "home", managed=False) as desktop:
        monkeypatch.setenv("DISPLAY", desktop.display)
        from browser_agent.operators.screen.devices.native import Native

        events = desktop.board(squares=(squares := corners(0, 0, 1280, 720)))

        async def run():
            async with ScreenOperator("the desktop", "desktop", lambda: Native(1)) as screen:
                await async_api.GUIAgent(
                    screen, ScriptedModel([*[click_red] * 4, actions.Hotkey(keys=("shift", "page down"))])
                ).run("Do it.")

        in_own_thread(run())
        eventually(lambda: gc.collect() is None or not any(isinstance(each, Native) for each in gc.get_objects()))
        assert_hits(events("down"), squares)
        assert [code for code, *_ in events("key")] == [SHIFT, 117]


def test_every_action_of_a_mouse(bare):
    events = bare.board()
    with bare.operator() as screen:
        result = play(
            screen,
            actions.DoubleClick(at=MIDDLE),
            actions.RightClick(at=MIDDLE),
            actions.MiddleClick(at=MIDDLE),
            actions.Hover(at=Point(x=0.1, y=0.1)),
            actions.Scroll(direction="right", pixels=100),
            actions.Drag(at=Point(x=0.25, y=0.25), to=Point(x=0.75, y=0.5)),
        )
    assert [button for button, *_ in events("down")] == [1, 1, 3, 2, 7, 7, 1]
    assert (events("down")[-1], events("up")[-1]) == ([1, 320, 180], [1, 960, 360])
    assert result.steps[0].outcomes[0].message.endswith(": nothing changed.")


def test_no_key_is_left_held(bare):
    events = bare.board()
    with bare.operator() as screen:
        result = play(screen, actions.KeyDown(keys=("shift",)), actions.Type(text="a"), actions.GiveUp(reason="No."))
        assert "Shift is held down" in result.steps[1].outcomes[0].message
        assert play(screen).status == "finished"
        assert [[code for code, *_ in events(kind)] for kind in ("key", "key up")] == [[SHIFT], [SHIFT]]


def test_no_click_if_what_is_at_the_point_has_changed(bare):
    events = bare.board(squares=[(100, 100), (500, 400)], side=30)

    def slow(observation):
        bare.xdotool("mousemove", 110, 110, "click", 1, "mousemove", "restore")
        assert eventually(lambda: events("down"))
        return click_red(observation)

    with bare.operator() as screen:
        result = play(screen, slow, click_red)
    assert "has changed since the screenshot" in result.steps[0].outcomes[0].message
    assert [(x // 100, y // 100) for _, x, y in events("down")] == [(1, 1), (5, 4)]


def test_a_picture_over_a_slow_line_is_of_the_present(tmp_path):
    with (
        Desktop(tmp_path / "home", vnc=True, managed=False) as desktop,
        closing(VNC(desktop.address, None)) as device,
        ThreadPoolExecutor(1) as line,
    ):
        send = device._client.transport.write
        device._client.transport.write = lambda data: line.submit(lambda: (time.sleep(0.02), send(data)))
        for turn, size in enumerate(([(1280, 720)] * 3 + [(1024, 768)] * 2) * 2 + [(1280, 720)]):
            desktop.start("xrandr", "--size", "{}x{}".format(*size)).wait()
            desktop.start("xsetroot", "-solid", f"#{turn:02x}8040", "-cursor_name", ("hand2", "xterm")[turn % 2]).wait()
            time.sleep(0.2)  # the server gathers changes for a frame
            picture = device.capture()
            assert (picture.size, picture.getpixel((100, 100))) == (size, (turn, 0x80, 0x40))


def test_a_caret_and_a_clock_do_not_hide_that_a_model_is_stuck(bare):
    bare.board(restless=True)
    with bare.operator() as screen:
        result = play(screen, actions.Wait(seconds=2), actions.Wait(seconds=2), *[actions.Click(at=MIDDLE)] * 30)
    assert result.status == "stuck"
    assert len(result.steps) <= 9
    assert not any(outcome.effect.changed for step in result.steps[2:] for outcome in step.outcomes)


def test_a_persons_mouse_stops_the_run_while_the_model_thinks(tmp_path, endpoint):
    answered = threading.Event()

    def think(request):
        desktop.xdotool("mousemove", 50, 60)
        answered.wait(60)
        return "Action: click(start_box='(100,100)')"

    endpoint.otherwise = think
    with Desktop(tmp_path / "home", managed=False) as desktop:
        events = desktop.board()
        model = ["--model", "ui-tars-1.5-7b", "--base-url", endpoint.base_url]
        done = cli("run", "Click.", "--operator", "desktop", "--json", *model, DISPLAY=desktop.display)
        answered.set()
        result = json.loads(done.stdout)
        assert (result["status"], result["reason"], events("down")) == ("stopped", "A person moved the mouse.", [])


@pytest.mark.parametrize("fate", [signal.SIGTERM, signal.SIGSTOP])
def test_a_lost_connection_ends_the_run_by_name(bare, fate):
    def lose(_):
        os.kill(bare.server.pid, fate)
        return actions.Wait(seconds=60)

    with bare.operator() as screen:
        result = play(screen, lose, timeout=30)
    assert result.status == "error"
    assert result.reason.startswith(f"The connection to {bare.address or 'the desktop'} is lost")


def test_the_vnc_password_comes_from_the_environment(tmp_path):
    with Desktop(tmp_path / "home", vnc=True, password="s3same-7", managed=False) as desktop:
        with (
            pytest.raises(BrowserError, match=r"asks for a password\. Set BROWSER_AGENT_VNC_PASSWORD"),
            desktop.operator(),
        ):
            pass
        with pytest.raises(BrowserError, match="refused the password"), desktop.operator(password="other"):
            pass
        done = cli("doctor", "--operator", desktop.address, BROWSER_AGENT_VNC_PASSWORD="s3same-7")
        assert f"✓ Screen: A screenshot of {desktop.address} is 1280x720 pixels" in done.stdout


def test_a_vnc_server_draws_no_pointer_into_the_picture(tmp_path):
    with Desktop(tmp_path / "home", vnc=True, managed=False) as desktop:
        desktop.board()
        for _ in range(3):
            with closing(VNC(desktop.address, None)) as device:
                device.hide_pointer()
                eventually(lambda: len(device.capture().getcolors()) == 1)
