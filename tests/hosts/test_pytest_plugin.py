import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.forked import python

TESTS = """
def test_adds(gui_agent, page, fixture_site):
    page.goto(fixture_site.url)
    gui_agent.run('click "Add to cart" in the card with "Mug"')
    assert fixture_site.state(page)["cart"] == {"Mug": 1}

def test_fails(gui_agent, page, fixture_site):
    page.goto(fixture_site.url)
    gui_agent.run("click Contact; click Teleport")
"""


@pytest.fixture
def pytester(pytester, monkeypatch, browser_type):
    # pytester moves HOME, which is where Playwright looks for its browser.
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", browser_type.executable_path.rpartition("/chromium-")[0])
    return pytester


def run_pytest(*flags, **environment):
    done = python("-m", "pytest", *flags, **environment)
    return pytest.RunResult(done.returncode, done.stdout.splitlines(), done.stderr.splitlines(), 0)


@pytest.mark.parametrize(
    "flags", [["-n", "2"], ["--device", "Pixel 7", "--tracing", "on"]], ids=["xdist", "device and tracing"]
)
def test_a_finished_task_passes_and_an_unfinished_one_fails_with_its_last_steps(pytester, flags):
    pytester.makepyfile(TESTS)
    result = run_pytest(*flags)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(['*did not finish (error)*"Teleport"*', "*Last steps:", '*1. Clicked link "Contact"*'])
    [report] = pytester.path.rglob("report.html")
    assert "test-fails" in str(report) and len(list(pytester.path.rglob("run.jsonl"))) == 1
    result.stdout.fnmatch_lines([f"Report of *test_fails*: {report}"])
    assert len(list(pytester.path.rglob("trace.zip"))) == 2 * ("--tracing" in flags)


def test_base_url_serves_the_page_and_the_agent(pytester, fixture_site):
    pytester.makepyfile("""
def test_relative(gui_agent, page):
    gui_agent.run("go to /contact")
    assert page.url.endswith("/contact")
    page.goto("/shop")
    gui_agent.expect('"Kettle Pro"')
""")
    run_pytest("--base-url", fixture_site.url).assert_outcomes(passed=1)


def test_a_run_that_does_not_use_the_fixture_is_untouched(pytester, monkeypatch):
    monkeypatch.setenv("BROWSER_AGENT_NONSENSE", "1")
    pytester.makepyfile("""
import sys

def test_plain(launch_browser, browser_type_launch_args):
    assert "executable_path" not in browser_type_launch_args
    assert "browser_agent.agent" not in sys.modules
""")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_without_pytest_playwright_the_error_names_the_extra(pytester):
    pytester.makepyfile(TESTS)
    pytester.runpytest_subprocess("-p", "no:playwright").stdout.fnmatch_lines(['*pip install ".?pytest?"*'])


def test_tests_are_recorded_replayed_in_ci_and_healed_elsewhere(pytester, endpoint, web):
    def serve(label):
        web.pages["/"] = (
            f"<button class=red onclick=\"document.title = n.textContent = 'Paid'\">{label}</button><p id=n></p>"
        )

    def run(*flags, **environment):
        return run_pytest("--base-url", web.url, *flags, **environment)

    pytester.makepyfile(
        test_shop="""
import pytest

@pytest.mark.parametrize("size", ["a/b", "a:b"])
def test_pay(gui_agent, page, size):
    page.goto("/")
    gui_agent.run("Settle the bill")
    assert page.title() == "Paid"
"""
    )
    endpoint.otherwise = lambda request: (
        "Action: finished()" if "Result" in request.text else "Action: click(start_box='(332,217)')"
    )
    with_model = {"BROWSER_AGENT_MODEL": "ui-tars-1.5", "OPENAI_BASE_URL": endpoint.base_url}
    serve("Pay")
    run("-n", "2", **with_model).stdout.fnmatch_lines(["0 replayed, 0 healed, 2 recorded; 4 model calls"])
    assert len(list(pytester.path.glob("recordings/test_shop/test_pay*-1.json"))) == 2
    run(CI="true", BROWSER_AGENT_MODEL="ui-tars-1.5").stdout.fnmatch_lines(
        ["2 replayed, 0 healed, 0 recorded; 0 model calls", "*2 passed*"]
    )
    serve("Pay now")
    run("-x", CI="true", **with_model).stdout.fnmatch_lines(['*there is no button "Pay"*Strict mode*', "*1 failed*"])
    run(**with_model).stdout.fnmatch_lines(["0 replayed, 2 healed, 0 recorded; 4 model calls", "Healed test_shop.py*"])


def test_secrets_are_hidden_in_pytests_own_account_of_a_failure(pytester):
    pytester.makepyfile("""
import os

def test_in_the_pages_address(gui_agent, page, fixture_site):
    page.goto(f"{fixture_site.url}/?pin={os.environ['PIN']}")
    gui_agent.run("click Contact; go back", secrets={"PIN": os.environ["PIN"]})
    assert not page.url

def test_beside_a_mistyped_option(gui_agent):
    gui_agent.run("click Contact", secrets={"PIN": os.environ["PIN"]}, max_step=3)
""")
    result = run_pytest("--showlocals", PIN="pin-4711")
    result.assert_outcomes(failed=2)
    assert "pin-4711" not in result.stdout.str() and "Did you mean max_steps" in result.stdout.str()


def test_the_async_plugin_gets_an_async_agent(pytester):
    pytester.makeini(
        "[pytest]\nasyncio_mode = auto\nasyncio_default_test_loop_scope = session\nasyncio_default_fixture_loop_scope = session"
    )
    pytester.makepyfile(TESTS.replace("def ", "async def ").replace("    page.", "    await page.").replace("    gui_", "    await gui_").replace(
        'assert fixture_site.state(page)["cart"] == {"Mug": 1}', """await gui_agent.expect('the page shows "Cart (1)"')"""
    ))  # fmt: skip
    environment = {**os.environ, "PYTHONPATH": str(Path(sys.prefix, "asyncio-plugin"))}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:playwright"], env=environment, capture_output=True, text=True
    )
    assert "1 failed, 1 passed" in done.stdout and "Last steps:" in done.stdout


def test_a_secret_works_on_the_base_url_and_stays_out_of_the_trace(pytester, web):
    web.pages[
        "/login"
    ] = """<form method=post action=/report><input name=k aria-label=Key oninput="setAttribute('value', value)">
    <button>Send</button></form>"""
    pytester.makepyfile("""
def test_in(gui_agent):
    gui_agent.run('go to /login; type "{{KEY}}" into Key; click Send', secrets={"KEY": "Zq7-wxv!Zq8"})
""")
    run_pytest("--base-url", web.url, "--tracing", "on").assert_outcomes(passed=1)
    with zipfile.ZipFile(next(pytester.path.rglob("trace.zip"))) as trace:
        kept = {name: trace.read(name) for name in trace.namelist()}
    everything = b"".join(kept.values())
    assert web.heard("k=Zq7-wxv%21Zq8") and b"frame-snapshot" in everything
    assert [name for name, data in kept.items() if b"Zq7" in data or data.startswith(b"\xff\xd8")] == []
