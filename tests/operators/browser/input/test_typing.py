import pytest
from support.eyes import at

from browser_agent import Target
from browser_agent.core.actions import Click, Hotkey, Type

FIELD = Target(role="textbox", name="Field")


@pytest.mark.parametrize(
    "text",
    [
        'it\'s "5, (6)" C:\\new',
        "你好，世界",
        "é ñ ß İ",
        "👩‍👩‍👧 🙂",
        "مرحبا שלום",
        "नमस्ते",
        "a\tb\n\nc ",
        "long é " * 700,
    ],
)
def test_typing_is_exact(show, play, page, text):
    show("<textarea aria-label=Field></textarea>")
    play(Type(at=FIELD, text=text))
    assert page.input_value("textarea") == text


def test_long_text_is_inserted_at_once_and_ends_with_a_real_key(show, play, page):
    show("<textarea aria-label=Field></textarea><script>keys = []; onkeyup = e => keys.push(e.key)</script>")
    play(Type(at=FIELD, text="x" * 4999 + "z"))
    assert page.evaluate("keys") == ["z"]


@pytest.mark.cdp
def test_every_script_fires_key_events(show, play, page):
    show("<input aria-label=Field><script>keys = []; onkeyup = e => keys.push(e.key)</script>")
    play(Type(at=FIELD, text="aé茶"))
    assert page.evaluate("keys") == ["a", "é", "茶"]


def test_a_mask_on_keydown_sees_each_key(show, play, page):
    show("<input aria-label=Field onkeydown=\"if (value.length == 3) value += '-'\">")
    play(Type(at=FIELD, text="5550123"))
    assert page.input_value("input") == "555-0123"


@pytest.mark.parametrize(
    "advance", ["nextElementSibling?.focus()", "setTimeout(() => nextElementSibling?.focus(), 30)"]
)
def test_one_digit_boxes(show, play, page, advance):
    show("<p>" + f"<input maxlength=1 size=1 oninput='{advance}'>" * 4)
    play(Click(at=at(20, 25)), Type(text="4711"))
    assert [box.input_value() for box in page.locator("input").all()] == list("4711")


def test_only_a_final_newline_submits(show, play, web):
    show("<form onsubmit='report(this[0].value); return false'><input aria-label=Field></form>")
    play(Type(at=FIELD, text="two\nlines\n"))
    assert web.heard("two lines")


@pytest.mark.parametrize(
    ("kind", "typed", "held"),
    [
        ("date", "2024-03-15", "2024-03-15"),
        ("date", "03/15/2024", "2024-03-15"),
        ("date", "15 March 2024", "2024-03-15"),
        ("time", "2:30 PM", "14:30"),
        ("datetime-local", "2024-03-15T14:30", "2024-03-15T14:30"),
        ("month", "2024-03", "2024-03"),
        ("color", "#FF8800", "#ff8800"),
        ("color", "red", "#ff0000"),
    ],
)
def test_dates_times_and_colours_are_typed_after_a_click(show, play, page, browser_name, kind, typed, held):
    if (browser_name, kind) == ("firefox", "month"):
        pytest.skip("it is a plain text field there")
    show(f"<input type={kind} aria-label=Field onchange='document.title = value'>")
    model = play(Click(at=FIELD), Type(text=typed))
    assert page.title() == held
    assert "takes typed text like" in model.heard[0].message
    has_system_picker = (browser_name, kind) == ("firefox", "color")
    assert has_system_picker or not page.evaluate("document.querySelector('input').matches(':open')")


@pytest.mark.parametrize(("kind", "before"), [("date", "2020-01-01"), ("color", "#123456")])
def test_an_unreadable_value_is_refused_and_changes_nothing(show, play, page, kind, before):
    show(f"<input type={kind} value={before} aria-label=Field>")
    assert not play(Type(at=FIELD, text="2024-02-31")).heard[0].ok
    assert page.input_value("input") == before


@pytest.mark.parametrize("modifier", ["ctrl", "cmd", "Meta", "Control"])
def test_ctrl_and_cmd_both_work(show, play, page, modifier):
    show("<input aria-label=Field value=old>")
    play(Click(at=FIELD), Hotkey(keys=[modifier, "A"]), Type(text="new"))
    assert page.input_value("input") == "new"


def test_key_names(show, play, page):
    show("<script>keys = []; onkeydown = e => keys.push(e.key)</script>")
    model = play(
        [
            Hotkey(keys=keys)
            for keys in (["esc"], ["page", "down"], ["arrowup"], ["return"], ["shift", "x"], ["f2"], ["warp"])
        ]
    )
    assert page.evaluate("keys") == ["Escape", "PageDown", "ArrowUp", "Enter", "Shift", "X", "F2"]
    assert 'no key called "warp"' in model.heard[-1].message


def test_typing_with_no_field_in_focus_says_so(show, play):
    show("<p>Nothing here")
    assert "no text field in focus" in play(Type(text="hello")).heard[0].message


def test_the_windows_key_is_not_ctrl(show, play, page):
    show("<script>onkeydown = event => window.heard = [event.code, event.metaKey, event.ctrlKey]</script>")
    play(Hotkey(keys=("win", "r")))
    assert page.evaluate("window.heard") == ["KeyR", True, False]
