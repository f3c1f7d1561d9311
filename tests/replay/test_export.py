import ast
import re
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect
from support.browsers import cli
from support.eyes import at

from browser_agent import GUIAgent
from browser_agent.core.actions import Click
from browser_agent.hosts.examples import PURCHASE
from browser_agent.replay.export import export
from browser_agent.replay.recording import load
from fixtures_site import FixtureSite

WIDGETS = """choose "Japan" from Destination; type "03/15/2030" into Delivery date; set Temperature to 85
tick Gift wrap
choose "Dark" from Roast; type "2025550123" into Phone; type "123456" into Digit 1; hover over Account; click Invoices
double-click "Double-click me"; right-click "Right-click me"; click Duplicate; drag Parcel to Shipped
click Show prompt; answer the prompt with "Oolong"; click Shadow button; type "TEA10" into Coupon; click Apply coupon
upload "note.txt" to Attachment; click Download price list; click Open care guide
close the tab; click Show confirm; dismiss the dialog"""
BACK_OFFICE = """type "{{user}}" into Username; type "{{KEY}}" into Password; press Enter
click Restock in the row with "{{item}}"; click Delete in the row with "Mug"; accept the dialog"""


def run_exported(code, page):
    scope = {}
    exec(code, scope)
    scope["test_flow"](page)


def outcome(state):
    return {**state, "orders": [order["items"] for order in state["orders"]]}


@pytest.mark.parametrize(
    ("start", "task"),
    [("/", PURCHASE.steps), ("/widgets", WIDGETS), ("/login", BACK_OFFICE)],
    ids=["purchase", "widgets", "back office"],
)
def test_a_replay_and_an_exported_test_do_what_the_run_did(
    fixture_site, operator, page, new_context, monkeypatch, start, task
):
    Path("note.txt").write_text("hello")
    monkeypatch.setenv("KEY", "open-sesame")
    values = {"user": "demo", "item": "Kettle"}
    agent = GUIAgent(operator, variables=values, secrets={"KEY": "open-sesame"}, files=["note.txt"])
    page.goto(fixture_site.url + start)
    assert agent.run(task, recording="flow.json").replay == "recorded"
    done = outcome(fixture_site.state(page))

    with FixtureSite() as site:
        page.goto(site.url + start)
        assert agent.run(task, recording="flow.json").replay == "replayed"
        assert outcome(site.state(page)) == done

    with FixtureSite() as site:
        code = export(load(Path("flow.json")), "flow", site.url, values)
        run_exported(code, exported_page := new_context().new_page())
        exported_page.wait_for_timeout(200)
        assert outcome(site.state(exported_page)) == done
    assert "open-sesame" not in code and "nth-child" not in code
    assert code.count("def ") == 1 and not re.search(r"\.filter\(.*\.filter\(", code)
    assert all(len(each) < 100 for each in re.findall(r'compile\(r"[^"]*"', code))


def test_text_from_a_page_stays_a_string_literal(show, play, page, web):
    hostile = '"); import os; os.abort() # \\ """ {x} {{y}}'
    show(
        f"<button class=red id=b></button><p id=n role=status></p><script>b.ariaLabel = {hostile!r}; b.onclick = () => {{ n.textContent = b.ariaLabel; report(1) }}</script>"
    )
    play(Click(at=at(330, 215)), recording="flow.json")
    done = cli("export", "flow.json", "--url", web.url)
    assert hostile in [node.value for node in ast.walk(ast.parse(done.stdout)) if isinstance(node, ast.Constant)]
    run_exported(done.stdout, page)
    assert web.heard("1", "1")


def test_the_command_line_records_and_replays(web):
    web.pages["/"] = "<input aria-label=Name><button onclick='report(previousSibling.value)'>Send</button>"
    for name, how in (("Ada", "recorded"), ("Bob", "replayed")):
        done = cli(
            "run",
            'type "{{name}}" into Name; click Send',
            "--url",
            web.url,
            "--var",
            f"name={name}",
            "--recording",
            "flow.json",
        )
        assert (done.returncode, how in done.stderr) == (0, True)
    assert web.heard("Ada", "Bob")


@pytest.mark.parametrize(
    ("before", "after", "answer"),
    [
        ("n.textContent = 'Saved'", "n.textContent = 'Not Saved'", ""),
        ("n.innerHTML = `Order <b>${Date.now()}</b> sent`", "n.textContent = 'Order not sent'", ""),
        ("confirm('Delete 1 file?')", "confirm('Delete the account?') && report('deleted')", "; accept the dialog"),
        ("fetch('/save')", "fetch('/broken')", ""),
    ],
)
def test_an_exported_test_fails_on_another_outcome(show, steps, page, web, before, after, answer):
    web.pages["/broken"] = lambda request: (500, {}, "")
    html = '<button onclick="{}">Go</button><p id=n></p>'
    show(html.format(before))
    steps("click Go" + answer, recording="flow.json")
    code = export(load(Path("flow.json")), "flow", web.url, {})
    run_exported(code, page)
    show(html.format(after))
    expect.set_options(timeout=300)
    page.set_default_timeout(2000)
    with pytest.raises((AssertionError, PlaywrightTimeout)):
        run_exported(code, page)
    assert web.reports == []


def test_checks_become_assertions(show, steps, page, web):
    html = """<title>Shop</title><label>Qty <input value=%s></label><button disabled>Save</button>
    <table><tr><th>Name<th>Item<tr><td>Bob<td>Mug</table>"""
    show(html % 1)
    steps(
        """check that the row with "Bob" shows "Mug"; check that the table has 1 row; check that Save is disabled
        check that the Cancel button is not visible; check that the page title is "Shop"; check that Qty is 1
        check that the URL is "/"; check that "Error" is not visible; wait for "Bob\"""",
        recording="flow.json",
    )
    code = export(load(Path("flow.json")), "flow", web.url, {})
    run_exported(code, page)
    show(html % 2)
    expect.set_options(timeout=1000)
    with pytest.raises(AssertionError, match="to have Value"):
        run_exported(code, page)
