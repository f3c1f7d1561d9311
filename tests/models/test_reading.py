"""Reading, finding and noting, and questions about pages too long for one request."""

import json
import re

import pytest
from pydantic import BaseModel
from support.endpoint import completion, marks_reply, refusal

from browser_agent import GUIAgent, ModelError, Target
from browser_agent.core.actions import Click, Find, Hotkey, Read, Type
from browser_agent.models import page_study

DONE = marks_reply({"action": "finished"})
LONG = (
    "<details><summary>Top</summary>needle</details><p style=opacity:0>needle<p>Néedle"
    + "<p>Filler" * 200
    + "<p id=a>A needle here"
    + "<p>Filler" * 200
    + "<p id=b>The <b>Need</b>le again"
)
IN_VIEW = "[a, b].filter(p => p.getBoundingClientRect().top > 0 && p.getBoundingClientRect().top < innerHeight).map(p => p.id)"
ROW = r"(A\d{4})[\s|]+(Customer \d+)[\s|]+(paid|FAILED)"


def orders(count, failed=None):
    """Each row takes three lines, so that a seam could fall inside one."""
    rows = (
        f"<tr><td><div>A{at:04}</div><td><div>Customer {at}</div><td><div>{'FAILED' if at == failed else 'paid'}</div>"
        for at in range(count)
    )
    return "<h1>Orders</h1><table><thead><tr><th>Number<th>Who<th>State<tbody>" + "".join(rows) + "</table>"


@pytest.fixture
def agent(operator, endpoint):
    return GUIAgent(operator, endpoint.model("other"))


def test_a_page_is_read_in_parts_with_secrets_hidden(show, play):
    show(orders(400) + "<p>Key: dummy-Key-4711")
    model = play(Read(), Read(part=2), Read(part=3), secrets={"KEY": "dummy-Key-4711"})
    first, second, third = (step.outcomes[0] for step in model.result.steps[:3])
    assert len(re.findall(ROW, first.page_text)) + len(re.findall(ROW, second.page_text)) == 400
    assert second.page_text.endswith("Key: {{KEY}}") and "last part is 2" in third.message


def test_find_goes_from_match_to_match(show, play, page):
    show(LONG)
    for times, expected in enumerate("aba", 1):
        play(*[Find(text="needle")] * times)
        assert page.evaluate(IN_VIEW) == [expected]


def test_find_cannot_spell_out_a_secret(show, play):
    show("<p>dummy-Key-4711")
    assert "not on the page" in str(play(Find(text="dummy-K"), secrets={"KEY": "dummy-Key-4711"}).heard)


def test_ctrl_f_works_as_for_a_person(show, play, page):
    show("<input autofocus>" + LONG)
    play(Hotkey(keys=("ctrl", "f")), Type(text="needle"), Hotkey(keys=("enter",)), Hotkey(keys=("esc",)))
    assert page.evaluate(IN_VIEW) == ["b"] and page.input_value("input") == ""


def test_a_page_with_its_own_search_keeps_ctrl_f(show, play, page):
    show(
        "<input id=q><script>onkeydown = e => { if (e.ctrlKey && e.key == 'f') { e.preventDefault(); q.focus() } }</script>"
    )
    play(Hotkey(keys=("ctrl", "f")), Type(text="needle"))
    assert page.input_value("input") == "needle"


def test_the_page_that_a_link_opens_can_be_read_in_the_same_step(show, agent, endpoint):
    show("<a href=/next>Next</a>", next="<p>Second page")
    endpoint.replies = [marks_reply({"action": "click", "mark": 1}, {"action": "read"}), DONE]
    agent.run("Read on.")
    assert "Second page" in endpoint.requests[1].text


def test_a_note_outlives_the_history_and_reaches_the_answer(show, agent, endpoint):
    show("<button onclick='this.textContent++'>0</button><p>Only here")
    click = marks_reply({"action": "click", "mark": 1})
    first = marks_reply({"action": "read"}, {"action": "note", "text": "The code is " + "x" * 200 + "4711"})
    endpoint.replies = [first, *[click] * 32, DONE, '{"value": 4711}']
    assert agent.run("Count, and give the code.", output=int).answer == 4711
    assert all("x4711" in request.text for request in endpoint.requests[1:])
    assert "Only here" in endpoint.requests[1].text and "Only here" not in endpoint.requests[-2].text


def lister(most_rows=10**6, most_characters=10**6):
    def answer(request):
        rows = [" ".join(row) for row in re.findall(ROW, request.text)]
        if len(request.text) > most_characters:
            return refusal(400, "This model's maximum context length is 4096 tokens.")
        return completion("[", "length") if len(rows) > most_rows else json.dumps({"value": rows})

    return answer


@pytest.mark.parametrize(("count", "limits"), [(1500, {}), (100, {"most_rows": 30}), (400, {"most_characters": 6000})])
def test_no_row_is_lost_or_doubled_at_a_seam(show, agent, endpoint, count, limits):
    show(orders(count))
    endpoint.otherwise = lister(**limits)
    assert agent.extract("every order", list[str]) == [f"A{at:04} Customer {at} paid" for at in range(count)]
    assert "Number | Who | State" in endpoint.requests[-1].text


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(page_study, "PART_CHARACTERS", 1000)


def test_lists_are_joined_and_the_rest_is_concluded(show, agent, endpoint, small_parts):
    class Summary(BaseModel):
        numbers: list[str]
        count: int

    def answer(request):
        numbers = re.findall(r"A\d{4}", request.text)
        count = sum(map(int, re.findall(r"(\d+) rows", request.text)))
        return json.dumps({"numbers": numbers, "findings": f"{len(numbers)} rows", "count": count})

    show(orders(100))
    endpoint.otherwise = answer
    assert agent.extract("the orders", Summary) == Summary(numbers=[f"A{at:04}" for at in range(100)], count=100)


def test_a_ranking_is_not_a_join(show, agent, endpoint, small_parts):
    show(orders(100))
    endpoint.otherwise = lambda request: json.dumps(
        {"value": re.findall(r"A\d{4}", request.text)[-2:], "needs_whole_page": True}
    )
    assert agent.extract("the two highest numbers", list[str]) == ["A0098", "A0099"]


def test_a_verdict_covers_every_part(show, agent, endpoint, small_parts):
    endpoint.otherwise = lambda request: json.dumps({"reason": "So.", "verdict": "FAILED" not in request.text})
    show(orders(100))
    agent.expect("every order is paid")
    show(orders(100, failed=93))
    with pytest.raises(AssertionError):
        agent.expect("every order is paid")


def test_beyond_the_limit_nothing_is_answered(show, agent, endpoint):
    show("<p>" + "word " * 110_000)
    with pytest.raises(ModelError, match="500,000 characters"):
        agent.extract("the words", list[str])
    assert not endpoint.requests


def test_the_caret_is_where_it_was_after_a_search(show, play, page):
    show("<input autofocus>" + LONG)
    play(Type(text="keep needle"), Find(text="needle"), Type(text="!"))
    assert page.input_value("input") == "keep needle!"


def test_a_search_that_loads_something_is_replayed(show, play):
    lazy = "new IntersectionObserver(([e]) => e.isIntersecting && a.insertAdjacentHTML('afterend', '<button onclick=remove()>Buy</button>')).observe(a)"
    for verdict in ("recorded", "replayed"):
        show(f"{LONG}<script>{lazy}</script>")
        model = play(Find(text="needle"), Click(at=Target(role="button", name="Buy")), recording="r.json")
        assert model.result.replay == verdict


def test_a_secret_is_not_cut_in_two_by_a_seam(show, play):
    show("<p>" + "word " * 1596 + "correct horse battery staple zebra" + " word" * 50)
    steps = play(Read(), Read(part=2), secrets={"KEY": "correct horse battery staple zebra"}).result.steps
    assert "zebra" not in steps[0].outcomes[0].page_text + steps[1].outcomes[0].page_text


@pytest.mark.parametrize(
    ("around", "record"),
    [
        ("<dl>{}</dl>", "<dt>A{0:04}<dd>Customer {0}<dd>paid"),
        ("{}", "<h3>A{0:04}</h3><p>Customer {0}<p>paid"),
        ("<table>{}</table>", "<tr><td>A{0:04}<td>Customer {0}<tr><td colspan=2>paid"),
        ("<pre>{}</pre>", "A{0:04} Customer {0} paid\n"),
    ],
)
def test_records_with_no_element_of_their_own_stay_whole(show, agent, endpoint, small_parts, around, record):
    show("<h2>Paid</h2><p>None<h2>Overdue</h2>" + around.format("".join(map(record.format, range(150)))))
    endpoint.otherwise = lister()
    assert len(agent.extract("the overdue orders", list[str])) == 150
    assert "Overdue" in endpoint.requests[-1].text and "Paid" not in endpoint.requests[-1].text


def test_nested_and_optional_lists_are_gathered_too(show, agent, endpoint, small_parts):
    class Order(BaseModel):
        number: str

    class Table(BaseModel):
        rows: list[Order] | None

    class Page(BaseModel):
        table: Table
        warnings: list[str] = []

    show(orders(100))
    endpoint.otherwise = lambda request: json.dumps(
        {"table.rows": [{"number": each} for each in re.findall(r"A\d{4}", request.text)]}
    )
    assert agent.extract("the orders", Page) == Page(table=Table(rows=[Order(number=f"A{at:04}") for at in range(100)]))
