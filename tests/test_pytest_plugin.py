import pytest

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


@pytest.mark.parametrize(
    "flags", [["-n", "2"], ["--device", "Pixel 7", "--tracing", "on"]], ids=["xdist", "device and tracing"]
)
def test_a_finished_task_passes_and_an_unfinished_one_fails_with_its_last_steps(pytester, flags):
    pytester.makepyfile(TESTS)
    result = pytester.runpytest_subprocess(*flags)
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
    pytester.runpytest_subprocess("--base-url", fixture_site.url).assert_outcomes(passed=1)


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
