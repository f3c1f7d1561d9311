import pytest
from PIL import ImageChops
from support.eyes import ACCENT, at, box_of, centre, click_blue, click_red, picture, where

from browser_agent.core.actions import Click, Hotkey, Navigate, Reload, Scroll, Type
from browser_agent.operators.browser.widgets.drawing import ROW

ENTER, ESCAPE = Hotkey(keys=["enter"]), Hotkey(keys=["esc"])
SELECT = (
    "<select onchange='report(value)'>"
    + "".join(f"<option>Item {n}" for n in range(200))
    + "<option disabled>Sold out<option>Zebra</select>"
)


def click_ok(seen):
    return Click(at=where(seen, ACCENT, 25))


def click_rows_below_highlight(rows):
    def move(seen):
        point = where(seen, ACCENT, 25)
        return Click(at=at(point.x * 1280, point.y * 720 + rows * ROW))

    return move


@pytest.fixture(params=["page", "frame"])
def select(request, show, page):
    if request.param == "page":
        show(SELECT)
        return Click(at=centre(page.locator("select")))
    show("<iframe src=OTHER/inner style='margin:90px' height=40></iframe>", inner=SELECT)
    return Click(at=centre(page.frame_locator("iframe").locator("select")))


def test_an_entry_of_a_select_is_clicked(select, play, web):
    play(select, click_rows_below_highlight(3))
    assert web.heard("Item 3")


def test_a_long_list_is_scrolled(select, play, web):
    first_row = []

    def scroll(seen):
        first_row.append(where(seen, ACCENT, 25))
        return Scroll(at=first_row[0], direction="down")

    play(select, scroll, lambda seen: Click(at=first_row[0]))
    assert web.heard("Item 18")


@pytest.mark.parametrize(
    ("moves", "chosen"), [([Type(text="zeb")], "Zebra"), ([Hotkey(keys=["down"])] * 2 + [ENTER], "Item 2")]
)
def test_an_open_list_takes_typing_and_arrows(select, play, web, moves, chosen):
    play(select, *moves)
    assert web.heard(chosen)


def test_a_list_refuses_what_it_does_not_offer_and_closes_unchanged(show, play, page):
    show(SELECT)
    model = play(Click(at=centre(page.locator("select"))), Type(text="Sold out"), Type(text="Yak"), ESCAPE)
    assert [outcome.ok for outcome in model.heard] == [True, False, False, True]
    assert page.input_value("select") == "Item 0"
    assert box_of(model.seen[-1], ACCENT, 25) is None


def test_a_list_leaves_the_page_as_it_was(show, play, page):
    show(
        f"<dialog id=d>{SELECT}</dialog><script>d.showModal(); keys = []; onkeydown = onkeyup = e => keys.push(e.key)</script>"
    )
    before = page.content()
    play(Click(at=centre(page.locator("select"))), click_rows_below_highlight(1))
    assert (page.content(), page.evaluate("keys"), page.input_value("select")) == (before, [], "Item 1")


def test_datalist_suggestions_are_shown_and_clicked(show, play, page):
    show("<input list=teas><datalist id=teas><option>Assam<option>Green<option>Earl Grey</datalist>")
    box = page.locator("input").bounding_box()
    model = play(
        Click(at=centre(page.locator("input"))),
        Type(text="gre"),
        Click(at=at(40, box["y"] + box["height"] + 1.5 * ROW)),
    )
    assert "Suggestions" in model.seen[1].notes[0]
    assert page.input_value("input") == "Earl Grey"


@pytest.mark.parametrize(
    ("call", "moves", "answer"),
    [
        ("confirm('Sure?')", [ENTER], "true"),
        ("confirm('Sure?')", [ESCAPE], "false"),
        ("confirm('Sure?')", [click_ok], "true"),
        (
            "confirm('Sure?')",
            [lambda seen: Click(at=at(click_ok(seen).at.x * 1280 - 100, click_ok(seen).at.y * 720))],
            "false",
        ),
        ("confirm('Sure?')", [Click(at=at(30, 600)), Type(text="yes"), ESCAPE], "false"),
        ("alert('Sure?')", [click_ok], "undefined"),
        ("prompt('Sure?', 'old')", [Type(text="新 name\n")], "新 name"),
        ("prompt('Sure?', 'old')", [Type(text="a"), Type(text="b"), ENTER], "ab"),
        ("prompt('Sure?', 'old')", [ENTER], "old"),
        ("confirm('Sure?') + ' ' + confirm('Really?')", [ENTER, ESCAPE], "true false"),
    ],
)
def test_dialogs_are_shown_and_answered(show, play, web, call, moves, answer):
    show(f'<button class=red onclick="report(String({call}))"></button>')
    model = play(click_red, *moves)
    assert model.seen[1].dialog.message == "Sure?"
    assert web.heard(answer)


def test_a_dialogs_text_is_in_the_screenshot(show, play):
    show("<button class=red onclick=\"alert(window.n = (window.n ?? '') + 'More words. ')\"></button>")
    model = play(click_red, ENTER, click_red, ENTER)
    text_line = (400, 40, 880, 75)
    assert ImageChops.difference(
        picture(model.seen[1]).crop(text_line), picture(model.seen[3]).crop(text_line)
    ).getbbox()


@pytest.mark.parametrize(
    "opening", ["location = '/asks'", "window.open('/asks')", "setTimeout(() => report(confirm('Go on?')), 100)"]
)
def test_a_dialog_during_load_or_after_a_delay(show, play, web, opening):
    show(f'<button class=red onclick="{opening}"></button>', asks="<script>report(confirm('Go on?'))</script>")
    assert play(click_red, ENTER).seen[1].dialog.message == "Go on?"
    assert web.heard("true")


def test_a_key_meant_for_the_page_never_answers_a_dialog_that_the_model_has_not_seen(show, play, web):
    show("<button class=red onclick=\"report(confirm('Delete?'))\"></button>")
    model = play([Click(at=at(330, 215)), ENTER], ESCAPE)
    assert not model.heard[1].ok
    assert web.heard("false")


@pytest.mark.parametrize(("answer", "stays"), [(ESCAPE, True), (ENTER, False)])
@pytest.mark.parametrize("how", ["link", "navigate", "reload"])
def test_beforeunload(show, play, page, web, how, answer, stays):
    show(
        "<button class=red onclick='window.mark = 1; onbeforeunload = e => e.preventDefault()'></button><a class=blue href=/next></a>"
    )
    leave = {"link": click_blue, "navigate": Navigate(url=f"{web.url}/next"), "reload": Reload()}[how]
    model = play(click_red, leave, answer)
    assert (model.seen[2].dialog.kind, model.seen[3].notes) == ("beforeunload", ())
    assert page.evaluate("'mark' in window") is stays


def test_between_runs_the_callers_page_handles_dialogs_as_usual(show, play, page):
    show("<p>Hello")
    play()
    assert page.evaluate("confirm('Sure?')") is False


@pytest.mark.parametrize("listener", ["none", "page", "context"])
def test_during_a_run_the_callers_other_tabs_handle_dialogs_as_usual(show, steps, page, listener):
    other, answers = page.context.new_page(), []

    def accept_in_a_while(dialog):
        page.evaluate("0")
        dialog.accept()

    def ask_in_the_other_tab(action, target):
        answers.append(other.evaluate("confirm('Mine?')"))
        return True

    if listener != "none":
        (other if listener == "page" else page.context).on("dialog", accept_in_a_while)
    show("<button>Save</button>")
    steps("click Save", confirm=ask_in_the_other_tab)
    assert answers == [listener != "none"]
