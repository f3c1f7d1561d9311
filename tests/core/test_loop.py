import asyncio
import threading

import pytest
from support.browsers import in_own_thread
from support.eyes import at, click_red
from support.web import eventually

from browser_agent import (
    Decision,
    GUIAgent,
    Observation,
    Outcome,
    RunFailed,
    ScreenshotError,
    ScriptedModel,
    SettingsError,
    Target,
    actions,
    async_api,
)
from browser_agent.core.actions import CallUser, Click, Finished, GiveUp, Hotkey, KeyDown, Navigate

COUNTER = "<button class=red onclick='document.title = ++count.textContent'></button><p id=count>0</p>"
CLICK = Click(at=at(330, 215))
CLICK_REPLY = "Thought: Click.\nAction: click(start_box='(332,217)')"
MISSING = Click(at=Target(role="button", name="Nothing"))


def count(page):
    return int(page.inner_text("#count"))


def test_a_finished_run_returns_its_answer_and_steps(show, play, page):
    show(COUNTER)
    result = play(click_red, Finished(answer="one")).result
    assert (result.status, result.answer, result.verified, len(result.steps), count(page)) == (
        "finished",
        "one",
        None,
        2,
        1,
    )


def test_actions_of_one_reply_run_in_order_and_stop_at_a_terminal_one(show, play, page):
    show(COUNTER)
    assert play([CLICK, CLICK, Finished(), CLICK]).result.status == "finished"
    assert count(page) == 2


def test_a_failed_action_drops_the_rest_of_its_reply_and_is_told(show, play, page):
    show(COUNTER)
    model = play([MISSING, CLICK, Finished()], GiveUp(reason="No such button."))
    assert (model.result.status, model.result.reason, count(page)) == ("error", "No such button.", 0)
    assert 'there is no button "Nothing"' in model.heard[0].message


def test_three_mistakes_in_a_row_end_the_run_and_a_good_step_resets_them(show, play):
    show(COUNTER)
    unusable = Decision(problem="it was empty")
    assert play(unusable, MISSING, CLICK, unusable, MISSING).result.status == "finished"
    result = play(unusable, MISSING, Navigate(url="file:///etc/hostname")).result
    assert result.status == "error"
    assert "not an http or https address" in result.reason


@pytest.mark.parametrize(
    ("moves", "options", "status"),
    [
        ([CLICK] * 5, {"max_steps": 3}, "max_steps"),
        ([CallUser(question="Code?")], {}, "needs_user"),
        ([actions.Wait(seconds=60)], {"timeout": 0.3}, "timed_out"),
    ],
)
def test_every_other_ending_raises_with_the_result(show, operator, moves, options, status):
    show(COUNTER)
    with pytest.raises(RunFailed) as failure:
        GUIAgent(operator, ScriptedModel(moves)).run("Count.", **options)
    assert failure.value.result.status == status


def test_a_false_claim_goes_back_to_the_model_once(show, play):
    show(COUNTER)
    model = play(Finished(), CLICK, Finished(), verify=lambda page: page.title() == "1")
    assert (model.result.status, model.result.verified) == ("finished", True)
    assert "not done yet" in model.heard[0].message


@pytest.mark.parametrize("check", [lambda page: False, lambda page: None, lambda page: exec("assert False")])
def test_a_second_false_claim_is_rejected(show, play, check):
    show(COUNTER)
    result = play(Finished(answer="a"), Finished(answer="b"), verify=check).result
    assert (result.status, result.verified, result.answer) == ("rejected", False, None)


def test_a_bug_in_verify_reaches_the_caller(show, play):
    show(COUNTER)
    with pytest.raises(ZeroDivisionError):
        play(Finished(), verify=lambda page: 1 / 0)


def test_stream_gives_typed_events_and_ends_with_the_result(show, operator):
    show(COUNTER)
    events = list(GUIAgent(operator, ScriptedModel([CLICK, GiveUp()])).stream("Count."))
    assert [event.kind for event in events] == [
        "started",
        "observed",
        "decided",
        "acted",
        "observed",
        "decided",
        "ended",
    ]
    assert events[-1].result.status == "error"


def test_stop_inside_the_stream_comes_before_the_action(show, operator, page):
    show(COUNTER)
    agent = GUIAgent(operator, ScriptedModel([CLICK]))
    for event in agent.stream("Count."):
        if event.kind == "decided":
            agent.stop()
    assert (event.result.status, count(page)) == ("stopped", 0)


def test_leaving_a_stream_stops_the_run_and_frees_the_agent(show, operator, page):
    show(COUNTER)
    agent = GUIAgent(operator, ScriptedModel([CLICK, CLICK]))
    abandoned = agent.stream("Count.")
    assert next(event for event in abandoned if event.kind == "decided")
    assert agent.run("Count again.").status == "finished"
    assert count(page) == 1


def test_stop_from_another_thread_does_not_wait_for_the_model(show, operator, endpoint, page):
    show(COUNTER)
    agent = GUIAgent(operator, endpoint.model())

    def think_forever(request):
        agent.stop()
        endpoint.closing.wait()
        return CLICK_REPLY

    endpoint.replies = [think_forever]
    with pytest.raises(RunFailed, match="stopped"):
        agent.run("Count.")
    assert count(page) == 0
    assert agent.run("Count again.").status == "finished"


def test_pause_holds_the_action_until_resume(show, operator, endpoint, web):
    show("<button class=red onclick='report(\"click\")'></button>")
    agent = GUIAgent(operator, endpoint.model())
    while_paused = []

    def resume_later():
        while_paused.append(eventually(lambda: web.reports, 0.5).copy())
        agent.resume()

    def pause_while_thinking(request):
        agent.pause()
        threading.Thread(target=resume_later).start()
        return CLICK_REPLY

    endpoint.replies = [pause_while_thinking]
    agent.run("Click.")
    assert while_paused == [[]]
    assert web.heard("click")


def test_a_later_run_knows_what_earlier_ones_did(show, operator, endpoint):
    show(COUNTER)
    agent = GUIAgent(operator, endpoint.model())
    endpoint.replies = ["Action: finished(content='It costs $29')"]
    agent.run("Find the price.")
    agent.run("Buy it.")
    assert 'Find the price. (finished: "It costs $29")' in endpoint.requests[1].text


def test_the_callers_routes_are_served_while_the_model_thinks(show, operator, endpoint, page):
    served = []
    page.route("**/tick", lambda route: (served.append(1), route.fulfill(body="")))
    show("<script>setInterval(() => fetch('/tick'), 30)</script>")

    def think(request):
        before = len(served)
        return f"Action: finished(content='{eventually(lambda: len(served) > before + 2)}')"

    endpoint.replies = [think]
    assert GUIAgent(operator, endpoint.model()).run("Wait.").answer == "True"


def test_no_key_is_held_after_a_run(show, play, page):
    show("<input autofocus>")
    play(KeyDown(keys=["shift"]), Hotkey(keys=["a"]), GiveUp())
    page.keyboard.press("KeyB")
    assert page.input_value("input") == "Ab"


@pytest.mark.parametrize(("task", "options", "message"), [(" ", {}, "empty"), ("Go", {"max_steps": 0}, "more than 0")])
def test_bad_arguments_are_refused(operator, task, options, message):
    with pytest.raises(SettingsError, match=message):
        GUIAgent(operator, ScriptedModel([])).run(task, **options)
    with pytest.raises(TypeError, match="Did you mean verify"):
        GUIAgent(operator).run("Go", verfy=bool)


class Screen:
    """An operator of a user's own, which is no browser."""

    actions = frozenset({Click})

    def __init__(self, bad_screenshots):
        self.bad_screenshots = iter(bad_screenshots)
        self.done = []

    async def observe(self, view):
        if next(self.bad_screenshots, False):
            raise ScreenshotError("The screen is dark.")
        return Observation()

    async def execute(self, action):
        self.done.append(action)
        return Outcome(message="Clicked.")


def test_a_bad_screenshot_is_retried_and_uses_up_no_step():
    screen = Screen([True, True, True, False, True, True, True])
    result = in_own_thread(lambda: GUIAgent(screen, ScriptedModel([CLICK])).run("Click.", max_steps=2))
    assert (len(result.steps), screen.done) == (2, [CLICK])
    with pytest.raises(RunFailed, match="The screen is dark"):
        in_own_thread(lambda: GUIAgent(Screen([True] * 4), ScriptedModel([])).run("Click."))


def test_an_action_that_the_operator_lacks_is_refused():
    screen, model = Screen([]), ScriptedModel([Navigate(url="http://localhost")])
    in_own_thread(lambda: GUIAgent(screen, model).run("Go."))
    assert (screen.done, model.heard[0].message) == ([], "Not done: navigate is not available here.")


def test_async_api_runs_streams_verifies_and_cancels(web, endpoint):
    web.pages["/"] = COUNTER

    async def scenario():
        async with async_api.BrowserOperator.launch(web.url) as browser:
            agent = async_api.GUIAgent(browser, endpoint.model())
            endpoint.replies = [CLICK_REPLY]
            assert (await agent.run("Count.", verify=lambda page: page.title())).verified
            endpoint.replies = [CLICK_REPLY]
            assert [event async for event in agent.stream("Count.")][-1].result.status == "finished"

            endpoint.replies = [lambda request: endpoint.closing.wait() and CLICK_REPLY]
            ended = []
            running = asyncio.create_task(agent.run("Count.", on_event=ended.append))
            await asyncio.to_thread(eventually, lambda: not endpoint.replies)
            with pytest.raises(SettingsError, match="already running"):
                await agent.run("Another.")
            running.cancel()
            with pytest.raises(asyncio.CancelledError):
                await running
            assert ended[-1].result.status == "stopped"
            return await browser.page.title()

    assert in_own_thread(scenario()) == "2"
