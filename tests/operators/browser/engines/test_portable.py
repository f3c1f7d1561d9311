"""Run with `--browser firefox`, or with `--portable` on Chromium."""

import json
import time
from pathlib import Path

import pytest
from support.browsers import cli, in_own_thread
from support.eyes import click_red
from support.forked import python

from browser_agent import BrowserError, BrowserOperator, RunFailed, SettingsError
from browser_agent.core.actions import AnswerDialog, CallUser
from browser_agent.hosts.examples import PURCHASE, ordered_one_kettle
from fixtures_site import FixtureSite

SENDERS = {
    "form": "<form method=post action=/send><input name=city aria-label=City><button>Send</button></form>",
    "fetch": "<input id=c aria-label=City><button onclick=\"fetch('/send', {method: 'POST', body: JSON.stringify({city: VALUE})})\">Send</button>",
    "xhr": "<input id=c aria-label=City><button onclick=\"x = new XMLHttpRequest; x.open('POST', '/send'); f = new FormData; f.set('city', VALUE); x.send(f)\">Send</button>",
}


def test_a_recording_made_in_chromium_replays(browser_name):
    if browser_name == "chromium":
        pytest.skip("it needs a second browser")
    for browser, verdict in (("chromium", "recorded"), (browser_name, "replayed")):
        with FixtureSite() as site:
            done = cli(
                "run", PURCHASE.steps, "--url", site.url, "--browser", browser, "--recording", "buy.json", "--json"
            )
            assert (json.loads(done.stdout)["replay"], done.returncode) == (verdict, 0), done.stderr
            assert ordered_one_kettle(site)


@pytest.mark.parametrize("sender", SENDERS)
def test_a_replay_sees_what_a_request_carries(show, steps, web, sender):
    web.pages["/send"] = "<p>Thanks"
    task, html = 'type "{{city}}" into City; click Send', SENDERS[sender]
    for city, verdict in (("Bern", "recorded"), ("Oslo", "replayed")):
        show(html.replace("VALUE", "c.value"))
        assert steps(task, variables={"city": city}, recording="r.json").replay == verdict
    show(html.replace("VALUE", "'Rome'").replace("name=city", ""))
    with pytest.raises(RunFailed, match='Expected "Oslo" to be sent'):
        steps(task, variables={"city": "Oslo"}, recording="r.json")


def test_a_get_form_that_the_site_refuses_does_not_finish(show, steps, web):
    web.pages["/send"] = lambda _: (500, {}, "<p>Oh")
    show("<form action=/send><button>Send</button></form>")
    with pytest.raises(RunFailed, match="HTTP 500"):
        steps("click Send")


def test_the_allow_list_is_refused_on_a_callers_page(page, engine):
    if engine == "chromium":
        pytest.skip("it holds there")
    with pytest.raises(SettingsError, match="allow-list cannot hold"):
        BrowserOperator(page, allow=["127.0.0.1"])


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--allow", "127.0.0.1"], "allow-list cannot hold in firefox"),
        (["--cdp", "http://127.0.0.1:1"], "Only Chromium can be attached to"),
    ],
)
def test_what_needs_cdp_is_an_error(web, flags, said):
    done = cli("run", "click Save", "--url", web.url, "--browser", "firefox", *flags)
    assert (done.returncode, said in done.stderr, web.requests) == (2, True, []), done.stderr


def test_a_missing_browser_names_the_command_that_installs_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(BrowserError, match=r"No WebKit was found.*playwright install --with-deps webkit"):
        in_own_thread(lambda: BrowserOperator.launch(browser="webkit"))


def test_the_fixture_shares_a_recording_between_browsers(browser_name):
    if browser_name == "chromium":
        pytest.skip("it needs a second browser")
    Path("test_shop.py").write_text(
        "def test_contact(gui_agent, page, fixture_site):\n"
        "    page.goto(fixture_site.url)\n"
        "    gui_agent.run('click Contact', recording=next(gui_agent.setup._recordings))\n"
        "    assert page.url.endswith('/contact')\n"
    )
    done = python("-m", "pytest", "--browser", "chromium", "--browser", browser_name)
    assert "1 replayed, 0 healed, 1 recorded" in done.stdout, done.stdout


def test_a_dialog_that_someone_else_answers_is_gone(show, play, page):
    show("<a class=red onclick=\"alert('One'); alert('One'); document.title = confirm('Sure?')\"></a>")
    dialogs = []
    page.on("dialog", lambda dialog: dialogs.append(dialog))

    def person_answers(question):
        time.sleep(0.6)
        dialogs[-1].accept()
        page.wait_for_function("document.title === 'true'")
        return "Done"

    accept = AnswerDialog(accept=True)
    model = play(click_red, accept, accept, CallUser(question="Please answer"), on_question=person_answers)
    assert [seen.dialog and seen.dialog.message for seen in model.seen] == [None, "One", "One", "Sure?", None]
