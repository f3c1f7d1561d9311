import pytest

from browser_agent import GUIAgent, RunFailed, SettingsError
from browser_agent.core.seeing import shows
from browser_agent.models.steps import waiting

PAGE = """<title>Orders</title><label>Quantity <input value=1></label><label><input type=checkbox> Gift wrap</label>
<label>Product <select><option>Mug<option>Kettle</select></label><button disabled>Save</button><button>Delete</button>
<label>Note <input></label><fieldset><legend>Size</legend><label><input type=radio checked>Small</label></fieldset>
<table><thead><tr><th>Customer<th>Item<tbody><tr><td>Alice<td>Kettle<tr><td>Bob<td>Mug<tr><td>Bob Ray<td>Jug</table>
<h2>Billing</h2><p>Total: $120.99<h2>Shipping</h2><p>Not paid<ul><li>Bern<li>York</ul>
<dialog open style="position:static">Really?</dialog><button style="opacity:0">Ghost</button>
<p><i style="margin-right:20px">warning</i><span>Card declined</span><p><b>Re</b>funded
<p style="position:absolute;left:-9999px">Far away<div style="position:fixed;left:100%">Drawer</div>
<div style="height:20px;overflow:hidden"><div style="height:40px">Top</div>Cut off</div>
<div style="height:20px;overflow:auto"><div style="height:40px"></div>Further down</div>
<div style="display:flex"><span>$</span><span>45</span><span>.50</span></div>"""
TRUE = """the row with "Bob" shows "Mug"; the row with "Bob" does not show "Jug"; the first row shows "Alice"
the row with "Bob" and "Mug" is visible; the heading is "Billing"
the Billing section shows "$120.99"; "Not paid" is not visible in the Billing section; the dialog says "Really?"
the table has 3 rows; the table has at least two rows; the table does not have 2 rows; the list has 2 items
there are 2 buttons; there is 1 "Delete" button; there is no Cancel button; there is no row with "Dan"
the Quantity field has the value "1"; Quantity is 1; Quantity is not "10"; Product is "Mug"; Size is "Small"; Note is empty
"Mug" is selected in Product; the Save button is disabled; Delete is enabled; Gift wrap is not checked; Small is checked
the Delete button is visible; the Ghost button is not visible; the dialog is open; the row with "Alice" is visible
the URL contains "127.0.0.1"; the URL is "/"; the URL does not contain "/orders"; the page title is "Orders"
"Card declined"; "Refunded"; "Further down"; "$45.50"; "Far away" is not visible; the page does not show "Drawer"
"Cut off" is not visible; "Paid" is not visible"""
FALSE = """the row with "Bob" shows "Kettle"; the row with "Dan" does not show "Mug"; the Billing section shows "Bern"
the table has 2 rows; the table has more than 3 rows; the Returns section has 0 rows; there are no buttons
the Quantity field has the value "2"; the Colour field is not "red"; Product is "Kettle"; Quantity is empty
the Delete button is disabled; the Cancel button is not disabled; Gift wrap is checked; Express is not checked
the Cancel button is visible; the Delete button is not visible; there is no dialog; the URL contains "/orders"
the page title is "Order"; "Total: $120"; "Paid"; "Far away"; "Card declined" is not visible; "$45\""""


def statements(text):
    return [each for line in text.splitlines() for each in line.split("; ")]


@pytest.fixture
def holds(show, operator, monkeypatch):
    def holds(statement):
        try:
            GUIAgent(operator).expect(statement)
        except AssertionError:
            return False
        return True

    monkeypatch.setattr(waiting, "SECONDS", 0)
    show(PAGE)
    return holds


def test_true_statements_pass_and_false_ones_fail(holds):
    assert [each for each in statements(TRUE) if not holds(each)] == []
    assert [each for each in statements(FALSE) if holds(each)] == []


def test_a_failure_shows_what_was_expected_and_found(holds, steps):
    with pytest.raises(RunFailed, match=r'the row with "Bob" shows "Kettle".*Bob \| Mug'):
        steps('check Gift wrap; check that Gift wrap is checked; check that the row with "Bob" shows "Kettle"')


def test_a_check_waits(show, steps, page):
    show("<button disabled id=b>Go</button><script>setTimeout(() => b.disabled = false, 1200)</script>")
    steps("check that the Go button is enabled")
    assert page.is_enabled("button")


def test_a_description_goes_to_the_model_and_a_name_does_not(holds, operator, endpoint):
    with pytest.raises(SettingsError, match="vision model"):
        holds("the error banner is not visible")
    endpoint.replies = ['{"reason": "It is.", "verdict": "true"}']
    agent = GUIAgent(operator, endpoint.model())
    agent.expect("the sales chart is visible")
    agent.expect("the Cancel button is not visible")
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("text", "phrase", "is_shown"),
    [
        ("Sum: $45,000", "Sum: $45", False), ("Sum: 45 000", "Sum: 45", False), ("45 000", "000", False),
        ("-30 points", "30 points", False), ("−$30", "$30", False), ("0.5 kg", "5 kg", False), ("10:30", "10", False),
        ("It could not be saved", "saved", False), ("wasn't sent", "sent", False), ("未支付", "支付", False),
        ("Total: 120.", "Total: 120", True), ("INV-1001", "1001", True), ("45\t000", "45", True), ("No\tPaid", "Paid", True),
        ("Not paid\nPaid", "Paid", True), ("Total:\n$5", "Total: $5", True), ("Not paid", "not paid", True),
    ],
)  # fmt: skip
def test_numbers_are_whole_and_negations_count(text, phrase, is_shown):
    assert shows(text, phrase) == is_shown
