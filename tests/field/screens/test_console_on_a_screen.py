import contextlib
import re

from playwright.sync_api import expect
from support.android import Phone, View, adb_server
from support.browsers import eventually, start_cli
from support.desktops import Desktop


@contextlib.contextmanager
def console(page, operator):
    process = start_cli("ui", "--no-open", "--operator", operator)
    try:
        page.goto(process.stdout.readline().strip())
        expect(page.locator("#live")).to_have_attribute("src", re.compile("blob:"))
        yield
    finally:
        process.terminate()
        process.communicate()


def test_a_run_and_a_take_over_on_one_document(page, tmp_path):
    with Desktop(tmp_path / "home", vnc=True) as desktop:
        (file := desktop.home / "notes.txt").write_text("")
        desktop.open("mousepad", "--disable-server", file)
        with console(page, desktop.address):
            expect(page.get_by_label("Start address")).to_be_hidden()
            page.get_by_label("Task").fill('type "Agent, "; wait for "Agent, person"; click File > Save')
            page.get_by_role("button", name="Run", exact=True).click()
            expect(page.locator("#steps")).to_contain_text("2. wait for")
            page.get_by_role("button", name="Take over").click()
            expect(page.get_by_text("Whatever stays on the screen")).to_be_visible()
            page.locator("#live").click()
            page.keyboard.type("persoX")
            page.keyboard.press("Backspace")
            page.keyboard.type("n")
            page.get_by_role("button", name="Hand back").click()
            expect(page.locator("#verdict")).to_contain_text("Finished")
        assert file.read_text() == "Agent, person"


def test_a_take_over_on_a_phone(page, monkeypatch):
    phone = Phone(views=[View("Button", (0, 400, 540, 560), "Middle")])
    with adb_server(A=phone) as server:
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(server.server_address[1]))
        with console(page, "android"):
            page.get_by_role("button", name="Take over").click()
            expect(page.get_by_role("button", name="Home")).to_be_visible()
            expect(page.get_by_role("button", name="Reload")).to_be_hidden()
            page.locator("#live").click()
            page.get_by_role("button", name="Home").click()
            eventually(lambda: len(phone.inputs) == 2)
    (tap, x, y), home = phone.inputs[0].split(), phone.inputs[1]
    assert (tap, abs(int(x) - 270) < 4, abs(int(y) - 480) < 4, home) == ("tap", True, True, "keyevent KEYCODE_HOME")
