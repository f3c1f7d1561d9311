import re
import tomllib
from pathlib import Path

import pytest
from support.browsers import cli

from browser_agent import BrowserError, DesktopOperator, SettingsError, VNCOperator
from browser_agent.operators.screen.likeness import secret_in


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--operator", "desktop", "--allow", "example.com"], "--allow applies to a browser"),
        (["--operator", "android", "--url", "http://127.0.0.1/"], "--url applies to a browser"),
        (["--operator", "android", "--monitor", "2"], "--monitor applies to --operator desktop"),
        (["--operator", "vnc://me:hunter2@127.0.0.1:1"], "BROWSER_AGENT_VNC_PASSWORD"),
        (["--operator", "vnc://127.0.0.1:1,vnc://127.0.0.1:2"], "Only `batch` takes several"),
        (["--operator", "phone"], "takes browser, desktop, vnc://HOST:PORT or android[:SERIAL]"),
    ],
)
def test_an_option_that_cannot_apply_is_an_error(flags, said):
    done = cli("run", "click Save", *flags)
    assert (done.returncode, said in done.stderr, "hunter2" in done.stderr) == (2, True, False), done.stderr


def test_an_allow_list_in_the_settings_is_not_dropped_in_silence(monkeypatch):
    monkeypatch.setenv("BROWSER_AGENT_ALLOW", "example.com")
    with pytest.raises(SettingsError, match="allow-list"):
        DesktopOperator()


def test_wayland_and_no_display_say_what_to_do(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(BrowserError, match="DISPLAY is not set"), DesktopOperator():
        pass
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with pytest.raises(BrowserError, match="Sign in to an X11 session"), DesktopOperator():
        pass


def test_a_server_that_is_not_vnc_is_named(web, monkeypatch):
    monkeypatch.setattr("browser_agent.operators.screen.devices.vnc_client.ANSWER_SECONDS", 0.2)
    address = web.url.replace("http", "vnc")
    with pytest.raises(BrowserError, match=f"{address} cannot be used"), VNCOperator(address):
        pass


def test_the_base_install_has_no_library_of_a_screen():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert not re.search("xlib|mss|pynput|vnc|adb|ocr|onnx|numpy", " ".join(project["dependencies"]))


@pytest.mark.parametrize(
    ("shown", "is_covered"),
    [
        ("Key: Tr0ub4dor&3", True),
        ("TrOub4d0r83", True),
        ("ub4dor&3", True),
        ("Tr0ub4dc", True),
        ("Trouble", False),
        ("Password:", False),
    ],
)
def test_a_secret_is_known_even_when_misread(shown, is_covered):
    assert bool(secret_in(shown, {"Tr0ub4dor&3": "{{A}}", "password1": "{{B}}"})) is is_covered
