"""Stand-ins that behave as the servers' own sources and error reports say."""

import itertools
import json
import math
import re

import pytest
from support.browsers import cli
from support.endpoint import FINISHED, Http, completion, marks_reply, refusal
from support.eyes import where

from browser_agent import GUIAgent, RunFailed, SettingsError
from browser_agent.core.results import Usage
from browser_agent.models.api.prices import priced
from browser_agent.models.families import family_for

CLICK = "Thought: Click.\nAction: click(start_box='(332,217)')"
COUNTER = "<button class=red onclick='n.textContent++'></button><p id=n>0</p>"


@pytest.fixture
def run(show, operator, endpoint):
    show(COUNTER)
    return lambda name="ui-tars-1.5-7b", **options: GUIAgent(operator, endpoint.model(name, **options)).run("Count.")


def from_ollama(content, **arguments):
    call = {"type": "function", "function": {"name": "computer_use", "arguments": json.dumps(arguments)}}
    answer = completion(content, tool_calls=[call] if arguments else None)
    answer.body["system_fingerprint"] = "fp_ollama"
    return answer


def qwen(prose, **arguments):
    return f"{prose}\n<tool_call>\n{json.dumps({'name': 'computer_use', 'arguments': arguments})}\n</tool_call>"


@pytest.mark.parametrize("name", ["qwen3-vl:8b", "qwen3.5:9b"])
def test_ollama_moves_the_call_out_of_the_prose(run, endpoint, page, name):
    endpoint.replies = [
        from_ollama("I click.", action="left_click", coordinate="[258, 298]"),
        from_ollama("It is 1.", action="terminate", status="success"),
    ]
    assert (run(name).answer, page.inner_text("#n")) == ("It is 1.", "1")
    if "3.5" in name:  # a model that is shown JSON writes JSON, and Ollama answers that with a 500
        assert not re.search(r"<tool_call>\s*{", endpoint.requests[1].text)
        assert endpoint.requests[1].body["tools"][0]["function"]["name"] == "computer_use"


def test_what_ollama_never_drops_holds_the_actions_the_task_and_the_screenshot(run, endpoint):
    endpoint.replies = [from_ollama(CLICK)]
    run()
    first, *_, last = endpoint.requests[1].body["messages"]
    assert first["role"] == "system" and "Action Space" in first["content"] and "Count." in first["content"]
    assert last["content"][-1]["type"] == "image_url"


def test_a_click_survives_ollamas_enlarging_of_small_images(run, endpoint, page):
    def reply(request):
        image = request.images[-1]
        growth, point = max(1, math.sqrt(802_816 / (image.width * image.height))), where(image)
        return (
            f"Action: click(start_box='({point.x * image.width * growth:.0f},{point.y * image.height * growth:.0f})')"
        )

    page.set_viewport_size({"width": 390, "height": 700})
    endpoint.replies = [reply]
    run()
    assert page.inner_text("#n") == "1"


def test_the_computer_tool_never_gets_two_input_images(run, endpoint, page):
    def answer(request):
        number = len(endpoint.requests)
        if request.raw.count('"input_image"') > 1:
            return refusal(400, "Computer tool cannot use multiple image inputs.", param="input")
        call = {"type": "computer_call", "call_id": "c", "action": {"type": "click", "x": 332, "y": 217}}
        done = {"type": "message", "content": [{"text": "DONE:"}]}
        chain = {"id": f"r{number}", "previous_response_id": request.body.get("previous_response_id")}
        return Http(200, {**chain, "output": [call if number < 8 else done], "usage": {"input_tokens": number}})

    endpoint.otherwise = answer
    run("computer-use-preview")
    assert page.inner_text("#n") == "7"


def gemini(quota, limit=20):
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProjectPerModel"}]}, {"retryDelay": "0s"}]
    message = f"You exceeded your current quota.\n* Quota exceeded for metric: requests, limit: {limit}, model: m"
    return Http(429, [{"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}])


@pytest.mark.parametrize(
    "limit",
    [gemini("PerMinute"), refusal(429, "Allocated quota exceeded: error-code#token-limit", code="insufficient_quota")],
)
def test_a_limit_by_the_minute_is_waited_out(run, endpoint, limit):
    endpoint.replies = [limit]
    assert run().status == "finished"


@pytest.mark.parametrize(("limit", "said"), [(gemini("PerDay"), "today"), (gemini("PerMinute", 0), "plan")])
def test_a_limit_that_waiting_cannot_lift_ends_the_run(run, endpoint, limit, said):
    endpoint.replies = [limit]
    with pytest.raises(RunFailed, match=said):
        run()


@pytest.mark.parametrize(
    "fault",
    [
        refusal(400, "Image count 2 exceeds limit 1 per request."),
        refusal(500, "this model only supports one image while more than one image requested"),
        refusal(
            400,
            "'max_tokens' or 'max_completion_tokens' is too large: 1024. This model's maximum context length is 4096 "
            "tokens and your request has 3500 input tokens (1024 > 4096 - 3500).",
        ),
    ],
)
def test_images_are_dropped_and_replies_keep_their_length(run, endpoint, fault):
    endpoint.replies = [CLICK]
    endpoint.otherwise = lambda request: fault if len(request.images) > 1 else FINISHED
    run()
    assert (len(endpoint.requests), endpoint.requests[-1].body["max_tokens"]) == (3, 1024)


def test_a_web_page_is_not_called_a_502(run, endpoint, monkeypatch):
    monkeypatch.setattr("browser_agent.models.api.channel.SERVER_ERROR_ATTEMPTS", 1)
    endpoint.otherwise = Http(200, "<html>Welcome</html>")
    with pytest.raises(RunFailed, match="answered 200: it is a web page"):
        run()


def test_an_answer_before_glms_done_is_kept(run, endpoint):
    endpoint.replies = ["The count is 0.\n<|begin_of_box|>DONE()<|end_of_box|>\nMemory:\n[]"]
    assert run("glm-4p5v").answer == "The count is 0."


@pytest.mark.parametrize(
    ("name", "family"),
    {
        "accounts/fireworks/models/qwen2p5-vl-32b-instruct": "qwen2.5-vl",
        "qwen25vl": "qwen2.5-vl",
        "qwen3-vl-32b": "qwen3-vl",
        "Qwen3.5-4B": "qwen3.5",
        "openai.gpt-5.5": "gpt",
        "gpt5": "gpt",
        "azure-gpt-4o": "gpt",
        "qwen3-5-9b": "qwen3.5",
        "microsoft/Fara-7B": "fara",
        "GUI-Owl-1.5-8B-Instruct": "gui-owl",
        "gui-plus": "gui-owl",
        "moonshotai/Kimi-K2.5": "kimi",
        "faraday-vision": "general",
    }.items(),
)
def test_spellings(name, family):
    assert family_for(name).name == family


@pytest.mark.parametrize(
    "name",
    ["UI-Venus-1.5-8B", "MAI-UI-8B", "OpenCUA-7B", "Holo1.5-7B", "GTA1-7B", "gemini-2.5-computer-use", "Fara1.5-9B"],
)
def test_a_gui_model_that_is_not_supported_is_an_error(name):
    with pytest.raises(SettingsError, match="not supported"):
        family_for(name)


@pytest.mark.parametrize(("name", "clicks"), [("kimi-k3", "1"), ("other", "0")])
def test_fractions_are_never_clicked_as_pixels(run, endpoint, page, name, clicks):
    page.evaluate("addEventListener('click', e => { if (e.target.className != 'red') n.textContent = 'wrong' })")
    click = marks_reply({"action": "click", "x": 0.258, "y": 0.298})
    endpoint.replies = [completion(click, reasoning_content="Hm."), marks_reply({"action": "finished"})]
    run(name)
    last = endpoint.requests[-1]
    assert page.inner_text("#n") == clicks and ("Hm." in last.text) == ("temperature" not in last.body) == (
        clicks == "1"
    )


def test_fara_replaces_text_and_presses_enter(show, operator, endpoint, page, web):
    show("<form><input name=q value=old style='position:absolute;left:300px;top:200px;height:30px'></form>")
    endpoint.replies = [
        qwen("Search.", action="type", coordinate=[332, 217], text="mug", delete_existing_text=True),
        qwen("Keep.", action="pause_and_memorize_fact", fact="Mugs cost 5"),
        qwen("Back.", action="history_back"),
        qwen("Mugs cost 5.", action="terminate", status="success"),
    ]
    assert GUIAgent(operator, endpoint.model("Fara-7B")).run("Price?").answer == "Mugs cost 5."
    assert f"{web.url}/?q=mug" in endpoint.requests[1].text and page.url == f"{web.url}/"
    assert max(len(request.images) for request in endpoint.requests) == 3


def test_gui_owl_clicks_and_asks(run, endpoint, page):
    endpoint.replies = [
        qwen("Go.", action="click", coordinate=[258, 298]),
        qwen("Ask.", action="interact", text="More?"),
    ]
    with pytest.raises(RunFailed, match="needs_user: More"):
        run("gui-plus")
    assert page.inner_text("#n") == "1"


def test_most_steps_only_add_to_the_request_before(run, endpoint):
    endpoint.replies = [CLICK] * 13
    run()
    sent = [request.body["messages"] for request in endpoint.requests]
    assert sum(now[: len(before) - 1] != before[:-1] for before, now in itertools.pairwise(sent)) == 3


def test_a_price_needs_the_model_and_its_provider():
    usage = Usage(calls=1, input_tokens=10_000, output_tokens=100)
    full = priced(usage, "gpt-4o", "https://api.openai.com/v1")
    cached = priced(usage.model_copy(update={"cached_tokens": 8000}), "gpt-4o", "https://api.openai.com/v1")
    assert 0 < cached.cost < full.cost == (full + Usage()).cost
    assert priced(usage, "gpt-4o", "http://localhost:8000/v1").cost is None
    assert (full + priced(usage, "unheard-of", "https://api.openai.com/v1")).cost is None


def test_the_cost_is_shown(web, endpoint, tmp_path):
    endpoint.otherwise = completion(FINISHED)
    endpoint.otherwise.body["usage"] |= {"cost": 0.0125, "prompt_tokens_details": {"cached_tokens": 64}}
    assert "64 cached, $0.0125" in cli("run", "Look.", "--url", web.url, *endpoint.flags()).stderr
    (tmp_path / "rows.csv").write_text("task\nLook.")
    assert "$0.0125" in cli("batch", "rows.csv", "--output", "out", "--url", web.url, *endpoint.flags()).stderr
    for file in ("index.html", "results.csv", "runs/*/report.html"):
        assert "0.0125" in next((tmp_path / "out").glob(file)).read_text("utf-8")
