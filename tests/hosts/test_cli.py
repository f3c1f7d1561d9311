import json
import subprocess
import sys
import urllib.request

import pytest
from support.browsers import cli, start_cli

PAGE = "<button onclick='report(1)'>Go</button>"


def test_demo_buys_a_kettle():
    done = cli("demo")
    assert done.returncode == 0, done.stderr
    assert "1 Kettle" in done.stdout and "Finished and verified" in done.stderr


def test_demo_does_not_take_the_models_word(endpoint):
    done = cli("demo", *endpoint.flags())
    assert (done.returncode, done.stdout, "rejected" in done.stderr) == (1, "", True)


def test_data_goes_to_stdout_and_progress_to_stderr(web, endpoint):
    web.pages["/"] = "<button class=red aria-label='[bold]Go\x1b[2J'></button>"
    endpoint.replies = [
        "Thought: Press it.\nAction: click(start_box='(332,217)')",
        "Action: finished(content='29\x1b[2J')",
    ]
    done = cli("run", "Do it.", "--url", web.url, BROWSER_AGENT_MODEL="ui-tars-1.5", OPENAI_BASE_URL=endpoint.base_url)
    assert (done.returncode, done.stdout) == (0, "29\\x1b[2J\n")
    assert "Press it." in done.stderr and 'Clicked button "[bold]Go' in done.stderr and "\x1b" not in done.stderr


def test_an_unfinished_run_exits_with_1_and_its_result(web):
    web.pages["/"] = PAGE
    done = cli("run", "click Go; click Stop", "--url", web.url, "--json", OPENAI_API_KEY="chooses-no-model")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], len(result["steps"]), web.reports) == (1, "error", 1, ["1"])


def test_the_task_can_name_its_start_page_which_is_opened_once(web):
    web.pages["/start"] = PAGE
    assert cli("run", f"go to {web.url}/start, then click Go").returncode == 0
    assert [path for _, path in web.requests] == ["/start", "/report"]


def test_over_cdp(web, chromium):
    web.pages["/"] = "<title>Owner</title>" + PAGE
    chromium.open(web.url)
    assert cli("run", "click Go", "--cdp", chromium.url).returncode == 0
    assert web.heard("1") and len(chromium.tabs()) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["click Go"], "names no start page"),
        (["Buy a kettle", "--url", "http://127.0.0.1:1"], "needs a vision model"),
        (["Go", "--model", "tgi", "--base-url", "http://127.0.0.1:1"], "--family"),
        (["Go", "--model", "ui-tars-1.5-7b"], "needs a base URL"),
        (["click Go", "--viewport", "big"], "--viewport is wrong: write it as WIDTHxHEIGHT"),
        (["click Go", "--max-steps", "0"], "--max-steps is wrong"),
        (["click Go", "--url", "file:///etc/hostname"], "not an http or https address"),
    ],
)
def test_wrong_usage_exits_with_2_and_a_short_message(words, message):
    done = cli("run", *words)
    assert (done.returncode, message in done.stderr, len(done.stderr.splitlines()) <= 2) == (2, True, True), done.stderr


def test_site_serves_the_shop():
    process = start_cli("site", "--port", 0)
    try:
        url = process.stdout.readline().strip()
        with urllib.request.urlopen(url) as response:
            assert "Kettle" in response.read().decode()
        assert "cannot be used" in cli("site", "--port", url.rpartition(":")[2]).stderr
    finally:
        process.terminate()
        process.communicate()


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import browser_agent.hosts.pytest.plugin", ("playwright", "openai", "pydantic")),
        (
            "from browser_agent.hosts.cli.commands import app; app(['run', '--help'], standalone_mode=False)",
            ("playwright", "openai"),
        ),
        ("import browser_agent.core.loop", ("playwright", "openai")),
    ],
)
def test_start_up_imports_nothing_heavy(code, heavy):
    probe = f"import sys\n{code}\nsys.exit(', '.join(set({heavy}) & set(sys.modules)) or None)"
    done = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_dialog_while_the_start_page_loads(web, endpoint):
    web.pages["/"] = "<script>report(confirm('Go on?'))</script>"
    endpoint.replies = ["Action: hotkey(key='enter')"]
    assert cli("run", "Do it.", "--url", web.url, *endpoint.flags()).returncode == 0
    assert "Go on?" in endpoint.requests[0].text and web.heard("true")
