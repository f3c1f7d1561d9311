import io
import random
import re
from pydoc_data.topics import topics

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser_agent.core.actions import Click, Drag, Type
from browser_agent.core.events import Acted, Decided, Ended, Observed, Started
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import Decision, Download, Observation, Outcome, Result, Screenshot, Usage
from browser_agent.core.targets import Point, Target
from browser_agent.runs.record import RecordWriter
from browser_agent.runs.report import write_report

SPOT = Point(x=0.25, y=0.75)
CLICK = Click(at=SPOT)
HOSTILE = "</script></title><img src=x onerror='window.ran=1'><script>window.ran=1</script>{{ 7*7 }}"


def picture(shade=0):
    file = io.BytesIO()
    Image.new("RGB", (320, 180), (shade, 200, 200)).save(file, "PNG")
    return Screenshot(data=file.getvalue(), width=320, height=180)


def step(number, action=CLICK, outcome=None, seen=None, **decision):
    return [
        Observed(step=number, observation=seen or Observation(screenshot=picture())),
        Decided(step=number, decision=Decision(actions=(action,), **decision)),
        Acted(step=number, action=action, outcome=outcome or Outcome(message="Clicked.", position=SPOT)),
    ]


def ended(status="finished", task="Buy tea.", screenshot=None, **result):
    return Ended(result=Result(task=task, status=status, **result), screenshot=screenshot)


@pytest.fixture
def report(page):
    """Records events and opens their report, which must ask for nothing and break no rule of its own policy."""
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))

    def report(*events):
        writer = RecordWriter("runs", Redactor())
        for event in (Started(task="Buy tea.", model="a-model"), *events):
            writer(event)
        file = write_report(writer.folder)
        page.goto(file.as_uri())
        expect(page.get_by_text("The steps appear here")).to_have_count(0)
        return file.read_text(encoding="utf-8")

    yield report
    assert ([url for url in requests if not url.endswith("/report.html")], complaints) == ([], [])


def test_the_verdict_comes_first_in_plain_html_and_a_step_explains_itself(report, page):
    target = Target(role="button", name="Pay")
    outcome = Outcome(message="Paid.", warning="Slowly.", target=target, action_seconds=0.02, settle_seconds=0.3)
    usage = Usage(input_tokens=1200, output_tokens=34, seconds=1.5)
    events = step(1, outcome=outcome, thought="Time to pay.", raw="click(1, 2)", usage=usage)
    html = report(*events, ended(answer={"total": 29}, verified=True, replay="healed", usage=usage))
    assert page.inner_text("body").split()[:4] == ["Finished", "✓", "Verified", "Healed"]
    assert all(text in html for text in ("total&#34;: 29", "Buy tea.", "a-model", "1,200 in, 34 out"))
    for text in ("Time to pay.", "click(1, 2)", "Hit button “Pay”", "Paid.", "Slowly.", "1,200 in, 34 out"):
        expect(page.locator("#detail")).to_contain_text(text)
    expect(page.locator(".legend > *")).to_have_text(["Model 1.5 s", "Action 20 ms", "Settling 300 ms"])


@pytest.mark.parametrize("width", [1280, 375])
def test_actions_are_drawn_where_they_happened(report, page, width):
    def fractions(selector, across):
        x, y = page.locator(selector).evaluate(
            """(node, across) => {
                const probe = node.appendChild(document.createElement("i"));
                Object.assign(probe.style, {position: "absolute", left: across, top: "50%"});
                return [probe.getBoundingClientRect().x, probe.getBoundingClientRect().y];
            }""",
            across,
        )
        image = page.locator("#stage img").bounding_box()
        return pytest.approx(((x - image["x"]) / image["width"], (y - image["y"]) / image["height"]), abs=0.005)

    page.set_viewport_size({"width": width, "height": 720})
    end = Point(x=0.9, y=0.1)
    dragged = Outcome(message="Dragged.", position=SPOT, end_position=end)
    report(*step(1, Drag(at=Target(role="listitem"), to=Target(role="list")), dragged), ended())
    assert fractions(".marker", "50%") == (SPOT.x, SPOT.y)
    assert fractions(".arrow", "100%") == (end.x, end.y)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_keyboard_playback_and_theme(report, page):
    page.clock.install()
    report(*step(1), *step(2), *step(3), ended())
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    for key, number in [("ArrowLeft", 1), ("ArrowRight", 2), ("End", 3), ("ArrowLeft", 2), ("Home", 1), ("Space", 1)]:
        page.keyboard.press(key)
        expect(page.locator("#detail h2")).to_have_text(f"Step {number}")
    expect(page.locator("#play")).to_have_text("Pause")
    page.clock.run_for(10_000)
    expect(page.get_by_role("tab", selected=True)).to_have_text("3 Click")
    expect(page.locator("#play")).to_have_text("Play")

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    page.get_by_role("button", name="Light theme").click()
    expect(page.locator("body")).to_have_css("background-color", light)


def test_text_from_pages_and_models_stays_text(report, page):
    seen = Observation(screenshot=picture(), url=HOSTILE, title=HOSTILE, notes=(HOSTILE,))
    outcome = Outcome(message=HOSTILE, warning=HOSTILE, target=Target(role="button", name=HOSTILE))
    events = step(1, Type(text=HOSTILE), outcome, seen, thought=HOSTILE, raw=HOSTILE, problem=HOSTILE)
    texts = {"task": HOSTILE, "reason": HOSTILE, "answer": HOSTILE, "notices": (HOSTILE,)}
    report(*events, ended("error", downloads=(Download(name=HOSTILE, note=HOSTILE),), **texts))
    for selector in ("#task", "#reason", "#answer", ".notices", ".facts", ".caption", ".step .code", ".action-name"):
        expect(page.locator(selector)).to_contain_text(HOSTILE)
    assert (page.evaluate("window.ran"), page.locator("img[src=x]").count()) == (None, 0)


def test_200_steps_take_under_100_kb_beyond_their_images(report, page):
    chance = random.Random(1)
    words = re.findall(r"[A-Za-z]+[,.]?", " ".join(topics.values()))

    def prose(length):
        start = chance.randrange(len(words) - length)
        return " ".join(words[start : start + length])

    events = []
    for number in range(1, 201):
        at, thought, name = Point(x=chance.random(), y=chance.random()), prose(50), prose(3)
        seen = Observation(
            screenshot=picture(number % 150), url=f"https://shop.example/items/{number // 3}", title=prose(4)
        )
        times = {"action_seconds": chance.random(), "settle_seconds": chance.random()}
        outcome = Outcome(
            message=f'Clicked link "{name}": the page changed.',
            target=Target(role="link", name=name),
            position=at,
            **times,
        )
        usage = Usage(
            calls=1,
            input_tokens=chance.randrange(9000),
            output_tokens=chance.randrange(200),
            seconds=chance.random() * 9,
        )
        raw = f"Thought: {thought}\nAction: click(start_box='({at.x * 1288:.0f},{at.y * 728:.0f})')"
        events += step(number, Click(at=at), outcome, seen, thought=thought, raw=raw, usage=usage)
    rest, images = re.subn(r"data:image/png;base64,[\w+/=]+", "", report(*events, ended()))
    assert images == 150
    assert len(rest.encode()) < 100_000
    expect(page.get_by_role("tab")).to_have_count(200)
    assert page.locator("img").count() < 30
    page.keyboard.press("End")
    expect(page.locator("#detail")).to_contain_text(thought)
    expect(page.get_by_role("tab").last.locator("img")).to_be_visible()


def test_a_killed_run_says_so_and_opens_where_it_ended(report, page):
    report(*step(1, usage=Usage(input_tokens=7, output_tokens=3)), Observed(step=2, observation=Observation()))
    expect(page.locator("h1")).to_have_text("Interrupted")
    expect(page.locator(".facts")).to_contain_text("7 in, 3 out")
    expect(page.locator("#detail")).to_contain_text("No reply from the model.")
    expect(page.locator("#stage")).to_contain_text("No screenshot")
    report()
    expect(page.get_by_text("before its first step")).to_be_visible()


def test_an_unfinished_run_ends_on_its_last_picture(report, page):
    report(*step(1), ended("stuck", reason="Nothing changes.", screenshot=picture(9)))
    expect(page.get_by_role("tab")).to_have_text(["1 ✗ Click"])
    expect(page.get_by_alt_text("when the run ended")).to_be_visible()
    page.get_by_role("button", name="Before action 1").click()
    expect(page.locator(".marker")).to_be_visible()


def test_a_missing_target_opens_in_red_with_the_page_and_a_reload_keeps_the_place(report, page):
    reason = "Step 2, click Pay: there is no Pay."
    report(*step(1), Observed(step=2, observation=Observation()), ended("error", reason=reason, screenshot=picture(9)))
    expect(page.locator("#detail .note.bad")).to_have_text(reason)
    expect(page.locator(".frame.bad[aria-selected=true]")).to_contain_text("click Pay")
    expect(page.locator("#stage img")).to_be_visible()
    page.keyboard.press("Home")
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    expect(page.locator("#counter")).to_have_text("1 of 2")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
