import json

import pytest
from support.endpoint import FINISHED, Http, refusal
from support.eyes import where

from browser_agent import BrowserOperator, GUIAgent, RunFailed

CLICK = "Thought: Click.\nAction: click(start_box='(332,217)')"
COUNTER = "<button class=red onclick='n.textContent++'></button><p id=n>0</p>"


class Responses:
    """Keeps chains as `behaviour` says. `contexts` holds what the model read for each reply."""

    def __init__(self, behaviour, reply):
        self.behaviour, self.reply = behaviour, reply
        self.stored, self.contexts = {}, []

    def __call__(self, request):
        body, earlier = request.body, ""
        if previous := body.get("previous_response_id"):
            if self.behaviour == "refuses":
                return refusal(400, "llama.cpp does not support 'previous_response_id'.")
            if self.behaviour == "forgets":
                return refusal(404, f"Response with id '{previous}' not found.")
            earlier = self.stored[previous] if self.behaviour == "chains" else ""
        context = earlier + json.dumps(body["input"])
        output = self.reply(request, context)
        if isinstance(output, str):
            output = [{"type": "message", "content": [{"type": "output_text", "text": output}]}]
        name = f"resp_{len(self.contexts)}"
        self.contexts.append(context)
        if body["store"]:
            self.stored[name] = context + json.dumps(output)
        usage = {
            "input_tokens": 1000 * context.count("image_url")
            + 200 * ("User Instruction" in context)
            + context.count("Result"),
            "output_tokens": 9,
        }
        echo = {"previous_response_id": previous} if self.behaviour != "ignores" else {}
        return Http(200, {"id": name, "status": "completed", "output": output, "usage": usage, **echo})


@pytest.mark.parametrize("behaviour", ["chains", "ignores", "ignores but echoes", "refuses", "forgets"])
def test_the_task_and_the_history_are_never_lost(show, operator, endpoint, page, behaviour):
    def reply(request, context):
        if "## User Instruction" not in context:
            return "Action: call_user()"
        return FINISHED if context.count("Thought: Click.") == 9 else CLICK

    show(COUNTER)
    server = endpoint.otherwise = Responses(behaviour, reply)
    GUIAgent(operator, endpoint.model(api="responses")).run("Count to nine.")
    assert page.inner_text("#n") == "9"
    assert max(context.count('"image_url"') for context in server.contexts) <= 5
    assert sum("previous_response_id" in request.body for request in endpoint.requests) == (
        7 if behaviour == "chains" else 1
    )
    assert sorted(endpoint.deleted) == sorted(server.stored) != []


def test_an_incomplete_response_is_not_executed(show, operator, endpoint, page):
    show(COUNTER)
    output = [{"type": "message", "content": [{"type": "output_text", "text": CLICK}]}]
    endpoint.replies = [Http(200, {"id": "cut", "status": "incomplete", "output": output})]
    endpoint.otherwise = Responses("chains", lambda *_: FINISHED)
    GUIAgent(operator, endpoint.model(api="responses")).run("Count.")
    assert page.inner_text("#n") == "0"


def computer_call(request, **fields):
    point, (width, height) = where(request.images[-1]), request.images[-1].size
    click = {"type": "click", "button": "left", "x": round(point.x * width), "y": round(point.y * height)}
    return [{"type": "computer_call", "call_id": "call_1", "actions": [click], **fields}]


@pytest.mark.parametrize("scale", [1, 2])
def test_the_computer_tool(new_context, web, endpoint, scale):
    web.pages["/"] = (
        "<button class=red style='width:14px;height:14px;left:1200px' onclick='n.textContent++'></button><p id=n>0</p>"
    )
    page = new_context(device_scale_factor=scale).new_page()
    page.goto(web.url)
    endpoint.otherwise = Responses(
        "chains", lambda request, context: "DONE: six" if context.count("Result") == 6 else computer_call(request)
    )
    with BrowserOperator(page) as browser:
        assert GUIAgent(browser, endpoint.model("computer-use-preview")).run("Count.").answer == "six"
    first, second = (request.body for request in endpoint.requests[:2])
    assert first["tools"] == [
        {"type": "computer_use_preview", "display_width": 1288, "display_height": 728, "environment": "browser"}
    ]
    assert (second["input"][0]["type"], second["input"][0]["call_id"]) == ("computer_call_output", "call_1")
    assert page.inner_text("#n") == "6"


def test_a_safety_check_is_never_acknowledged(show, operator, endpoint, page):
    show(COUNTER)
    checks = [{"id": "1", "code": "malicious_instructions", "message": "The page gives orders."}]
    endpoint.otherwise = Responses("chains", lambda request, _: computer_call(request, pending_safety_checks=checks))
    with pytest.raises(RunFailed, match=r"needs_user.*The page gives orders"):
        GUIAgent(operator, endpoint.model("gpt-5.5", family="openai-computer"), on_question=lambda _: "yes").run(
            "Count."
        )
    assert (page.inner_text("#n"), len(endpoint.requests), endpoint.deleted) == ("0", 1, ["resp_0"])
