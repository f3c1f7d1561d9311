import pytest
from PIL import ImageChops
from support.eyes import picture

from browser_agent import BrowserOperator, GUIAgent, ScriptedModel
from browser_agent.core.actions import Click


def names(play):
    return [mark.name for mark in play(marks=True).seen[0].marks]


def test_only_what_is_really_visible_is_marked(show, play):
    show("""<a href=/a>Link</a> <span style='cursor:pointer'><b>Pointer</b></span> <span id=listens>Listener</span>
    <label><input type=checkbox hidden>Styled box</label> <button hidden>Hidden</button>
    <button style='opacity:0'>Clear</button> <button style='visibility:hidden'>Invisible</button>
    <div style='height:20px;overflow:hidden'><button style='margin-top:40px'>Clipped</button></div>
    <button class=red>Covered</button><div class=red></div><button style='position:absolute;top:2000px'>Below</button>
    <script>listens.addEventListener('click', () => {})</script>""")
    assert names(play) == ["Link", "Pointer", "Listener", "Styled box"]


def test_marks_reach_into_frames_and_shadow_roots_and_can_be_clicked(show, play, web):
    show(
        """<div><template shadowrootmode=open><button onclick='report("shadow")'>Shadow</button></template></div>
        <iframe src=OTHER/inner></iframe><iframe src=/inner class=red></iframe><div class=red></div>""",
        inner="<button onclick='report(location.hostname)'>Framed</button>",
    )
    model = play(lambda seen: [Click(at=mark.target) for mark in seen.marks], marks=True)
    assert [mark.name for mark in model.seen[0].marks] == ["Shadow", "Framed"]
    assert web.heard("shadow", "localhost")


def test_a_modal_dialog_under_a_strict_policy(web, page, play):
    policy = {
        "Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'",
        "Content-Type": "text/html",
    }
    web.pages["/"] = lambda request: (200, policy, "<button>Behind</button><dialog><button>Inside</button></dialog>")
    page.goto(web.url)
    page.evaluate("document.querySelector('dialog').showModal()")
    marked = play(marks=True).seen[0]
    assert [mark.name for mark in marked.marks] == ["Inside"]
    assert ImageChops.difference(picture(marked), picture(play().seen[0])).getbbox()


@pytest.mark.cdp
def test_the_overlay_hides_no_text_and_never_touches_the_page(fixture_site, page):
    page.goto(f"{fixture_site.url}/contact")
    page.evaluate(
        "changes = 0; new MutationObserver(() => changes++)"
        ".observe(document, {subtree: true, childList: true, attributes: true})"
    )
    seen = []
    for highlight in (False, True):
        with BrowserOperator(page, highlight=highlight) as browser:
            GUIAgent(browser, model := ScriptedModel([])).run("Look.")
            seen.append(picture(model.seen[0]))
    changed = ImageChops.difference(*seen).convert("L").point(lambda value: 255 * (value > 60))
    words = page.evaluate("""[...document.querySelectorAll('label, nav a, button, h1')].map(element => {
        const range = new Range; range.selectNodeContents(element.firstChild);
        const box = range.getBoundingClientRect(); return [box.left + 1, box.top + 3, box.right - 1, box.bottom - 3] })""")
    assert changed.getbbox() and len(words) > 5
    assert [box for box in words if box[2] > box[0] and changed.crop(box).getbbox()] == []
    assert page.evaluate("changes") == 0


def test_highlight_shows_in_the_record_of_a_model_that_needs_no_screenshot(web, page):
    web.pages["/"] = "<p style='margin:50px'><button>Go</button>"
    page.goto(web.url)
    pictures = []
    for highlight in (False, True):
        with BrowserOperator(page, highlight=highlight) as browser:
            pictures.append((GUIAgent(browser).run("wait 0 s", record="runs").record / "0001.jpg").read_bytes())
    assert pictures[0] != pictures[1]


def test_a_widget_has_one_mark_and_a_mostly_covered_control_has_none(show, play):
    show("""<label for=q>City</label><div role=combobox style="border:1px solid;width:200px;cursor:pointer">
    <span>Oslo</span><input id=q style="width:2px;border:0"><svg width=9 height=9></svg></div>
    <button class=red>Under</button><div class=red style="width:52px"></div>""")
    assert [(mark.name, mark.value) for mark in play(marks=True).seen[0].marks] == [("City", "Oslo")]


def test_an_inner_pane_that_goes_on_says_so(show, play):
    show(
        "<main style='position:absolute;inset:0;overflow:auto'><h1>Report</h1><div style='height:3000px'></div></main>"
    )
    assert "below" in play().seen[0].extent
