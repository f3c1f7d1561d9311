from pathlib import Path

import pytest
from support.web import eventually

from browser_agent import BrowserOperator, GUIAgent, RunFailed, SettingsError
from browser_agent.operators.browser.tabs.tabs import MOST_TABS


def test_the_python_api_obeys_the_settings_below_its_arguments(web, page):
    Path("pyproject.toml").write_text('[tool.browser-agent]\nallow = ["127.0.0.1"]\nmax-steps = 1\n')
    web.pages["/"] = "<a href=OTHER/away>Away</a>"
    page.goto(web.url)
    with BrowserOperator(page) as browser:
        with pytest.raises(RunFailed, match="max_steps"):
            GUIAgent(browser).run("hover over Away; click Away")
        with pytest.raises(RunFailed, match="is not allowed"):
            GUIAgent(browser).run("click Away")
    assert not web.other_requests
    with BrowserOperator(page, allow=None) as browser:
        GUIAgent(browser, max_steps=5).run("click Away")
    assert web.other_requests == ["/away"]


@pytest.mark.parametrize("text", ["tool = 3", "[tool]\nbrowser-agent = 'x'", "[[tool.browser-agent]]\nmodel = 'x'"])
def test_a_malformed_table_is_named(page, text):
    Path("pyproject.toml").write_text(text)
    with pytest.raises(SettingsError, match="must be a table"):
        BrowserOperator(page)


def test_the_allow_list_stops_a_prefetch_and_not_a_fetch(web, playwright):
    web.pages["/"] = (
        "<link rel=prefetch href=OTHER/next><link rel=prefetch href=/own><script>fetch('OTHER/data')</script>"
    )
    with BrowserOperator.launch(web.url, playwright=playwright, allow=["127.0.0.1"]) as browser:
        assert eventually(lambda: browser.page.title() == "" and len(web.requests) >= 3)
    assert web.other_requests == ["/data"]


def test_pop_ups_have_a_cap(show, steps, page):
    show(f"<button onclick=\"for (let n = 0; n < {MOST_TABS + 2}; n++) window.open('about:blank')\">Go</button>")
    steps("click Go; wait 1 second")
    eventually(lambda: page.title() == "" and len(page.context.pages) == MOST_TABS)
    assert len(page.context.pages) == MOST_TABS
