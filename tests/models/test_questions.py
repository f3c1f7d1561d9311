import json

import pytest
from pydantic import BaseModel
from support.endpoint import FINISHED, marks_reply, refusal
from support.eyes import BLUE, box_of, where

from browser_agent import GUIAgent, ModelError, RunFailed, SettingsError, TargetError
from browser_agent.models.steps import waiting

TALL = "<h1>Cart</h1><div style='height:1500px'></div><p>Total: 29 <input value=typed><div class=blue style='top:1600px'></div>"
ROWS = "<table><tr><td>Kettle<td><button id=a class=red style='position:static'>Delete</button><tr><td>Mug<td><button id=b>Delete</button></table>"


class Cart(BaseModel):
    total: int


@pytest.fixture
def agent(operator, endpoint):
    return GUIAgent(operator, endpoint.model())


def test_extract_sees_the_whole_page_and_leaves_it_where_it_was(show, agent, endpoint, page):
    show(TALL)
    page.evaluate("scrollTo(0, 200)")
    endpoint.replies = ['Here it is:\n```json\n{"total": 29}\n```']
    assert agent.extract("the cart", Cart) == Cart(total=29)
    [request] = endpoint.requests
    assert "Total: 29 [typed]" in request.text
    assert box_of(request.images[-1], BLUE)
    assert (page.evaluate("scrollY"), agent.usage.calls) == (200, 1)


def test_what_extract_sends_is_bounded(show, agent, endpoint):
    show("<p>Some words on a line of their own" * 5000)
    endpoint.otherwise = lambda request: json.dumps({"value": ["a"] * request.text.count("Some words")})
    assert len(agent.extract("the words", list[str])) == 5000
    assert max(len(request.text) for request in endpoint.requests) < 32_000


def test_extract_retries_with_the_error_and_without_a_refused_schema(show, agent, endpoint):
    show(TALL)
    endpoint.replies = [refusal(400, "response_format is not supported"), '{"total": "lots"}', '{"total": 29}']
    assert agent.extract("the cart", Cart).total == 29
    assert "total: Input should be a valid integer" in endpoint.requests[2].text
    assert ["response_format" in request.body for request in endpoint.requests] == [True, False, False]
    endpoint.otherwise = "Twenty-nine."
    with pytest.raises(ModelError, match="no valid answer in 3 tries"):
        agent.extract("the cart", Cart)


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        ('{"reason": "It says 29.", "verdict": "true"}', None),
        ('{"reason": "It says 30.", "verdict": "false"}', "It says 30."),
        ('{"reason": "No total.", "verdict": "unclear"}', "no clear verdict"),
        ("Probably true!", "no clear verdict"),
    ],
)
def test_expect(show, agent, endpoint, reply, failure):
    show("<p>Total")
    endpoint.otherwise = reply
    if failure:
        with pytest.raises(AssertionError, match=failure):
            agent.expect("the total is 29")
    else:
        assert agent.expect("the total is 29") is None


def test_a_run_gives_a_typed_answer(show, agent, endpoint):
    show("<p>Total: 29")
    endpoint.replies = [FINISHED, '{"total": 29}']
    result = agent.run("Find the total.", output=Cart)
    assert (result.answer, result.usage.calls) == (Cart(total=29), 2)
    endpoint.replies, endpoint.otherwise = [FINISHED], "{}"
    with pytest.raises(RunFailed, match="no valid answer"):
        agent.run("Find the total.", output=Cart)


def test_locate_gives_a_locator_that_outlives_a_reordering_and_clicks_nothing(show, agent, endpoint, page):
    show("<div style='height:900px'></div>" + ROWS + "<script>onclick = () => document.title = 'clicked'</script>")

    def point(request):
        at = where(request.images[-1])
        return f"Action: click(start_box='({round(at.x * 1288)},{round(at.y * 728)})')"

    endpoint.replies = ["Action: scroll(direction='down')", point]
    locator = agent.locate("the button that removes the kettle")
    page.evaluate("a.closest('tbody').append(a.closest('tr'))")
    assert (locator.get_attribute("id"), page.title()) == ("a", "")
    with pytest.raises(TargetError, match="was not found"):
        agent.locate("a unicorn")


@pytest.mark.parametrize(
    ("html", "words"),
    [
        (ROWS.replace("id=b", "id=it"), 'Delete in the row with "Mug"'),
        ("<p>Name <input id=it><p>Town <input>", "the Name field"),
        ("<div><b>Mug</b><a href=#>Add</a></div><div><b>Pot</b><a id=it href=#>Add</a></div>", "Add next to Pot"),
        ("<iframe title=Inner src=/inner></iframe>", "Pay"),
        ("<button>Go</button><button id=it>Go</button>", "the second Go button"),
    ],
)
def test_the_built_in_model_locates(show, operator, html, words):
    show(html, inner="<button id=it>Pay</button>")
    assert GUIAgent(operator).locate(words).get_attribute("id") == "it"


def test_the_built_in_model_expects_quoted_text_and_says_what_needs_a_vision_model(show, operator, monkeypatch):
    monkeypatch.setattr(waiting, "SECONDS", 0.1)
    show(TALL)
    agent = GUIAgent(operator)
    for true in ('"total: 29"', 'the page shows "Cart"', '"Error" is not visible'):
        agent.expect(true)
    for false in ('"Total: 2"', 'the page does not show "Cart"'):
        with pytest.raises(AssertionError):
            agent.expect(false)
    for ask in (
        lambda: agent.expect('"Cart" is in red'),
        lambda: agent.extract("total", Cart),
        lambda: agent.run("click Cart", output=Cart),
    ):
        with pytest.raises(SettingsError, match="needs a vision model"):
            ask()


def plan(*subtasks):
    return json.dumps({"subtasks": subtasks})


def test_a_planner_splits_the_task_and_plans_again_after_a_failure(show, operator, endpoint, page):
    show("<button onclick='document.title += 1'>One</button><button onclick='document.title += 2'>Two</button>")
    done = marks_reply({"action": "finished", "answer": "did it"})
    endpoint.replies = [
        plan("Press one.", "Press three."),
        marks_reply({"action": "click", "mark": 1}, {"action": "finished"}),
        marks_reply({"action": "give_up", "reason": "There is no three."}),
        plan("Press two."),
        marks_reply({"action": "click", "mark": 2}),
        done,
    ]
    result = GUIAgent(operator, endpoint.model("llava"), planner=endpoint.model("planner")).run("Press both.")
    assert (page.title(), result.answer, result.usage.calls) == ("12", "did it", 6)
    again = endpoint.requests[3]
    assert (again.body["model"], again.images) == ("planner", [])
    assert "Press one. (done)" in again.text and "There is no three." in again.text


def test_planning_again_is_bounded(show, operator, endpoint):
    show("<p>Empty")
    endpoint.otherwise = lambda request: plan("Try.") if request.body["model"] == "planner" else "No idea."
    with pytest.raises(RunFailed, match="failed after 3 plans"):
        GUIAgent(operator, endpoint.model("llava"), planner=endpoint.model("planner")).run("Do it.")


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("<div style='height:0;overflow:hidden'><p>Saved</p></div>", False),
        ("<div style='height:0;overflow:hidden;position:relative'><p style='position:absolute'>Saved</p></div>", False),
        ("<details><summary>More</summary>Saved</details>", False),
        ("<div hidden=until-found>Saved</div>", False),
        ("<details open><summary>More</summary>Saved</details>", True),
        ("<div style='height:0'>Saved</div>", True),
        ("<div style='height:0;overflow:hidden'><p style='position:fixed'>Saved</p></div>", True),
        ("<div style='overflow:hidden'><p style='position:absolute'>Saved</p></div>", True),
    ],
)
def test_text_in_a_collapsed_panel_is_not_shown(show, operator, monkeypatch, html, shown):
    monkeypatch.setattr(waiting, "SECONDS", 0)
    show(html)
    true, false = ('"Saved" is visible', '"Saved" is not visible')[:: 1 if shown else -1]
    GUIAgent(operator).expect(true)
    with pytest.raises(AssertionError):
        GUIAgent(operator).expect(false)
