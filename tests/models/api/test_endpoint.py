import socket

import pytest
from support.endpoint import FINISHED, Http, refusal

from browser_agent import GUIAgent, RunFailed, VisionModel

CLICK = "Thought: Click.\nAction: click(start_box='(332,217)')"
KEY = "sk-very-private-key"


@pytest.fixture
def run(show, operator, endpoint):
    show("<button class=red onclick='n.textContent++'></button><p id=n>0</p>")
    return lambda name="ui-tars-1.5-7b", **options: GUIAgent(operator, endpoint.model(name, **options)).run("Count.")


def serving(endpoint, objection, clicks=4):
    """A server that refuses whatever `objection` finds fault with. Returns the list of its refusals."""
    replies, refused = [CLICK] * clicks, []

    def answer(request):
        if fault := objection(request):
            refused.append(fault)
        return fault or (replies.pop() if replies else FINISHED)

    endpoint.otherwise = answer
    return refused


@pytest.mark.parametrize(
    "fault",
    [
        refusal(500, "worker died"),
        Http(503, "<html>Loading</html>"),
        refusal(200, "provider failed", code=502),
        Http(200, {"choices": None}),
        Http(200, {"choices": [{"message": {"content": CLICK}, "finish_reason": "error"}]}),
        Http(200, "<html>Sign in to the network</html>"),
    ],
)
def test_a_passing_fault_is_retried_and_uses_up_no_step(run, endpoint, fault):
    endpoint.replies = [fault]
    assert (len(run().steps), len(endpoint.requests)) == (1, 2)


def test_retry_after_is_honoured(run, endpoint):
    endpoint.replies = [refusal(429, "slow down", {"Retry-After": "1.2"})]
    run()
    assert endpoint.requests[1].time - endpoint.requests[0].time >= 1.2


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY}"), "Check the key"),
        (refusal(404, "The model `x` does not exist"), "Check the model's name"),
        (Http(400, {"detail": "Server is pinned to 'a'; requested 'b'."}), "Check the model's name"),
        (refusal(429, "You exceeded your current quota", code="insufficient_quota"), "no credit"),
        (refusal(429, "Limit reached", code="SetLimitExceeded"), "no credit"),
        (refusal(200, "Insufficient credits", code=402), "no credit"),
        (Http(404, ""), "ends in /v1"),
        (refusal(429, "later", {"Retry-After": "3600"}), "3600 s"),
        (refusal(400, "At most 0 image(s) may be provided in one request."), "takes no images"),
        (refusal(400, "bad image: data:image/jpeg;base64," + "QUJD" * 500), "doctor"),
    ],
)
def test_a_hopeless_fault_is_not_retried_and_names_the_url_the_cause_and_the_fix(run, endpoint, fault, fix):
    endpoint.otherwise = fault
    with pytest.raises(RunFailed) as failure:
        run(api_key=KEY)
    reason = failure.value.result.reason
    assert len(endpoint.requests) == 1
    assert f"{endpoint.base_url}/chat/completions answered" in reason and fix in reason
    assert KEY not in reason and "QUJDQUJD" not in reason


def test_a_refused_connection(show, operator):
    show("<p>Hello")
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        model = VisionModel("llava", base_url=f"http://127.0.0.1:{unlistening.getsockname()[1]}/v1")
        with pytest.raises(RunFailed, match=r"cannot be reached.*\n.*server running"):
            GUIAgent(operator, model).run("Look.", timeout=10)


def test_a_server_that_never_answers(run, endpoint):
    endpoint.otherwise = lambda request: endpoint.closing.wait()
    with pytest.raises(RunFailed, match=r"did not answer in 0\.2 s"):
        run(timeout=0.2)


def test_a_local_server_needs_no_key(run, endpoint):
    run()
    run(api_key=KEY)
    assert [request.headers.get("authorization") for request in endpoint.requests] == [None, f"Bearer {KEY}"]


def unsupported(field, message):
    return lambda request: field in request.body and refusal(400, message)


@pytest.mark.parametrize(
    "objection",
    [
        lambda request: (
            len(request.images) > 2 and Http(400, {"message": "At most 2 image(s) may be provided in one prompt."})
        ),
        lambda request: len(request.images) > 1 and refusal(400, "Too many images in request"),
        lambda request: (
            len(request.images) > 2
            and refusal(400, "request (6009 tokens) exceeds the available context size (4096 tokens)")
        ),
        lambda request: len(request.images) > 1 and Http(413, "<html>Too big</html>"),
        lambda request: (
            request.body["max_tokens"] > 600
            and refusal(400, "'max_tokens' or 'max_completion_tokens' is too large: 1024")
        ),
        unsupported("temperature", "Unsupported value: 'temperature' does not support 0"),
        unsupported(
            "max_tokens", "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        ),
    ],
    ids=[
        "image limit",
        "unstated image limit",
        "context overflow",
        "body too large",
        "reply too long",
        "temperature",
        "token field",
    ],
)
def test_the_client_adapts_once_and_remembers(run, endpoint, page, objection):
    refused = serving(endpoint, objection)
    run()
    assert (len(refused), page.inner_text("#n")) == (1, "4")
    assert "Count." in endpoint.requests[-1].text


def test_a_vendors_field_is_dropped_where_it_is_refused(run, endpoint):
    refused = serving(endpoint, unsupported("thinking", "Unrecognized request argument supplied: thinking"), clicks=1)
    assert (run("doubao-seed-1.6").status, len(refused)) == ("finished", 1)


def test_one_image_that_is_too_large_is_made_smaller_and_clicks_still_land(run, endpoint, page):
    def answer(request):
        width, height = request.images[-1].size
        if width > 1000:
            return Http(413, "")
        return (
            FINISHED
            if "Result" in request.text
            else f"Action: click(start_box='({330 * width // 1280},{215 * height // 720})')"
        )

    endpoint.otherwise = answer
    run()
    assert page.inner_text("#n") == "1"


def test_adapting_ends_when_nothing_is_left_to_give_up(run, endpoint):
    endpoint.otherwise = refusal(400, "This model's maximum context length is 64 tokens")
    with pytest.raises(RunFailed, match="maximum context length"):
        run()
