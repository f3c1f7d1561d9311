"""Reports of real runs, opened as a person would."""

import io
import random
import signal
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageStat
from playwright.sync_api import expect
from support.browsers import cli, start_cli
from support.eyes import RED, box_of
from support.web import eventually

from browser_agent import GUIAgent, RunFailed, run_batch
from browser_agent.core.actions import Type
from browser_agent.runs.record import read_record
from browser_agent.runs.report import write_report

FORM = """<label>Name <input></label> <button onclick="said.textContent = 'Saved'">Save</button><p id=said></p>
<label><input type=checkbox>Tea</label><fieldset><legend>Extras</legend>
<label><input type=checkbox>Milk</label><label><input type=checkbox>Sugar</label></fieldset>"""
TASK = 'type "{{name}}" into Name; choose Milk and Sugar from Extras; wait 0.1 seconds; click Save; wait for "Saved"'


@pytest.fixture
def reader(new_context):
    """Opens the newest report."""
    page = new_context(viewport={"width": 1280, "height": 640}).new_page()

    def read():
        page.goto(max(Path().absolute().rglob("report.html"), key=lambda file: file.stat().st_mtime).as_uri())
        expect(page.locator("#detail h2")).to_be_visible()
        return page

    return read


def opens_on(report, heading, *words):
    expect(report.locator("#detail h2")).to_have_text(heading)
    expect(report.locator(".frame.bad[aria-selected=true]")).to_have_count(1)
    expect(report.locator("#stage img")).to_be_in_viewport(ratio=1)
    assert all(each in report.inner_text("#detail") for each in words), report.inner_text("#detail")


def test_reason_terminal_and_report_count_the_users_steps_also_in_a_replay(web, reader):
    flags = ("--url", web.url, "--var", "name=Ada", "--recording", "form.json")
    web.pages["/"] = FORM
    assert "(5 steps" in cli("run", TASK, *flags).stderr
    assert "replayed" in cli("run", TASK, *flags).stderr
    report = reader()
    assert "{{" not in report.inner_text("body")
    expect(report.get_by_role("tab").first).to_have_text('1 type "Ada" into Name')
    expect(report.get_by_role("tab").nth(2)).to_have_text("3 wait 0.1 seconds")
    for tab in report.get_by_role("tab").all():
        tab.click()
        expect(report.locator("#stage img")).to_be_visible()

    web.pages["/"] = FORM.replace(">Save<", ">Keep<")
    for mode in ("strict", "off"):
        said = cli("run", TASK, *flags, "--replay", mode).stderr
        assert (said.count("  2 ✓"), "4 steps" in said, "Step 4" in said) == (2, True, True), said
        report = reader()
        opens_on(report, "Step 4", "click Save")
        expect(report.locator("#counter")).to_have_text("4 of 4")


def test_a_value_that_was_never_typed_may_be_a_password_and_is_not_shown(show, steps):
    show(FORM)
    with pytest.raises(RunFailed) as failure:
        steps('type "{{wort}}" into Kennwort', variables={"wort": "hunter2x"}, record="runs")
    assert "hunter2x" not in (failure.value.result.record / "run.jsonl").read_text()


@pytest.mark.parametrize("ending", ["timeout", "interrupt"])
def test_a_run_that_is_cut_off_opens_on_its_step(web, reader, ending):
    web.pages["/"] = FORM
    limit = ("--timeout", "8") if ending == "timeout" else ()
    process = start_cli("run", "click Save; wait 100 seconds; click Tea", "--url", web.url, *limit)
    assert eventually(
        lambda: any('100 seconds", "values' in file.read_text() for file in Path().rglob("run.jsonl")), 60
    )
    if ending == "interrupt":
        process.send_signal(signal.SIGINT)
    assert "report.html" in process.communicate(timeout=60)[1]
    opens_on(reader(), "Step 2", "wait 100 seconds", "after 8 s" if limit else "Interrupted")


def test_a_failed_expect_text_opens_on_the_check(web, reader):
    web.pages["/"] = FORM
    run_batch([{"url": web.url, "task": "click Save", "expect_text": "Thanks"}], "out")
    report = reader()
    opens_on(report, "Final check", "failed: the page does not show “Thanks”", "Saved")
    assert "Look again" not in report.inner_text("#detail")


def test_a_marker_lies_on_its_target_and_in_view(show, steps, reader):
    show("<p style=height:3000px></p><button class=red style=top:2900px aria-label=Low></button><p style=height:900px>")
    steps("hover Low", record="runs")
    report = reader()
    marker = report.locator(".marker")
    expect(marker).to_be_in_viewport(ratio=1)
    box = marker.bounding_box()
    report.locator(".marks").evaluate("marks => marks.remove()")
    left, top, right, bottom = box_of(Image.open(io.BytesIO(report.screenshot())).convert("RGB"), RED)
    assert left < box["x"] + box["width"] / 2 < right and top < box["y"] + box["height"] / 2 < bottom


def test_a_vision_run_opens_on_the_reply_that_failed(show, operator, endpoint, reader):
    show("<button class=red aria-label=Pay></button>")
    endpoint.otherwise = "Thought: Pay now.\nAction: click(start_box='(332,217)')"
    with pytest.raises(RunFailed) as failure:
        GUIAgent(operator, endpoint.model(), record="runs").run("Pay.")
    opens_on(reader(), f"Step {len(endpoint.requests) + 1}", failure.value.result.reason)


def test_a_long_run_on_a_page_that_changes_little_is_kept_small_and_looks_the_same(show, play, reader):
    chance = random.Random(1)
    text = " ".join("".join(chance.choices("etaoinshrdlu", k=6)) for _ in range(3000))
    show(f"<input autofocus style='width:90%;font-size:30px;color:red'><p>{text}")
    record = read_record(play(*[Type(text="W")] * 40, record="runs").result.record)
    whole = sum(file.stat().st_size for file in record.folder.glob("*.jpg")) * 4 / 3
    assert write_report(record.folder).stat().st_size < whole / 4
    report = reader()
    report.keyboard.press("End")
    drawn = report.locator("#stage img").evaluate(
        """async image => {
            await image.decode();
            const canvas = Object.assign(document.createElement("canvas"), {width: 1280, height: 720});
            canvas.getContext("2d").drawImage(image, 0, 0);
            return [...new Uint8Array(await (await new Promise(done => canvas.toBlob(done))).arrayBuffer())];
        }"""
    )
    images = [Image.open(file).convert("RGB") for file in (io.BytesIO(bytes(drawn)), max(record.folder.glob("*.jpg")))]
    blurred = [image.convert("L").reduce(8) for image in images]
    assert ImageChops.difference(*blurred).getextrema()[1] < 25
    assert max(ImageStat.Stat(ImageChops.difference(*images)).mean) < 1
