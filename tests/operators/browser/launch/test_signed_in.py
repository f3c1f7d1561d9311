import base64
import os
import pty
import stat
import subprocess
from pathlib import Path

import pytest
from support.browsers import cli, start_cli
from support.web import eventually

from browser_agent import BrowserOperator, SettingsError

SIGN_IN = "<script>document.cookie = 'user=ada; max-age=999'; localStorage.token = 'abc'; report('in')</script>"
WHO = "<script>document.title = [document.cookie, localStorage.token]</script>"


@pytest.fixture
def launch(playwright):
    return lambda *url, **options: BrowserOperator.launch(*url, playwright=playwright, **options)


def test_login_saves_a_private_state_that_a_run_can_use(web, launch):
    web.pages |= {"/login": SIGN_IN, "/": WHO}
    process = start_cli("login", f"{web.url}/login", "--no-headed", "--storage-state", "me.json", stdin=subprocess.PIPE)
    assert eventually(lambda: web.reports, 60)
    process.communicate("\n")
    assert (process.returncode, stat.S_IMODE(Path("me.json").stat().st_mode)) == (0, 0o600)
    with launch(web.url, storage_state="me.json") as browser:
        assert browser.page.title() == "user=ada,abc"


def test_a_profile_persists(web, launch):
    web.pages |= {"/login": SIGN_IN, "/": WHO}
    launch(f"{web.url}/login", profile="profile", allow=["127.0.0.1"]).close()
    with launch(web.url, profile="profile") as browser:
        assert browser.page.title() == "user=ada,abc"


def test_a_proxy_carries_the_requests(web, launch):
    web.pages["/via"] = "<title>Proxied</title>"
    with launch("http://shop.invalid/via", proxy=web.url) as browser:
        assert browser.page.title() == "Proxied"


def test_http_credentials_go_to_the_start_pages_origin_only(web, launch):
    offered = []

    def guarded(request):
        if given := request.headers["Authorization"]:
            offered.append((request.headers["Host"].partition(":")[0], base64.b64decode(given.split()[1])))
            return 200, {"Content-Type": "text/html"}, f"<iframe src={web.other}/></iframe>"
        return 401, {"WWW-Authenticate": "Basic"}, "No"

    web.pages["/"] = guarded
    launch(web.url, http_credentials=("ada", "pw")).close()
    assert (offered, web.other_requests[:1]) == ([("127.0.0.1", b"ada:pw")], ["/"])


def test_device_names(web, launch):
    with launch(web.url, device="pixel 7") as browser:
        assert browser.page.evaluate("[screen.width, navigator.maxTouchPoints > 0]") == [412, True]
    with pytest.raises(SettingsError, match="Did you mean Pixel 7"):
        launch(device="Pixl 7")


def test_the_terminal_confirms_actions_and_answers_questions(web, endpoint):
    web.pages["/"] = "<button class=red aria-label=Pay onclick='report(1)'></button>"
    click = "Action: click(start_box='(332,217)')"
    endpoint.replies = [click, "Thought: Which code?\nAction: call_user()", click]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n481516\ny\n")
    process = start_cli("run", "Pay.", "--url", web.url, "--confirm", *endpoint.flags(), stdin=terminal)
    _, progress = process.communicate()
    os.close(keyboard), os.close(terminal)
    assert (process.returncode, web.reports) == (0, ["1"])
    assert progress.count('on button "Pay"? [y/N]') == 2 and "481516" in endpoint.requests[2].text
    assert cli("run", "click Pay", "--url", web.url, "--confirm").returncode == 2
