import pytest
from support.eyes import BLUE, at, click_red, where

from browser_agent import BrowserOperator, GUIAgent, Point, ScriptedModel
from browser_agent.core.actions import Click, DoubleClick, Drag, Hover, KeyDown, KeyUp, RightClick, Scroll

SMALL = """<button class=red style='position:fixed;left:auto;top:auto;right:9%;bottom:22%;width:12px;height:12px'
onclick="document.title = 'hit'"></button><div style='height:3000px'></div>"""


@pytest.mark.parametrize(
    "context_options",
    [
        {"device_scale_factor": 1},
        {"device_scale_factor": 2},
        {"device_scale_factor": 1.25, "viewport": {"width": 1366, "height": 768}},
        {"device_scale_factor": 3, "viewport": {"width": 600, "height": 844}, "is_mobile": True},
    ],
    ids=["plain", "retina", "fractional", "phone without a viewport tag"],
)
def test_a_small_target_is_hit_at_any_scale(new_context, web, context_options):
    web.pages["/"] = SMALL
    page = new_context(**context_options).new_page()
    page.goto(web.url)
    page.evaluate("scrollTo(0, 500)")
    with BrowserOperator(page) as browser:
        GUIAgent(browser, ScriptedModel([click_red])).run("Click.")
    assert page.title() == "hit"


@pytest.mark.cdp
def test_a_target_is_hit_under_pinch_zoom(show, play, steps, page):
    show(
        "<button class=red style='left:900px;top:500px;width:10px;height:10px' aria-label=Dot onclick='document.title += 1'></button>"
    )
    page.context.new_cdp_session(page).send("Emulation.setPageScaleFactor", {"pageScaleFactor": 2})
    page.evaluate("document.querySelector('button').scrollIntoView({block: 'center', inline: 'center'})")
    assert page.evaluate("visualViewport.offsetLeft") > 0
    play(click_red)
    steps("click Dot")
    assert page.title() == "11"


def test_the_corners_are_valid_points(show, play, page):
    show("<script>clicks = []; onclick = e => clicks.push([e.clientX, e.clientY])</script>")
    play(Click(at=Point(x=0, y=0)), Click(at=Point(x=1, y=1)))
    assert page.evaluate("clicks") == [[0, 0], [1279, 719]]


@pytest.mark.parametrize(
    ("action", "event"), [(DoubleClick, "dblclick"), (RightClick, "contextmenu"), (Hover, "mouseover")]
)
def test_mouse_actions(show, play, web, action, event):
    show(f"<div class=red on{event}='report(event.type); return false'></div>")
    play(lambda seen: action(at=where(seen)))
    assert web.heard(event)


def test_drag_works_html5_drops_and_sliders(show, play, page):
    show("""<div class=red draggable=true style='-webkit-user-drag:element' ondragstart="event.dataTransfer.setData('text', 'parcel')"></div>
    <div class=blue ondragover='return false' ondrop="document.title = event.dataTransfer.getData('text')"></div>
    <input type=range value=0 style='position:absolute;left:600px;top:100px;width:200px;margin:0'>""")
    play(lambda seen: Drag(at=where(seen), to=where(seen, BLUE)), Drag(at=at(606, 108), to=at(900, 108)))
    assert (page.title(), page.input_value("input")) == ("parcel", "100")


def test_a_held_key_modifies_a_click(show, play, web):
    show("<div class=red onclick='report(event.shiftKey)'></div>")
    play(KeyDown(keys=["shift"]), click_red, KeyUp(keys=["shift"]), click_red)
    assert web.heard("true", "false")


def test_scrolling_moves_the_pane_under_the_point_by_less_than_its_size(show, play, page):
    show(
        "<div id=pane style='width:300px;height:200px;overflow:auto'><div style='width:3000px;height:3000px'></div></div><div style='height:3000px'></div>"
    )
    play(*(Scroll(at=at(100, 100), direction=way) for way in ("down", "down", "right", "right", "up", "left")))
    assert page.evaluate("[pane.scrollTop, pane.scrollLeft, scrollY]") == pytest.approx([140, 210, 0], abs=10)
    play(Scroll(direction="down"))
    assert page.evaluate("scrollY") == 504


def test_a_click_in_a_scaled_cross_site_frame_names_what_it_hit(show, play, web):
    show("<iframe title=Pay src=OTHER/inner style='margin:50px;width:900px;height:500px;transform:scale(.8);border:9px solid'></iframe>",
         inner="<button class=red aria-label=Buy onclick='report(\"buy\")'></button>")  # fmt: skip
    assert 'button "Buy" in frame "Pay"' in play(click_red).heard[0].message
    assert web.heard("buy")
