import contextlib
import json
import threading
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browsers import alive, start_cli
from support.endpoint import FINISHED, refusal
from support.eyes import RED, box_of
from support.web import eventually
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

CLICK = "Thought: Press <b>it</b>.\nAction: click(start_box='(332,217)')"
BUTTON = "<button class=red aria-label='<img src=x>Pay' onclick='report(1); n.textContent++'></button><p id=n>0</p>"


@contextlib.contextmanager
def console(*flags):
    process = start_cli("ui", "--no-open", *flags)
    try:
        yield process.stdout.readline().strip()
    finally:
        family = process.children(recursive=True)
        process.terminate()
        _, errors = process.communicate(timeout=30)
    assert "Traceback" not in errors, errors
    assert eventually(lambda: not alive(family))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def run(page, task):
    page.get_by_label("Task").fill(task)
    press(page, "Run")


def verdict(page):
    return expect(page.locator("#verdict"))


def test_with_nothing_configured_the_examples_work_and_can_be_saved(page, context):
    with console() as link:
        page.goto(link)
        for number, example in enumerate(("Restock", "Send a message", "Buy a kettle"), 1):
            press(page, example)
            press(page, "Run")
            expect(page.locator("#runs [data-status=finished]")).to_have_count(number)
        assert "open-sesame" not in page.inner_text("#runs")
        for name, content in (("Save recording", "browser-agent recording"), ("Export test", 'name="Place order"')):
            with page.expect_download() as download:
                page.get_by_role("link", name=name).first.click()
            assert content in Path(download.value.path()).read_text()
        with context.expect_page() as report:
            page.get_by_role("link", name="Report").first.click()
        expect(report.value.locator("body")).to_contain_text("Place order")
        page.get_by_label("Start address").fill("")
        run(page, 'wait for "Thank you for your order"')
        expect(page.locator("#runs [data-status=finished]")).to_have_count(4)


def test_pause_reload_confirm_question_and_stop(page, web, endpoint):
    web.pages["/"] = BUTTON
    go_on = threading.Event()
    endpoint.replies = [
        lambda request: go_on.wait(60) and CLICK,
        "Thought: Which code?\nAction: call_user()",
        CLICK,
        lambda request: endpoint.closing.wait(),
    ]
    with console("--url", web.url, *endpoint.flags()) as link:
        page.goto(link)
        page.get_by_label("Ask before each action").check()
        run(page, "Pay.")
        assert eventually(lambda: endpoint.requests, 30)
        press(page, "Pause")
        expect(page.locator("#mode")).to_have_text("Paused")
        go_on.set()
        page.reload()
        expect(page.locator("#steps")).to_contain_text("Press <b>it</b>.")
        expect(page.locator("#question")).to_be_hidden()
        press(page, "Resume")
        expect(page.locator("#asked")).to_contain_text('button "<img src=x>Pay"')
        assert web.reports == []
        press(page, "Allow")
        page.get_by_label("Your answer").fill("481516")
        press(page, "Answer")
        press(page, "Refuse")
        assert eventually(lambda: not endpoint.replies)
        press(page, "Stop")
        verdict(page).to_contain_text("Stopped")
        assert (web.reports, "481516" in endpoint.requests[2].text, "refused" in endpoint.requests[3].text) == (
            ["1"],
            True,
            True,
        )


def test_a_take_over_signs_in_unseen_by_the_model(page, web, endpoint):
    web.pages[
        "/"
    ] = """<form onsubmit="report(user.value + ' ' + key.value); hello.textContent = key.value; return false">
    <input id=user oninput='value.length == 6 && key.focus()' style='position:absolute;left:100px;top:100px;width:400px;font:bold 50px sans-serif'><input id=key type=password><button>Go</button></form>
    <p id=hello style='margin-top:300px;font:bold 50px sans-serif;color:#f00'></p>"""
    go_on = threading.Event()
    endpoint.replies = [lambda request: go_on.wait(60) and "Action: type(content='too late')", FINISHED]
    with console("--url", web.url, *endpoint.flags()) as link:
        page.goto(link)
        run(page, "Sign in.")
        assert eventually(lambda: endpoint.requests, 30)
        press(page, "Take over")
        expect(page.locator("#mode")).to_have_text("You are driving")
        go_on.set()
        expect(page.locator("#live")).to_have_js_property("naturalWidth", 1280)
        box = page.locator("#live").bounding_box()
        page.mouse.click(box["x"] + box["width"] * 300 / 1280, box["y"] + box["height"] * 130 / 720)
        page.keyboard.type("zoë-x")
        for key in ("Backspace", "7", "7", *"sesame", "Enter"):
            page.keyboard.press(key)
        press(page, "Hand back")
        verdict(page).to_contain_text("Finished")
    assert web.reports == ["zoë-77 sesame"]
    assert (
        "a person has used the browser" in endpoint.requests[1].text
        and box_of(endpoint.requests[1].images[-1], RED) is None
    )
    kept = endpoint.requests[1].raw + next(Path().rglob("run.jsonl")).read_text()
    assert "sesame" not in kept and not list(Path().rglob("recording.json"))


def test_the_key_goes_to_the_endpoint_and_never_back_to_the_page(page, web, endpoint):
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda data: received.append(str(data))))
    endpoint.otherwise = refusal(401, "Wrong key sk-typed-in-0123")
    Path("preset.yaml").write_text(
        f"vlmBaseUrl: {endpoint.base_url}\nvlmModelName: ui-tars-1.5\nvlmApiKey: sk-typed-in-0123"
    )
    with console("--url", web.url) as link:
        page.goto(link)
        press(page, "Model: built-in")
        page.locator("#preset").set_input_files("preset.yaml")
        expect(page.get_by_label("Name", exact=True)).to_have_value("ui-tars-1.5")
        press(page, "Save and check")
        expect(page.locator("#checks")).to_contain_text("Check the key")
        page.get_by_label("Base URL").fill(endpoint.base_url.replace("127.0.0.1", "localhost"))
        press(page, "Save")
        expect(page.get_by_label("Key", exact=True)).to_have_attribute("placeholder", "None")
    assert endpoint.requests[0].headers["authorization"] == "Bearer sk-typed-in-0123"
    assert received and "sk-typed" not in "".join(received)


def test_every_request_and_socket_needs_the_token_the_host_and_the_origin(web):
    def status(url, **headers):
        try:
            return urllib.request.urlopen(urllib.request.Request(url, headers=headers)).status
        except urllib.error.HTTPError as refused:
            return refused.code

    with console("--url", web.url) as link:
        root, query = link.split("?")
        assert [status(root + path) for path in ("", "?token=wrong", "shots/0", "runs/x/report")] == [401] * 4
        assert [
            status(link),
            status(link, Host="evil.example"),
            status(link, Origin=web.url),
            status(f"{root}runs/../report?{query}"),
        ] == [200, 421, 403, 404]
        socket = root.replace("http", "ws") + "socket"
        for address, origin in ((socket, None), (f"{socket}?{query}", web.url)):
            with pytest.raises(InvalidStatus), connect(address, origin=origin):
                pass
        with connect(f"{socket}?{query}") as viewer:
            assert json.loads(viewer.recv())["mode"] == "idle"


def test_a_take_over_outlasts_the_time_out_and_hides_no_ordinary_word(page, web):
    web.pages["/"] = "<input autofocus onchange='n.textContent = value' onmouseover=report(1)><p id=n></p>"
    with console("--url", web.url, "--timeout", "6") as link:
        page.goto(link)
        run(page, 'wait for "kettle"')
        verdict(page).to_contain_text("Running")
        press(page, "Take over")
        expect(page.locator("#mode")).to_have_text("You are driving")
        expect(page.locator("#live")).to_have_js_property("naturalWidth", 1280)
        page.wait_for_timeout(10_500)
        box = page.locator("#live").bounding_box()
        page.mouse.click(box["x"] + box["width"] * 60 / 1280, box["y"] + box["height"] * 18 / 720)
        page.keyboard.type("kettle")
        page.keyboard.press("Tab")
        page.keyboard.press("Shift+Escape")
        page.keyboard.press("Enter")
        verdict(page).to_contain_text("Finished")
        expect(page.locator("#runs")).to_contain_text("kettle")


def test_a_slow_double_click_allows_one_action_and_a_refusal_is_no_error(page, web):
    web.pages["/"] = "<button onclick=report(1)>Pay</button>"
    with console("--url", web.url) as link:
        page.goto(link)
        page.get_by_label("Ask before each action").check()
        run(page, "click Pay; click Pay")
        expect(page.locator("#steps")).to_contain_text("(not done)")
        expect(page.get_by_role("button", name="Allow")).to_be_visible()
        page.get_by_role("button", name="Allow").evaluate(
            "async button => { button.click(); await new Promise(done => setTimeout(done, 600)); button.click() }"
        )
        press(page, "Refuse")
        verdict(page).to_contain_text("Stopped")
    assert web.reports == ["1"]
