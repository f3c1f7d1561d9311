import pytest
from support.browsers import browser_path, in_own_thread, separate_chromium
from support.eyes import click_red
from support.web import eventually

from browser_agent import BrowserError, BrowserOperator, GUIAgent, ScriptedModel, SettingsError
from browser_agent.operators.browser.launch import discovery

BUTTON = "<title>Owner</title><button class=red style='width:12px;height:12px' onclick='report([location.pathname, innerWidth, devicePixelRatio])'></button>"


@pytest.fixture
def connect(playwright, chromium):
    return lambda url=None, address=chromium.url, **options: BrowserOperator.connect(
        address, url, playwright=playwright, **options
    )


def addresses(chromium):
    return sorted(tab["url"] for tab in chromium.tabs())


@pytest.mark.parametrize("scheme", ["http", "ws"])
def test_it_works_in_the_current_tab_and_leaves_the_browser_as_it_was(chromium, connect, web, scheme):
    web.pages |= {"/a": BUTTON, "/b": BUTTON, "/c": BUTTON}
    tabs = [chromium.open(f"{web.url}/{name}") for name in "abc"]
    chromium.ask(f"activate/{tabs[1]['id']}")
    before = addresses(chromium)
    with connect(
        address=chromium.url if scheme == "http" else chromium.socket_url, headers={"X-Token": "1"}
    ) as browser:
        GUIAgent(browser, ScriptedModel([click_red])).run("Click.")
    assert web.heard("/b,1000,1")
    assert addresses(chromium) == before


def test_with_a_url_it_uses_a_tab_of_its_own_and_closes_it(chromium, connect, web):
    web.pages["/"] = BUTTON
    with connect(web.url, viewport=(800, 600), scale=2) as browser:
        GUIAgent(browser, ScriptedModel([click_red])).run("Click.")
        assert web.heard("/,800,2")
    assert eventually(lambda: addresses(chromium) == ["about:blank"])


def test_a_browser_at_its_own_scale_factor(playwright, browser_type, web, tmp_path):
    web.pages["/"] = BUTTON
    with separate_chromium(
        browser_path(browser_type.executable_path), tmp_path, "--force-device-scale-factor=2"
    ) as chromium:
        chromium.open(web.url)
        with BrowserOperator.connect(chromium.url, playwright=playwright) as browser:
            GUIAgent(browser, ScriptedModel([click_red])).run("Click.")
        assert eventually(lambda: web.reports)[0].endswith(",2")


def test_the_owners_dialogs_are_left_unanswered(chromium, connect, web):
    web.pages |= {
        "/": BUTTON,
        "/asks": "<title>Owner</title><script>fetch('/go').then(() => { report('asking'); setTimeout(() => report(confirm('Mine?'))) })</script>",
    }
    web.pages["/go"] = lambda request: (eventually(lambda: "attached" in web.reports) and 200, {}, "")
    chromium.open(f"{web.url}/asks")
    with connect(f"{web.other}/") as browser:
        web.reports.append("attached")
        assert eventually(lambda: "asking" in web.reports)
        GUIAgent(browser, ScriptedModel([click_red])).run("Click.")
    assert not {"true", "false"} & set(web.reports)


def test_downloads_stay_where_the_owners_go(chromium, connect, web):
    web.pages["/"] = "<a class=red href=/file></a>"
    web.pages["/file"] = lambda request: (200, {"Content-Disposition": "attachment; filename=list.txt"}, "tea")
    with connect(web.url) as browser:
        [download] = GUIAgent(browser, ScriptedModel([click_red])).run("Click.").downloads
    assert (download.name, download.path, "owner" in download.note) == ("list.txt", None, True)
    assert eventually((chromium.downloads / "list.txt").exists)


def test_a_failure_to_attach_sends_the_headers_and_hides_the_token(playwright, web):
    seen = []
    web.pages["/private-path"] = lambda request: (seen.append(request.headers["X-Token"]) or 403, {}, "")
    address = web.url.replace("http", "ws") + "/private-path?token=private"
    with pytest.raises(BrowserError, match="Cannot attach") as error:
        BrowserOperator.connect(address, playwright=playwright, headers={"X-Token": "abc"})
    assert (seen, "private" in str(error.value)) == (["abc"], False)


def test_with_no_browser_the_error_says_how_to_install_one(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setattr(discovery, "installed_browser", lambda name, headless: None)
    with pytest.raises(BrowserError) as error:
        in_own_thread(BrowserOperator.launch)
    assert discovery.install_hint() in str(error.value)


def test_launching_inside_a_running_playwright_says_what_to_do(playwright):
    with pytest.raises(SettingsError, match="pass playwright="):
        BrowserOperator.launch()
