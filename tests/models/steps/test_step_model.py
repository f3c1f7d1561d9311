import pytest

from browser_agent import GUIAgent, RunFailed, SettingsError
from browser_agent.hosts.examples import PURCHASE
from browser_agent.models.steps import finder, model

HITS = "<script>onclick = e => document.title += e.target.closest('[id]')?.id ?? ''</script>"
TABLE = """<table><tr><th>Name<th>Actions
<tr><td>Kettle Pro<td><button id=pro>Delete</button><td><input type=checkbox id=pro-box>
<tr><td>Kettle<td><button id=plain>Delete</button><td><input type=checkbox id=plain-box></table>"""
TICK_FIRST = "<table><tr><th><th id=head>Name<tr><td><input type=checkbox id=box><td id=mug>Mug</table>"
PICKER = """<label for=gift>Gift</label>
<div id=frame style="border:1px solid;position:relative" onmousedown="gift.ariaExpanded = !(list.hidden = !list.hidden)">
<input id=gift role=combobox aria-controls=list readonly style="position:absolute;border:0;opacity:0">
<div style="position:relative">Pot</div></div><div id=list hidden><div id=entry onclick='frame.lastElementChild.textContent = textContent; list.hidden = true; gift.ariaExpanded = false'>Mug</div></div>"""
SECTIONS = "<h2>Billing</h2><p><button id=bill>Save</button></p><h2>Shipping</h2><p><button id=ship>Save</button></p>"


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(finder, "PATIENCE_SECONDS", 0.6)
    monkeypatch.setattr(model, "WAIT_SECONDS", 0.6)


@pytest.mark.parametrize(
    ("html", "step", "hit"),
    [
        ("<button id=a>Save draft</button><button id=b>Save</button>", "click save", "b"),
        (
            "<button id=a>Save draft</button><button id=b>Saved</button>",
            "Please tap on the button containing 'Save'.",
            "a",
        ),
        ("<a id=a href=#>Save</a><button id=b>Save</button>", "click the Save button", "b"),
        ("<a id=a href=#>Save</a><button id=b>Save</button>", 'click the link "Save"', "a"),
        ("<a id=a href=# style='border:1px solid'>Save</a>", "press the Save button", "a"),
        ("<h1>Sign in</h1><button id=a>Sign in</button>", "click Sign in", "a"),
        ("<button id=a>Don’t ask</button>", "click DON'T ASK", "a"),
        ("<button id=a aria-label=Close>×</button>", "click “Close”", "a"),
        ("<button id=a>Now; and then click</button>", 'click "Now; and then click"', "a"),
        ("<button id=a>Name</button><button id=b>First name</button>", "click First name", "b"),
        ("<button id=a>Next</button>", "press Next", "a"),
        ("<input type=submit id=a value=Go>", "hit Go", "a"),
        ("<p id=a>Drag files here to upload them", 'click the text containing "Drag files here"', "a"),
        ("<p id=a>Ada Lovelace", "click the text containing Lovelace", "a"),
        ("<p>Read <span id=a>the terms</span> first", "click the terms", "a"),
        ("<button id=a hidden>Go</button><button id=b style='margin-top:3000px'>Go</button>", "click Go", "b"),
        (
            "<button id=a>OK</button><dialog id=d><button id=b>OK</button></dialog><script>d.showModal()</script>",
            "click OK",
            "b",
        ),
        ("<label>Search <input></label><button id=a>Search</button>", "click Search", "a"),
        (TABLE, 'click Delete in the row with "Kettle"', "plain"),
        (TABLE, "click the Delete button for Kettle Pro", "pro"),
        (TABLE, "click the second Delete button", "plain"),
        (TABLE, "click Delete in the first row", "pro"),
        (TABLE, 'tick the checkbox in the "Kettle" row', "plain-box"),
        (TABLE, 'select the row with "Kettle"', "plain-box"),
        (TABLE, "click Kettle's Delete button", "plain"),
        (TICK_FIRST, "tick the checkbox next to Mug", "box"),
        ("<span title='Next page'><button id=a>›</button></span>", "click Next page", "a"),
        (TICK_FIRST, "click Mug", "mug"),
        (TICK_FIRST, "double-click Mug", "mugmug"),
        (TICK_FIRST, "click the Name column header", "head"),
        (TICK_FIRST + PICKER, 'choose "Mug" from Gift', "frameentry"),
        (TICK_FIRST + PICKER, 'click Gift; choose "Mug" from Gift', "frameentry"),
        ("<input id=a type=checkbox><ul><li><input id=b type=checkbox></ul>", "tick the checkbox in the list", "b"),
        ("<button id=a>Billing</button><b role=tab id=b>Billing</b>", "switch to the Billing tab", "b"),
        ("<dialog open><button id=a aria-label=Close></button></dialog>", "close the dialog; click the X button", "aa"),
        (
            "<div>Tea<p><input type=radio> Yes <input type=radio> No</div>"
            "<div>Milk<p><input type=radio id=a> Yes <input type=radio> No</div>",
            "choose Yes from Milk",
            "a",
        ),
        (
            "<div role=listbox aria-label=Tags aria-multiselectable=true><p role=option id=a aria-selected=true>Red"
            "<p role=option id=b aria-selected=false onclick=ariaSelected=true>Blue</div>",
            "choose Red from Tags; choose Blue from Tags",
            "b",
        ),
        (SECTIONS, "click Save in the Shipping section", "ship"),
        (
            "<div><div><b>Mug</b><button id=a>Add</button></div><div><b>Pot</b><button id=b>Add</button></div></div>",
            "click Add next to Pot",
            "b",
        ),
        (
            "<button id=a>A</button><button id=b>B</button><button id=c>C</button>",
            "1. click A, then click B and click C",
            "abc",
        ),
        (
            "<script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<button id=a>Late</button>'), 520)</script>",
            "wait 0.3 s; click Late",
            "a",
        ),
    ],
)
def test_targets(show, steps, page, html, step, hit):
    show(html + HITS)
    steps(step)
    assert page.title() == hit


@pytest.mark.parametrize(
    ("html", "step", "reason"),
    [
        (TABLE, "click Delete", 'fits 2 elements: button "Delete" in "Kettle Pro", button "Delete" in "Kettle"'),
        (TABLE, 'click Delete in the row with "Toaster"', "there is no"),
        (TABLE, "click the third Delete button", "there are only 2"),
        ("<button id=a>Cancel</button><button id=b>Submit</button>", "click Sumbit", 'Nearest: button "Submit"'),
        ("<button id=a>Unsubscribe</button>", "click Subscribe", "there is no"),
        ("<p id=a>Click Continue when ready", 'click "Continue"', "there is no"),
        ("<p id=a>Tap the big green arrow", "click the big green arrow", "there is no"),
        ("<button id=a>Buy</button>", "click Buy if it is cheap", "there is no"),
        ("<button id=a disabled>Pay</button>", "click Pay", "is disabled"),
        ("<button id=a class=red>Pay</button><div class=red>Cookies</div>", "click Pay", 'covered by "Cookies"'),
        ("<select aria-label=Size><option>S<option>M</select>", 'choose "XL" from Size', 'no entry "XL"'),
        ("<input aria-label=Code maxlength=3>", 'type "12345" into Code', 'holds "123", not "12345"'),
        ("<input aria-label=Code readonly>", 'type "1" into Code', "is read-only"),
        ("<p>Text", 'type "hello"', "no text field"),
        ("<label><input type=checkbox onclick='return false'>Agree</label>", "tick Agree", "did not change"),
        ("<input aria-label=Name>", 'type "Ada" into Name; wait for "Ada"', "did not appear"),
        ("<p>Unsaved", 'wait for "Saved"', "did not appear"),
        ("<button onclick=\"confirm('Sure?')\">Wipe</button>", "click Wipe", 'asks "Sure?"'),
    ],
)
def test_what_cannot_be_done_fails_and_says_why(show, steps, page, html, step, reason):
    show(html + HITS)
    with pytest.raises(RunFailed) as failure:
        steps(step)
    assert reason in failure.value.result.reason
    assert page.title() == ""


@pytest.mark.parametrize(
    "field",
    [
        "<label for=f>E-mail: *</label><input id=f value=old>",
        "<input id=f placeholder=E-mail value=old>",
        "<table><tr><td>E-mail<td><input id=f value=old></table>",
        "<div><span>E-mail</span><div><textarea id=f>old</textarea></div></div>",
    ],
)
@pytest.mark.parametrize(
    "step", ['type "new; then more" into E-mail', "fill in the e-mail field with 'new; then more'"]
)
def test_typing_replaces_a_fields_content(show, steps, page, field, step):
    show(f"<p><input aria-label='E-mail again'></p>{field}")
    steps(step)
    assert page.input_value("#f") == "new; then more"


def test_words_outside_a_list_are_not_its_entry(show, steps, page):
    show(TICK_FIRST + PICKER.replace("Mug", "Cup") + HITS)
    with pytest.raises(RunFailed, match='no entry "Mug"; it has "Cup"'):
        steps('choose "Mug" from Gift')
    assert page.title() == "frame"


def test_searching_and_a_slider_whose_input_is_clipped(show, steps, page):
    show("""<form onsubmit="document.title = q.value; return false"><input id=q placeholder="Search teas"></form>
    <div style="height:20px"><input id=v type=range aria-label=Volume style="position:absolute;clip:rect(0 0 0 0)"></div>""")
    steps('search for "green"; set Volume to 70')
    assert (page.title(), page.input_value("#v")) == ("green", "70")


def test_ticking_is_idempotent_and_radios_are_chosen(show, steps, page):
    show("""<label><input type=checkbox id=a checked>News</label><input type=checkbox id=b checked> Offers
    <fieldset><legend>Size</legend><label><input type=radio name=s id=c>Small</label><label><input type=radio name=s>Large</label></fieldset>""")
    steps('check News; untick Offers; uncheck Offers; choose "Small" from Size')
    assert [page.is_checked(f"#{name}") for name in "abc"] == [True, False, True]


@pytest.mark.parametrize(
    "task",
    [
        "Buy the cheapest kettle",
        "click Go; find out what it costs",
        "Check whether it is in stock",
        "click Go; type the total into Sum",
    ],
)
def test_a_task_that_is_not_steps_needs_a_vision_model_before_anything_is_clicked(show, steps, page, task):
    show("<button id=a>Go</button>" + HITS)
    with pytest.raises(SettingsError, match=r"needs a vision model.\n.*--model"):
        steps(task)
    assert page.title() == ""


def test_a_purchase(fixture_site, steps, page):
    steps(f"go to {fixture_site.url}\n{PURCHASE.steps}")
    [order] = fixture_site.state(page)["orders"]
    assert (order["items"], order["country"]) == ({"Kettle": 1}, "France")


def test_the_back_office(fixture_site, steps, page):
    page.goto(fixture_site.url)
    steps("""go to /admin; type "demo" into Username; type "open-sesame" into Password; press Enter
    click Restock in the row with "Kettle"; click Delete in the row with "Mug"; accept the dialog
    click Delete in the row with "Teapot"; dismiss the dialog; reload""")
    stock = {item["name"]: item["stock"] for item in fixture_site.state(page)["inventory"]}
    assert (stock["Kettle"], "Mug" in stock, "Teapot" in stock) == (50, False, True)


def test_the_awkward_widgets(fixture_site, operator, page, tmp_path):
    (tmp_path / "note.txt").write_text("hello")
    page.goto(f"{fixture_site.url}/widgets")
    GUIAgent(operator, files=["note.txt"]).run("""choose "Japan" from Destination
    type "2030-01-02" into Delivery date; type "14:30" into Delivery time; set Lid colour to "#ff0000"
    type "Sencha" into Favourite tea; set Temperature to 85; tick Gift wrap; choose "Dark" from Roast
    choose "Bern" from City; type "2025550123" into Phone; type "123456" into Digit 1; type "Fragile" into Notes
    hover over Account; click Invoices; double-click "Double-click me"; right-click "Right-click me"; click Duplicate
    drag Parcel to Shipped; click Open dialog; type "Tea time" into Engraving; click Save in the dialog
    click Show alert; click Show confirm; press Enter; click Show prompt; answer the prompt with "Oolong"
    click Shadow button; upload "note.txt" to Attachment; type "TEA10" into Coupon; click Apply coupon
    click Accept warranty; click Open care guide; wait for "every 6 weeks"; close the tab; scroll to the top""")
    widgets = fixture_site.state(page)["widgets"]
    assert widgets.pop("upload")["text"] == "hello"
    assert widgets == {
        "select": "Japan", "date": "2030-01-02", "time": "14:30", "colour": "#ff0000", "datalist": "Sencha",
        "range": 85,
        "checkbox": True, "combobox": "Dark", "autocomplete": "Bern", "phone": "(202) 555-0123", "code": "123456",
        "editor": "Fragile", "hover": "Invoices", "double_click": True, "context_menu": "Duplicate", "drag": "Shipped",
        "dialog": "Tea time", "alert": True, "confirm": True, "prompt": "Oolong", "shadow": True, "iframe": "TEA10",
        "scroll": True, "new_tab": True,
    }  # fmt: skip
    assert page.evaluate("scrollY") == 0


def test_expanding_is_idempotent(show, steps, page):
    show("<details><summary>More</summary>Text</details>")
    steps("expand More; expand More")
    assert page.evaluate("document.querySelector('details').open")


def test_a_scripted_slider_is_set_with_its_keys(show, steps, page):
    show(
        "<div role=slider tabindex=0 aria-label=Heat aria-valuenow=50 class=red onkeydown=\"ariaValueNow -= event.key == 'ArrowLeft' ? 5 : -5\"></div>"
    )
    steps("set Heat to 35")
    assert page.get_attribute("div", "aria-valuenow") == "35"
    with pytest.raises(RunFailed, match="cannot be set to 42"):
        steps("set Heat to 42")


def test_steps_that_do_not_satisfy_verify_are_rejected(show, steps):
    show("<a href=#>Cart (2)</a><button>Add to cart</button>")
    with pytest.raises(RunFailed, match="rejected"):
        steps("click Cart", verify=lambda page: False)
