"""Every entry point refuses an option that it does not use."""

from pathlib import Path

import pytest
from support.memory import ReadableForm

from browser_agent import BrowserOperator, GUIAgent, SettingsError, async_api, run_batch, search

NOWHERE = "http://127.0.0.1:9"
MISUSES = {
    "BrowserOperator has no option 'allowed'. Did you mean allow": lambda page, _: BrowserOperator(page, allowed=["a"]),
    "no option 'viewport'": lambda page, _: BrowserOperator(page, viewport=(800, 600)),
    "connect has no option 'proxy'": lambda _, own: BrowserOperator.connect(NOWHERE, playwright=own, proxy=NOWHERE),
    "launch has no option 'headers'": lambda _, own: BrowserOperator.launch(playwright=own, headers={}),
    "launch has no option 'new_tab'": lambda *_: async_api.BrowserOperator.launch(new_tab=True),
    "GUIAgent has no option 'verify'": lambda *_: GUIAgent(ReadableForm(), verify=bool),
    "run has no option 'allow'": lambda *_: GUIAgent(ReadableForm()).run("click Save", allow=["a"]),
    "expect has no option 'timeout'": lambda *_: GUIAgent(ReadableForm()).expect('"0 saved" is visible', timeout=1),
    "search has no option 'cuont'": lambda *_: search("kettle", "searxng", url=NOWHERE, cuont=1),
    "run_batch has no option 'url'": lambda *_: run_batch([], "out", url=NOWHERE),
    "allow_covers_all needs": lambda page, _: BrowserOperator(page, allow_covers_all=True),
    "option viewport of BrowserOperator.launch is wrong": lambda *_: async_api.BrowserOperator.launch(viewport="big"),
    "--proxy applies to a browser that we launch": lambda *_: run_batch(
        [{"task": "click Save", "url": NOWHERE}], "out", settings={"cdp": NOWHERE, "proxy": NOWHERE}
    ),
}


@pytest.mark.parametrize("message", MISUSES)
def test_an_option_that_would_be_ignored_is_refused(page, playwright, message):
    with pytest.raises(SettingsError, match=message):
        MISUSES[message](page, playwright)


def test_an_error_about_an_option_does_not_show_its_value():
    with pytest.raises(SettingsError, match="secrets") as error:
        GUIAgent(ReadableForm(), secrets="hunter2")
    assert "hunter2" not in f"{error.value} {error.value.__context__}"


def test_paths_of_any_kind_and_empty_flags_are_taken(page, tmpdir):
    with BrowserOperator(page, downloads=tmpdir, highlight=None) as browser:
        assert GUIAgent(browser, record=tmpdir).run("wait 0 s").record.parent == Path(tmpdir)
