"""A replay finishes only with the recorded outcome. tests/field has the same on real applications."""

import json
from pathlib import Path

import pytest
from support.eyes import at, centre

from browser_agent import GUIAgent, RunFailed, ScriptedModel, Target, events
from browser_agent.core.actions import Click, Finished, Type, Wait
from browser_agent.replay import player, record_or_play

FILE = Path("flow.json")
POST = "fetch('/report', {method: 'POST', body: JSON.stringify({amount: %s})})"
PAY = """<form onsubmit="%s; n.textContent = %s; return false"><label>Amount <input id=a></label>
<label>Currency <select><option>%s</select></label><button>Pay</button></form><p id=n role=status></p>"""
SENT = "`Sent ${(+a.value).toFixed(2)} EUR in 2 parts at ${new Date().toLocaleTimeString('de')}, order ${Date.now()}`"


def pay(write=POST % "a.value", message=SENT, currency="EUR"):
    return PAY % (write, message, currency)


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(player, "EFFECT_SECONDS", 0.4)
    monkeypatch.setattr(record_or_play, "_PAGE_SECONDS", 0)


@pytest.fixture
def run(show, operator, web):
    def run(html, task='type "{{sum}}" into Amount; click Pay', *moves, on_event=None, **values):
        show(html)
        web.reports.clear()
        agent = GUIAgent(operator, ScriptedModel(moves) if moves else None, on_event=on_event)
        variables = {"sum": "250", **values}
        return agent.run(task, variables=variables, recording=FILE, replay="strict" if FILE.exists() else "auto")

    return run


@pytest.mark.parametrize(
    ("html", "why"),
    [
        (pay(message=SENT.replace("+a.value", "0")), "Sent 0.00 EUR"),
        (pay(message=SENT.replace("2 parts", "3 parts")), "3 parts"),
        (pay(message="'Not sent'"), "Not sent"),
        (pay(write=""), "POST /report to be sent"),
        (pay(write=POST % 0), '"250" to be sent'),
        (pay(write=f"{POST % 'a.value'}; {POST % 'a.value'}"), "no more than once"),
        (pay(write=f"{POST % 'a.value'}; fetch('/all', {{method: 'DELETE'}})"), "no DELETE /all"),
        (pay(write=f"{POST % 'a.value'}; n.after('The ledger could not be reached')"), "no error"),
    ],
    ids=range(8),
)
def test_another_write_or_message_fails(run, html, why):
    run(pay())
    with pytest.raises(RunFailed, match=why):
        run(html)


def test_a_form_that_differs_is_not_sent(run, web):
    run(pay())
    with pytest.raises(RunFailed, match='"Currency" to be "EUR"; it is "USD"'):
        run(pay(currency="USD"), sum="7")
    assert web.reports == []


def test_a_number_follows_its_variable_and_others_are_then_left_open(run):
    run(pay())
    assert json.loads(FILE.read_text())["steps"][1]["expect"]["says"] == [
        "Sent {{sum}} EUR in 2 parts at <time>, order <id>"
    ]
    assert run(pay(message=SENT.replace("2 parts", "1 part")), sum="99.5").replay == "replayed"
    with pytest.raises(RunFailed, match=r"Sent 250\.00"):
        run(pay(message=SENT.replace("+a.value", "250")), sum="99.5")


CHANCE = """<script>setInterval(() => {
  if (n.textContent && !window.told) document.body.insertAdjacentHTML('beforeend', told = '<div role=alert>Our news?</div>');
  window.asking ??= fetch('/alive', {method: 'POST'}).then(() => { asking = null; });
}, 5);
addEventListener('submit', () => { fetch('/analytics/event', {method: 'POST'}); fetch('OTHER/x', {method: 'POST'}); })</script>"""


@pytest.mark.parametrize("order", [1, -1])
def test_chance_toasts_and_analytics_are_no_part_of_an_outcome(run, order):
    assert [run(html).replay for html in [pay() + CHANCE, pay()][::order]] == ["recorded", "replayed"]


def test_a_toast_during_a_wait_is_not_required(run):
    html = "<button onclick=\"this.after('Made')\">New</button>"
    toast = (
        "<script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<p role=alert>News?'), 1500)</script>"
    )
    run(html + toast, "Make one.", Click(at=Target(role="button", name="New")), Wait())
    assert "News" not in str(json.loads(FILE.read_text())["steps"]) and run(html, "Make one.").replay == "replayed"


def test_an_entry_must_arrive_in_the_other_list(run):
    html = """<select multiple aria-label=Free onchange="go.disabled = false" ondblclick="%s"><option>Sales</select>
    <button id=go disabled>Go</button><select multiple id=chosen aria-label=Chosen></select>"""
    run(html % "chosen.append(event.target)", "double-click Sales")
    with pytest.raises(RunFailed, match="Chosen: Sales"):
        run(html % "", "double-click Sales")


def test_checks_are_repeated(run):
    task = 'click Go; check that the table has 1 row; wait for "Busy" to disappear'
    html = "<button>Go</button><table>%s</table>"
    run(html % "<tr><td>A", task)
    with pytest.raises(RunFailed, match="2 rows"):
        run(html % "<tr><td>A<tr><td>B", task)


@pytest.mark.parametrize(("capital", "serves_others"), [("Paris", False), ("unknown", True)])
def test_a_value_that_the_model_worked_out_ties_the_recording(run, capital, serves_others):
    html, task = "<input aria-label=Land><input aria-label=Capital>", "Enter {{land}} and its capital, or unknown."
    fields = {"Land": "France", "Capital": capital}
    run(
        html,
        task,
        *(Type(at=Target(role="textbox", name=name), text=text) for name, text in fields.items()),
        land="France",
    )
    assert ("only_for" in json.loads(FILE.read_text())) != serves_others


def test_a_click_on_a_slider_is_its_value_in_any_layout(run, page):
    html = "<input type=range aria-label=Heat max=%d style='position:absolute;left:0;top:0;margin:0;width:1000px'>"
    run(html % 100, "Heat it.", Click(at=at(650, 8)))
    run(html % 200, "Heat it.")
    assert page.input_value("input") == "65"


def test_a_row_is_never_known_by_its_price_and_the_step_says_so(run, show, page):
    html = "<table><tr><td>Tea<td>$3.00<td><button>Drop</button><tr><td>Tea<td>$4.00<td><button>Drop</button></table>"
    show(html)
    heard = []
    run(
        html,
        "Drop the dear one.",
        Click(at=centre(page.locator("button").last)),
        Wait(seconds=0),
        on_event=heard.append,
    )
    [(step, notice)] = [
        (each.step, *each.decision.notices)
        for each in heard
        if isinstance(each, events.Decided) and each.decision.notices
    ]
    assert (step, "step 1 cannot be replayed" in notice, FILE.exists()) == (2, True, False)


def test_a_target_in_a_virtual_list_is_scrolled_to(run, web):
    html = """<div id=pane style="height:200px;overflow:auto"><div id=rows style="height:3000px;position:relative"></div></div>
    <script>(pane.onscroll = () => rows.innerHTML = Array.from({length: 9}, (_, n) => n + Math.floor(pane.scrollTop / 30)).filter(n => n < 100).map(n =>
    `<div role=row style="position:absolute;top:${n * 30}px"><span>Item ${n}</span> <button onclick="report(${n})">Drop</button></div>`).join(''))()</script>"""
    for name in ("Item 2", "Item 60"):
        run(html, 'click Drop in the row with "{{name}}"', name=name)
        assert web.heard(name[5:])


TOTALS = "<table><tr><th>Name<th>Total<tr><td>Ana Roy<td>12.40<tr><td>Ivo Park<td>%s</table>"


@pytest.mark.parametrize(
    ("html", "task", "said", "again"),
    [
        (TOTALS, "What is the total of {{who}}?", "88.16", "90.05"),
        (TOTALS, "What is the total of {{who}}?", "The total of Ivo Park is 88.16.", "The total of Ivo Park is 90.05."),
        ("<p>Due: $%s today", "How much do I owe?", "$88.16", "$90.05"),
        ("<dl><dt>Tax<dd>3.00<dt>Price<dd>%s</dl>", "Find the price", "88.16", "90.05"),
    ],
)
def test_an_answer_is_read_again_from_its_place(run, html, task, said, again):
    run(html % "88.16", task, Finished(answer=said), who="Ivo Park")
    assert run("<p>Welcome</p>" + html % "90.05", task, who="Ivo Park").answer == again
    with pytest.raises(RunFailed, match="not reused"):
        run(html % "unknown", task, who="Ivo Park")


def test_each_value_gets_its_own_answer(run):
    run(TOTALS % "88.16", "What is the total of {{who}}?", Finished(answer="88.16"), who="Ivo Park")
    assert run(TOTALS % "88.16", "What is the total of {{who}}?", who="Ana Roy").answer == "12.40"


def test_an_answer_that_depends_on_other_rows_is_not_read_from_a_place(run):
    run(TOTALS % "88.16", "What is the highest total?", Finished(answer="88.16"))
    with pytest.raises(RunFailed, match="not reused"):
        run(TOTALS % "1.00", "What is the highest total?")


def test_the_model_is_asked_for_an_answer_that_has_no_place(run, show, operator, endpoint):
    run(TOTALS % "88.16", "Who owes most?", Finished(answer="Ivo Park"))
    show(TOTALS % "1.00")
    endpoint.replies = ['{"value": "Ana Roy"}']
    assert GUIAgent(operator, endpoint.model()).run("Who owes most?", recording=FILE).answer == "Ana Roy"


def test_a_closing_remark_is_no_answer(run):
    run("<p>Order 1", "Look at the order.", Finished(answer="I have looked at it."))
    result = run("<p>Order 2", "Look at the order.")
    assert (result.answer, "not given" in result.notices[0]) == (None, True)


def test_a_new_row_shows_what_was_entered_and_what_followed_from_it(run):
    html = """<label>What <input id=w></label><label>Amount <input id=a></label><table id=t></table><p id=n role=status></p>
    <button onclick="%s; n.textContent = 'Added'; t.innerHTML = `%s`">Add</button>"""
    task, row = (
        'type "{{what}}" into What; type "{{sum}}" into Amount; click Add',
        "<tr><td>${w.value}<td>${a.value} (net)<td>Open",
    )
    run(html % (POST % "a.value", row), task, what="Tea")
    assert run(html % (POST % "a.value", row), task, what="Jam", sum="7.50").replay == "replayed"
    for broken in ("", row.replace("a.value", "25"), row.replace("Open", "Void")):
        with pytest.raises(RunFailed, match='row with "Tea"'):
            run(html % (POST % "a.value", broken), task, what="Tea")


def test_queued_writes_are_waited_for_to_the_last(show, steps):
    show("""<button onclick="save()">Save all</button><p id=n role=status></p><script>
    async function save() {
      for (let part = 1; part <= 15; part++) {
        await fetch('/report?late=.03', {method: 'POST', body: part});
        n.textContent = `Saved ${part} parts`;
      }
    }</script>""")
    result = steps("click Save all", recording=FILE)
    assert result.replay == "recorded"
    said = json.loads(FILE.read_text())["steps"][0]["expect"]["says"]
    assert said == ["Saved 15 parts"]
