import pytest
from support.eyes import at, click_red

from browser_agent import RunFailed, Target
from browser_agent.core.actions import Click, Type
from browser_agent.models.steps import finder
from browser_agent.operators.browser.input import execution
from browser_agent.operators.browser.tabs.settling import arm
from browser_agent.replay import player

ROW = """<ul><li><b id=name>Kettle</b> <i id=clock>12:00:01</i>
<button id=b class=red onclick="report('click')" aria-label=Delete></button></li></ul>"""
BANNER = "document.body.insertAdjacentHTML('beforeend', `%s`)"
CHANGES = {
    "moved away": "b.style.top = '500px'",
    "replaced": "b.outerHTML = `<button class=red onclick=\"report('wrong')\">Wipe</button>`",
    "relabelled": "b.ariaLabel = 'Delete all'",
    "row reused for another item": "document.querySelector('#name').textContent = 'Toaster'",
    "covered by a control": BANNER % "<button class=red onclick=\"report('wrong')\">Subscribe</button>",
    "covered by a backdrop": BANNER % "<div style='position:fixed;inset:0' onmousedown=\"report('wrong')\"></div>",
    "scrolled": "document.body.style.height = '3000px'; scrollTo(0, 100)",
}
HARMLESS = {
    "clock": "clock.textContent = '12:00:02'",
    "hover effect": "b.classList.add('hot'); b.style.transform = 'scale(1.1)'",
    "identical re-render": "document.body.innerHTML = document.body.innerHTML",
    "change elsewhere": "done()",
}


def while_thinking(change):
    """Makes the change between the first screenshot and its action."""
    return {"on_event": lambda event: event.kind == "observed" and event.step == 1 and change()}


@pytest.fixture(params=["page", "frame"])
def document(request, show, page):
    if request.param == "page":
        show(ROW)
        return page
    show("<iframe src=OTHER/inner width=900 height=600></iframe>", inner=ROW)
    return page.frames[1]


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_control_that_changed_is_not_clicked(document, play, web, change):
    outcome = play(click_red, **while_thinking(lambda: document.evaluate(f"() => {{ {change} }}"))).heard[0]
    assert (outcome.ok, outcome.sent, web.reports) == (False, False, [])
    assert "has changed" in outcome.message


@pytest.mark.parametrize("change", HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_change_does_not_stop_the_click(document, play, web, change):
    assert play(click_red, **while_thinking(lambda: document.evaluate(f"() => {{ {change} }}"))).heard[0].ok
    assert web.heard("click")


@pytest.mark.parametrize("cover", ["<button id=toast class=red>Close</button>", "<div id=toast class=red>Saved</div>"])
def test_a_click_meant_for_something_that_vanished_does_not_fall_through(show, play, page, cover):
    show(ROW + cover)
    assert not play(Click(at=at(330, 215)), **while_thinking(lambda: page.evaluate("toast.remove()"))).heard[0].sent


def test_a_click_meant_for_the_last_page_is_not_made_on_the_next(show, play, page, web):
    show(ROW, next="<button class=red>Pay</button>")
    assert not play(click_red, **while_thinking(lambda: page.goto(f"{web.url}/next"))).heard[0].sent


def test_text_is_not_typed_after_the_focus_moved(show, play, page):
    show("<input id=a autofocus><input id=b>")
    page.focus("#a")
    assert not play(Type(text="hello"), **while_thinking(lambda: page.focus("#b"))).heard[0].sent
    assert page.input_value("#b") == ""


@pytest.mark.parametrize(
    ("change", "clicked"), [(CHANGES["row reused for another item"], False), (HARMLESS["identical re-render"], True)]
)
def test_a_mark_is_checked_likewise(show, play, page, change, clicked):
    show(ROW)
    model = play(
        lambda seen: Click(at=seen.marks[0].target), marks=True, **while_thinking(lambda: page.evaluate(change))
    )
    assert model.heard[0].ok is clicked


def test_a_button_that_the_same_reply_enabled_is_clicked(show, play, web):
    show(
        "<input aria-label=Name oninput='b.disabled = false'><button id=b class=red disabled onclick='report(1)'></button>"
    )
    play([Type(at=Target(role="textbox", name="Name"), text="Ada"), Click(at=at(330, 215))])
    assert web.heard("1")


def test_a_fixed_button_inside_a_far_part_of_a_large_page_is_seen(show, play, web):
    button = "<button class=red style='position:fixed' onclick='report(1)'>Chat</button>"
    show("<p><b>a</b>" * 2000 + f"<div>Far {button}</div>" + "<p>b" * 2000)
    model = play(click_red, click_red, marks=True)
    assert [mark.name for mark in model.seen[2].marks] == ["Chat"]
    assert web.heard("1", "1")


def test_any_cell_of_a_row_can_make_it_another_row(show, play, page):
    show("<table><tr><td>Ann<td>Shipped<td id=what>Kettle<td><button class=red aria-label=Cancel></button></table>")
    assert not play(click_red, **while_thinking(lambda: page.evaluate("what.textContent = 'Sofa'"))).heard[0].sent


@pytest.mark.parametrize(
    "move", [click_red, Type(at=Target(role="textbox", name="Name"), text="Ada")], ids=["click", "type"]
)
def test_a_shift_between_aiming_and_clicking_holds_the_click_back(show, play, web, monkeypatch, move):
    async def arm_then_shift(tab, frames, **how):
        await arm(tab, frames)
        await tab.page.evaluate("a.style.top = '500px'; b.style.top = '200px'")

    monkeypatch.setattr(execution, "arm", arm_then_shift)
    show("""<input id=a aria-label=Name class=red><button id=b class=blue onmousedown='report(1)' onclick='report(2)'></button>
    <input autofocus oninput='report(3)'>""")
    outcome = play(move).heard[0]
    assert (outcome.ok, outcome.sent, web.reports) == (False, False, [])


def test_what_hovering_brings_up_can_be_clicked(show, play, web):
    show(
        "<div class=red onmouseover='cover.hidden = false'></div><p id=cover hidden style='position:fixed;inset:0' onclick='report(1)'></p>"
    )
    play(click_red)
    assert web.heard("1")


@pytest.mark.parametrize(
    ("change", "replayed"),
    [("relabelled", True), ("row reused for another item", True), ("row reused for another item", False)],
)
def test_an_element_found_by_its_words_must_still_have_them(show, steps, page, web, monkeypatch, change, replayed):
    monkeypatch.setattr(finder, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(player, "TARGET_SECONDS", 0)
    task, options = 'click the Delete button in the row with "Kettle"', {"recording": "flow.json"} if replayed else {}
    show(ROW)
    steps(task, **options)
    assert web.heard("click")

    def confirm(action, target):
        page.evaluate(CHANGES[change])
        return True

    show(ROW)
    with pytest.raises(RunFailed):
        steps(task, confirm=confirm, **options)
    assert web.reports == ["click"]


@pytest.mark.parametrize("change", ["relabelled", "row reused for another item"])
def test_a_change_of_meaning_between_aiming_and_clicking_holds_the_click_back(show, play, web, monkeypatch, change):
    async def arm_then_change(tab, frames, **how):
        await arm(tab, frames)
        await tab.page.evaluate(CHANGES[change])

    monkeypatch.setattr(execution, "arm", arm_then_change)
    show(ROW)
    outcome = play(click_red).heard[0]
    assert (outcome.ok, outcome.sent, web.reports) == (False, False, [])
