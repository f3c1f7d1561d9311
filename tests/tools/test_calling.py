import asyncio
import json
import re
import sys
import threading
from pathlib import Path
from urllib.parse import parse_qs

import pyotp
import pytest
from playwright.sync_api import expect
from pydantic import Field
from support.browsers import COMMAND, cli
from support.endpoint import marks_reply

from browser_agent import FileTools, Functions, GUIAgent, MCPServer, RunFailed, Secret, SettingsError, Target
from browser_agent.core.actions import CallTool, Type

SEED = "JBSWY3DPEHPK3PXP"
CITY = "<input aria-label=City>"
FIELD = Target(role="textbox", name="City")
DONE = marks_reply({"action": "finished"})


def calling(name, /, **arguments):
    return marks_reply({"action": "call_tool", "name": name, "arguments": arguments})


@pytest.fixture
def customers():
    known = {7: {"name": "Ada", "address": {"city": "York"}}}

    def find_customer(number: int) -> dict:
        """Look a customer up."""
        return known[number]

    find_customer.known = known
    return find_customer


def test_sign_in_with_a_code_download_read_and_call(web, show, operator, endpoint, fixture_site, page):
    def check_code(request):
        is_right = pyotp.TOTP(SEED).verify(parse_qs(request.body.decode())["code"][0], valid_window=1)
        return (303, {"Location": f"{fixture_site.url}/login"}, "") if is_right else (403, {}, "Wrong")

    def reorder(name: str, stock: int) -> str:
        ordered.append((name, stock))
        return "ordered"

    def filling(**texts):
        return lambda request: marks_reply(
            *({"action": "type", "mark": request.mark(name), "text": text} for name, text in texts.items())
        )

    def reorder_the_first(request):
        name, stock = re.search(r"archived\s+(.+?),[\d.]+,(\d+),", request.text.rpartition("<page>\nname")[2]).groups()
        return calling("reorder", name=name, stock=int(stock))

    ordered = []
    Path("downloads").mkdir()
    show("<form method=post action=/code><input aria-label=Code name=code></form>", code=check_code)
    endpoint.replies = [
        filling(Code="{{OTP}}\n"),
        filling(Username="demo", Password="{{PW}}\n"),
        lambda request: marks_reply({"action": "click", "mark": request.mark("Export CSV")}),
        calling("read_file", path="inventory.csv"),
        reorder_the_first,
        DONE,
    ]
    secrets = {"OTP": Secret(SEED, totp=True), "PW": Secret("open-sesame", [fixture_site.url])}
    agent = GUIAgent(operator, endpoint.model("other"), tools=[FileTools("downloads")], secrets=secrets)
    agent.run("Sign in, export the stock, and reorder the first item.", tools=[reorder])
    name, _, stock, _ = Path("downloads/inventory.csv").read_text().splitlines()[1].split(",")
    assert ordered == [(name, int(stock))]
    assert '"stock"' in endpoint.requests[0].text and not any(SEED in each.text for each in endpoint.requests)


def test_a_one_time_code_is_hidden_and_replays(show, steps, page):
    for verdict in ("recorded", "replayed"):
        show(CITY)
        secret = Secret(f"otpauth://totp/Shop?secret={SEED}&digits=8", totp=True)
        result = steps('type "{{OTP}}" into City', secrets={"OTP": secret}, recording="r.json")
        code = page.input_value("input")
        assert pyotp.TOTP(SEED, digits=8).verify(code, valid_window=1) and code not in result.model_dump_json()
        assert result.replay == verdict
    with pytest.raises(SettingsError, match="not a TOTP seed"):
        steps("click Go", secrets={"OTP": Secret("not base 32!", totp=True)})


def test_a_step_keeps_a_result_and_its_replay_gets_a_new_one(show, steps, page, customers):
    task = 'call find_customer with number "{{id}}" as customer; type "{{customer.address.city}}" into City'
    for verdict, city in (("recorded", "York"), ("replayed", "Bern")):
        show(CITY)
        customers.known[7]["address"]["city"] = city
        result = steps(task, tools=[customers], variables={"id": "7"}, recording="r.json", record="runs")
        assert (result.replay, page.input_value("input")) == (verdict, city)
    assert "find_customer returned" in (result.record / "run.jsonl").read_text("utf-8")
    page.goto((result.record / "report.html").as_uri())
    expect(page.locator("body")).to_contain_text("Call find_customer")


def test_what_a_model_copied_from_a_result_follows_it(show, play, page, customers):
    moves = CallTool(name="find_customer", arguments={"number": 7}), Type(at=FIELD, text="York")
    for verdict, city in (("recorded", "York"), ("replayed", "Bern")):
        show(CITY)
        customers.known[7]["address"]["city"] = city
        result = play(*moves, tools=[customers], recording="r.json").result
        assert (result.replay, page.input_value("input")) == (verdict, city)
    customers.known[7]["second address"] = "Rome"
    assert "other parts" in play(tools=[customers], recording="r.json").result.reason


def test_what_cannot_be_traced_is_not_recorded(show, play, customers):
    show(CITY)
    moves = CallTool(name="find_customer", arguments={"number": 7}), Type(at=FIELD, text="Yorkshire")
    result = play(*moves, tools=[customers], recording="r.json").result
    assert result.status == "finished" and "cannot be traced" in result.notices[0] and not Path("r.json").exists()


def test_a_result_that_may_have_decided_the_steps_must_be_the_same(show, play, page, customers):
    show(CITY)
    play(
        CallTool(name="find_customer", arguments={"number": 7}),
        Type(at=FIELD, text="it"),
        tools=[customers],
        recording="r.json",
    )
    show(CITY)
    customers.known[7]["name"] = "Grace"
    assert "may have decided" in play(tools=[customers], recording="r.json").result.reason
    assert page.input_value("input") == ""


@pytest.mark.parametrize(
    ("arguments", "options", "said"),
    [
        ({"text": "{{KEY}}"}, {}, "is a secret"),
        ({"text": ["dummy-Key-4711"]}, {}, "never given a secret"),
        ({"text": {"dummy-Key-4711": 1}}, {}, "never given a secret"),
        ({"text": "a"}, {"confirm": lambda action, target: action.name != "send"}, "refused"),
        ({"words": "a"}, {}, "does not take those arguments"),
    ],
)
def test_calls_that_are_not_made(show, play, arguments, options, said):
    async def send(text):
        raise AssertionError

    show(CITY)
    model = play(CallTool(name="send", arguments=arguments), tools=[send], secrets={"KEY": "dummy-Key-4711"}, **options)
    outcome = model.result.steps[0].outcomes[0]
    assert said in outcome.message and not outcome.sent


def test_errors_deadlines_and_results_are_data(show, play, page):
    calls, release = [], threading.Event()

    def work(how: str):
        calls.append(how)
        return {"hang": lambda: release.wait(60), "big": lambda: "x" * 60_000, "key": lambda: "dummy-Key-4711"}[how]()

    show(CITY)
    moves = [CallTool(name="work", arguments={"how": how}) for how in ("fail", "hang", "big", "key")]
    model = play(
        *moves,
        Type(at=FIELD, text="{{result1}}"),
        tools=[Functions(work, timeout=1)],
        secrets={"KEY": "dummy-Key-4711"},
    )
    release.set()
    failed, late, big, key, typed = (step.outcomes[0] for step in model.result.steps[:5])
    assert calls == ["fail", "hang", "big", "key"] and "KeyError" in failed.message and "in 1 s" in late.message
    assert (len(big.page_text), key.page_text, typed.ok, page.input_value("input")) == (50_000, "{{KEY}}", False, "")


def test_a_family_that_cannot_call_tools_says_so_first(operator, endpoint, customers):
    with pytest.raises(SettingsError, match="cannot call tools"):
        GUIAgent(operator, endpoint.model()).run("Look.", tools=[customers])
    assert not endpoint.requests


def test_qwen_calls_a_tool(show, operator, endpoint, customers):
    def call(**arguments):
        return f"<tool_call>\n{json.dumps({'name': 'computer_use', 'arguments': arguments})}\n</tool_call>"

    show(CITY)
    endpoint.replies = [call(action="call_tool", text="find_customer", input={"number": 7}), call(action="answer")]
    GUIAgent(operator, endpoint.model("qwen3-vl")).run("Look.", tools=[customers])
    assert "Look a customer up." in endpoint.requests[0].text and "York" in endpoint.requests[1].text


def test_mcp_config_gives_the_tools_of_a_server(web, monkeypatch):
    web.pages["/"] = "<input aria-label=City onchange=report(value)>"
    Path("city.txt").write_text("York")
    monkeypatch.setenv("FOLDER", str(Path.cwd()))
    server = {"command": COMMAND[0], "args": [*COMMAND[1:], "mcp", "--tools", "files", "--root", "${FOLDER}"]}
    Path("mcp.json").write_text(json.dumps({"mcpServers": {"files": server}}), encoding="utf-8-sig")
    task = 'call read_file with path "city.txt" as city; type "{{city}}" into City; press Tab'
    done = cli("run", task, "--url", web.url, "--mcp-config", "mcp.json")
    assert done.returncode == 0 and web.heard("York"), done.stderr


def test_a_server_that_does_not_start_is_named(show, steps):
    show(CITY)
    with pytest.raises(SettingsError, match=r"MCP server .* cannot be used"):
        steps("click City", tools=[MCPServer(sys.executable, ["-c", ""])])


def test_a_tool_that_is_not_there(show, steps, customers):
    show(CITY)
    with pytest.raises(RunFailed, match="Did you mean find_customer"):
        steps("call find_customers", tools=[customers])


@pytest.mark.parametrize(("before", "after"), [(True, False), ("it", "other")])
def test_a_part_that_was_not_followed_must_be_the_same(show, play, customers, before, after):
    call = CallTool(name="find_customer", arguments={"number": 7})
    for customers.known[7]["flag"], status in ((before, "finished"), (after, "error")):
        show(CITY)
        moves = call, Type(at=FIELD, text="York"), Type(at=FIELD, text="it", replace=True)
        assert play(*moves, tools=[customers], recording="r.json").result.status == status


def test_neither_a_short_secret_nor_a_stale_result_is_a_variable(show, play, page, customers):
    def look_up(number):
        return CallTool(name="find_customer", arguments={"number": number}, keep_as="c")

    show(CITY)
    play(look_up(7), Type(at=FIELD, text="{{c.name}}"), tools=[customers], secrets={"PIN": "Ada"})
    play(look_up(7), look_up(8), Type(at=FIELD, text="{{c.name}}"), tools=[customers])
    assert page.input_value("input") == ""


def test_defaults_and_structured_arguments(show, steps, page):
    def total(ids: list[int] | None, times: int = Field(5, description="How often")):
        return f'{{"sum": {sum(ids) * times}.90}}'

    show(CITY)
    steps('call total with ids "[1, 2]" as r; type "{{r.sum}}" into City', tools=[total])
    assert page.input_value("input") == "15.90"


def test_odd_exceptions_are_the_tools_errors(show, play):
    def empty():
        return next(iter([]))

    async def cancelled():
        await asyncio.sleep(0)
        raise asyncio.CancelledError

    show(CITY)
    heard = str(play(CallTool(name="empty"), CallTool(name="cancelled"), tools=[empty, cancelled]).heard)
    assert "StopIteration" in heard and "CancelledError" in heard
