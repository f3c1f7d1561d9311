import contextlib
import io
import json
import os
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect
from support.browsers import alive, start_cli
from support.endpoint import FINISHED, refusal
from support.eyes import RED, box_of
from support.web import eventually
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from browser_agent.core.events import Started
from browser_agent.core.redactor import Redactor
from browser_agent.runs.record import RecordWriter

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


def test_with_nothing_configured_the_examples_work_twice_and_can_be_saved(page, context):
    with console() as link:
        page.goto(link)
        for number, example in enumerate(sorted(("Restock", "Send a message", "Buy a kettle") * 2, reverse=True), 1):
            press(page, example)
            press(page, "Run")
            expect(page.locator("#runs [data-status=finished]")).to_have_count(number)
            with page.expect_download():
                page.locator("#runs li").first.get_by_role("link", name="Export test").click()
        assert "open-sesame" not in page.inner_text("#runs")
        for name, content in (("Save recording", "browser-agent recording"), ("Export test", 'name="Place order"')):
            with page.expect_download() as download:
                page.get_by_role("link", name=name).first.click()
            assert content in Path(download.value.path()).read_text()
        with context.expect_page() as report:
            page.get_by_role("link", name="Report").first.click()
        expect(report.value.locator("body")).to_contain_text("Place order")
        page.reload()
        expect(page.get_by_label("Start address")).not_to_be_empty()
        page.get_by_label("Start address").fill("")
        run(page, 'wait for "Thank you for your order"')
        expect(page.locator("#runs [data-status=finished]")).to_have_count(7)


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
        "a person has used the screen" in endpoint.requests[1].text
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


def take_over(page):
    """Returns a function from the pixels of the driven page to those of the console's."""
    press(page, "Take over")
    expect(page.locator("#mode")).to_have_text("You are driving")
    expect(page.locator("#live")).to_have_js_property("naturalWidth", 1280)

    def place(x, y):
        page.locator("#screen").scroll_into_view_if_needed()
        box = page.locator("#live").bounding_box()
        return box["x"] + box["width"] * x / 1280, box["y"] + box["height"] * y / 720

    return place


PAD = "position:absolute;left:0;width:600px;height:100px;top:"


def test_a_take_over_has_the_whole_mouse_and_keyboard(page, web):
    web.pages["/"] = f"""<div style='{PAD}0' onmouseenter="report('hover')" ondblclick="report('double')"
        oncontextmenu="report('right'); return false" onclick="event.shiftKey && report('shift')"></div>
    <select style='{PAD}100px' onchange=report(value)><option>-<option>Argentina<option>Jamaica<option>Japan<option>Peru</select>
    <a style='{PAD}200px' href=/second target=_blank>Second</a>"""
    web.pages["/second"] = web.pages["/third"] = "<p>More"
    with console("--url", web.url) as link:
        page.goto(link)
        place = take_over(page)
        page.mouse.move(*place(50, 50))
        assert web.heard("hover")
        page.mouse.dblclick(*place(50, 50))
        page.mouse.click(*place(50, 50), button="right")
        page.keyboard.down("Shift")
        page.mouse.click(*place(150, 50))
        page.keyboard.up("Shift")
        page.mouse.click(*place(50, 150))
        page.keyboard.type("Jap")
        page.keyboard.press("Enter")
        assert web.heard("hover", "double", "right", "shift", "Japan"), web.reports
        page.mouse.click(*place(50, 250))
        expect(page.locator("#address")).to_contain_text("/second")
        page.get_by_label("Go to address").fill(f"{web.url}/third")
        press(page, "Go")
        expect(page.locator("#address")).to_contain_text("/third")
        press(page, "Back")
        expect(page.locator("#address")).to_contain_text("/second")
        page.locator("#tabs button").first.click()
        expect(page.locator("#address")).to_have_text(f"{web.url}/")
        page.get_by_label("Go to address").fill("file:///notes.txt")
        press(page, "Go")
        expect(page.locator("#refusal")).to_contain_text("http")


def test_on_a_phone_a_swipe_scrolls_and_the_view_can_be_enlarged(new_context, web):
    web.pages["/"] = f"""<button style='{PAD}0' onclick="report('tap')"></button><div style=height:5000px></div>
    <script>addEventListener('scroll', () => report('scrolled'), {{once: true}})</script>"""
    page = new_context(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True).new_page()
    touch = page.context.new_cdp_session(page)

    def swipe(start, right, down):
        for kind, part in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1), ("touchEnd", None)):
            points = [] if part is None else [{"x": start[0] + right * part, "y": start[1] + down * part}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": began})

    with console("--url", web.url) as link:
        page.goto(link)
        place = take_over(page)
        began = time.time()
        swipe(place(100, 50), 0, 0)
        assert web.heard("tap")
        swipe(place(900, 600), 0, -80)
        assert web.heard("tap", "scrolled")
        press(page, "Larger view")
        assert page.locator("#live").bounding_box()["width"] == 1280
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        swipe(place(300, 300), -200, 0)
        expect(page.locator("#screen")).not_to_have_js_property("scrollLeft", 0)


def test_a_code_is_hidden_from_reports_but_not_from_the_driver_and_no_finished_run_is_rewritten(page, web):
    web.pages["/"] = f"<input autocomplete=one-time-code style='{PAD}0;font:bold 80px sans-serif;color:#f00'><p>Code"

    def live_view():
        return Image.open(io.BytesIO(page.locator("#live").screenshot())).convert("RGB")

    with console("--url", web.url) as link:
        page.goto(link)
        run(page, 'check that the page does not show "481516"')
        expect(page.locator("#runs li")).to_have_count(1)
        earlier = {file: file.read_bytes() for file in Path().rglob("*.*") if file.is_file()}
        page.mouse.click(*take_over(page)(50, 50))
        page.keyboard.type("481516")
        press(page, "Hand back")
        run(page, 'wait for "Code"')
        expect(page.locator("#runs li")).to_have_count(2)
        assert eventually(lambda: box_of(live_view(), RED))
    assert earlier == {file: file.read_bytes() for file in earlier}
    pictures = [Image.open(file).convert("RGB") for file in Path().rglob("*.jpg")]
    assert len(pictures) == 4 and not any(box_of(picture, RED) for picture in pictures)


def test_a_pause_holds_a_timed_wait_and_the_page_says_so(page, web):
    web.pages["/"] = "<button onclick=report(1)>Pay</button>"
    with console("--url", web.url) as link:
        page.goto(link)
        run(page, "wait 100 seconds; click Pay")
        expect(page.locator("#steps")).to_have_text("1. wait 100 seconds (not done)")
        press(page, "Pause")
        verdict(page).to_have_text("Paused")
        press(page, "Stop")
        verdict(page).to_contain_text("Stopped")
        run(page, "Buy something nice.")
        expect(page.locator("#problem")).to_contain_text("Set one under Model")
    assert web.reports == []


def test_the_model_form_shows_only_what_is_true_now(page, web, endpoint):
    endpoint.otherwise = "Action: wait()"
    web.pages["/"] = "<p id=n>0</p><script>setInterval(() => n.textContent++, 50)</script>"
    preset = f"vlmBaseUrl: {endpoint.base_url}\nvlmModelName: ui-tars-1.5\nvlmApiKey: sk-typed-in-0123\nmaxLoopCount: 2"
    Path("preset.yaml").write_text(preset)
    problem, name = page.locator("#settings-problem"), page.get_by_label("Name", exact=True)
    with console("--url", web.url) as link:
        page.goto(link)
        press(page, "Model: built-in")
        name.fill("ui-tars-1.5")
        press(page, "Save and check")
        expect(problem).to_contain_text("Fill in Base URL under Model")
        expect(page.locator("#checks li")).to_have_count(0)
        page.locator("#preset").set_input_files("preset.yaml")
        press(page, "Import")
        expect(page.locator("#settings-done")).to_contain_text("imported")
        expect(problem).to_be_hidden()
        press(page, "Close")
        run(page, "Wait.")
        verdict(page).to_contain_text("after 2 steps")
        press(page, "Model: ui-tars-1.5")
        expect(page.locator("#settings-done")).to_be_empty()
        name.fill("")
        press(page, "Save")
        expect(page.locator("#open-settings")).to_have_text("Model: built-in")
        name.fill("ui-tars-1.5")
        page.get_by_label("Base URL").fill(endpoint.base_url)
        press(page, "Save")
        expect(page.locator("#open-settings")).to_have_text("Model: ui-tars-1.5")
        expect(page.get_by_label("Key", exact=True)).to_have_attribute("placeholder", "None")


def test_past_runs_are_newest_first_and_older_ones_can_be_reached(page, web):
    for number in range(35):
        writer = RecordWriter("browser-agent-runs", Redactor())
        writer(Started(task=f"Task {number}.", model="a-model"))
        os.utime(writer.folder / "run.jsonl", (number, number))
    with console("--url", web.url) as link:
        page.goto(link)
        press(page, "Older runs")
        expect(page.locator("#runs .task")).to_have_text([f"Task {number}." for number in reversed(range(35))])


def test_a_claim_and_a_time_out_from_before_a_take_over_do_not_end_the_run(page, web, endpoint):
    web.pages["/"] = BUTTON
    go_on = threading.Event()
    endpoint.replies = [lambda request: go_on.wait(60) and FINISHED, CLICK, FINISHED]
    with console("--url", web.url, *endpoint.flags(), "--model-timeout", "5") as link:
        page.goto(link)
        run(page, "Pay.")
        assert eventually(lambda: endpoint.requests, 30)
        take_over(page)
        page.wait_for_timeout(5500)
        go_on.set()
        press(page, "Hand back")
        verdict(page).to_contain_text("Finished")
        expect(page.locator("#steps li").first).to_contain_text("(not done)")
    assert (web.reports, len(endpoint.requests)) == (["1"], 3)


def test_a_question_about_an_action_is_asked_anew_after_a_take_over(page, web):
    web.pages["/"] = f"<button style='{PAD}0' onclick='report(1); innerText = `Pay`'>Pay</button>"
    with console("--url", web.url) as link:
        page.goto(link)
        page.get_by_label("Ask before each action").check()
        run(page, "click Pay")
        expect(page.locator("#asked")).to_contain_text("Pay")
        take_over(page)
        expect(page.locator("#question")).to_be_hidden()
        press(page, "Hand back")
        expect(page.locator("#mode")).to_have_text("Waiting for you")
        assert web.reports == []
        press(page, "Allow")
        verdict(page).to_contain_text("Finished")
    assert web.reports == ["1"]


def test_a_shown_password_stays_hidden_and_a_card_code_only_while_its_field_holds_it(page, web):
    web.pages["/"] = f"""<input id=a type=password style='{PAD}0' onchange='n.textContent = value'><p id=n></p>
    <button style='{PAD}100px' onclick="a.type = 'text'">Show</button><input autocomplete=cc-csc style='{PAD}200px'>
    <input list=towns style='{PAD}300px' onchange=report(value)><datalist id=towns><option>Bern<option>Berlin</datalist>"""
    web.pages["/stock"] = "<p>Left: 123</p><script>onclick = () => confirm('Sure?')</script><button>Ask</button>"
    with console("--url", web.url) as link:
        page.goto(link)
        place = take_over(page)
        for y, text in ((150, ""), (50, "tangerine"), (250, "123"), (350, "Berl")):
            page.mouse.click(*place(50, y))
            page.keyboard.type(text)
        for key in ("ArrowDown", "Enter", "Tab"):
            page.keyboard.press(key)
        assert eventually(lambda: "Berlin" in web.reports, 30), web.reports
        press(page, "Hand back")
        run(page, 'check that the page shows "tangerine"')
        expect(page.locator("#runs li")).to_have_count(1)
        assert "tangerine" not in page.inner_text("#runs")
        page.get_by_label("Start address").fill(f"{web.url}/stock")
        run(page, "click Ask")  # leaves a dialog open, which must not keep the next start address from loading
        expect(page.locator("#runs li")).to_have_count(2)
        run(page, 'check that the page shows "Left: 123"')
        expect(page.locator("#runs li")).to_have_count(3)
        expect(page.locator("#runs li").first).to_contain_text("Left: 123")
        expect(page.locator("#runs li").first).to_contain_text("Save recording")
