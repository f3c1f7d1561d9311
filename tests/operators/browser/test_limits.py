import json

import pytest
from support.eyes import at, click_red, where
from support.web import eventually

from browser_agent import BrowserOperator, GUIAgent, RunFailed, ScriptedModel, SettingsError, Target
from browser_agent.core.actions import CallUser, Click, Finished, MiddleClick, Navigate, Type, Upload, Wait
from browser_agent.core.hosts import HostPatterns
from browser_agent.operators.browser.widgets.drawing import ROW

ALLOW = ["127.0.0.1"]
WAYS_OUT = {
    "link": "<a class=red href=OTHER/out></a>",
    "redirect": "<a class=red href='/?redirect=/?redirect=OTHER/out'></a>",
    "form": "<form method=post action=OTHER/out><button class=red></button></form>",
    "script": "<button class=red onclick='setTimeout(() => location = \"OTHER/out\")'></button>",
    "refresh": "<a class=red href=/refresh></a>",
    "preloaded": '<script type=speculationrules>{"prerender": [{"urls": ["OTHER/out"]}]}</script><a class=red href=OTHER/out></a>',
    "pop-up": "<button class=red onclick='window.open(\"OTHER/out\")'></button>",
    "pop-up without an opener": "<a class=red target=_blank rel=noopener href='/?redirect=OTHER/out'></a>",
    "blank pop-up": "<button class=red onclick='window.open().location = \"OTHER/out\"'></button>",
    "frame": "<button class=red onclick='document.body.innerHTML += `<iframe src=OTHER/out></iframe>`'></button>",
    "frame in a frame": "<button class=red onclick='document.body.innerHTML += `<iframe sandbox src=/framing></iframe>`'></button>",
}


def try_every_way_out(browser, web):
    web.pages |= {
        "/refresh": "<meta http-equiv=refresh content='0;OTHER/out'>",
        "/framing": "<iframe src=OTHER/out></iframe>",
    }
    for number, (way, html) in enumerate(WAYS_OUT.items()):
        web.pages[f"/{number}"] = html
        model = ScriptedModel([Navigate(url=f"{web.url}/{number}"), click_red])
        GUIAgent(browser, model).run("Leave.")
        assert (way, web.other_requests) == (way, [])
        assert web.other in model.heard[1].message, way
        assert model.heard[1].ok is way.startswith("frame"), way


@pytest.mark.cdp
def test_the_allow_list_on_a_callers_page_leaves_their_other_tabs_alone(page, web):
    web.pages["/theirs"] = "<iframe src=OTHER/their-frame></iframe>"
    with BrowserOperator(page, allow=ALLOW) as browser:
        try_every_way_out(browser, web)
        model = ScriptedModel(
            [Navigate(url=f"{web.url}/0"), lambda seen: MiddleClick(at=where(seen)), Navigate(url=web.other)]
        )
        GUIAgent(browser, model).run("Leave.")
        assert ([outcome.ok for outcome in model.heard], web.other_requests) == ([True, False, False], [])
        page.context.new_page().goto(f"{web.other}/theirs")
    page.goto(f"{web.other}/afterwards")
    assert web.other_requests == ["/theirs", "/their-frame", "/afterwards"]


def test_the_allow_list_on_a_launched_browser(playwright, web):
    with BrowserOperator.launch(playwright=playwright, allow=ALLOW) as browser:
        try_every_way_out(browser, web)


def test_the_allow_list_on_an_attached_browser_leaves_the_owners_tabs_alone(playwright, chromium, web):
    with BrowserOperator.connect(chromium.url, web.url, playwright=playwright, allow=ALLOW) as browser:
        try_every_way_out(browser, web)
        chromium.open(f"{web.other}/between-runs")

        def browse(event):
            if event.kind == "observed":
                chromium.ask(f"new?{web.other}/during-a-run", "PUT")

        GUIAgent(browser, ScriptedModel([[Wait(seconds=0.5), Finished()]])).run("Wait.", on_event=browse)
        assert eventually(lambda: web.other_requests == ["/between-runs", "/during-a-run"])


@pytest.mark.parametrize("covers_all", [False, True])
def test_other_requests_are_covered_only_on_request(playwright, web, covers_all):
    web.pages[
        "/"
    ] = """<button class=red onclick="new Image().src = 'OTHER/image'; fetch('OTHER/fetch'); navigator.sendBeacon('OTHER/beacon');
    new WebSocket('OTHER/socket'.replace('http', 'ws')); new Worker('/worker.js'); fetch('/?late=.5')"></button>"""
    web.pages["/worker.js"] = lambda request: (200, {"Content-Type": "text/javascript"}, f"fetch('{web.other}/worker')")
    with BrowserOperator.launch(web.url, playwright=playwright, allow=ALLOW, allow_covers_all=covers_all) as browser:
        GUIAgent(browser, ScriptedModel([click_red])).run("Click.")
        assert eventually(lambda: len(web.other_requests) == (0 if covers_all else 5))


@pytest.mark.cdp
def test_all_requests_of_a_page_that_was_loaded_before_are_covered(show, page, web):
    show("<button class=red onclick=\"fetch('OTHER/fetch').catch(() => report('refused'))\"></button>")
    with BrowserOperator(page, allow=ALLOW, allow_covers_all=True) as browser:
        GUIAgent(browser, ScriptedModel([click_red])).run("Click.")
    assert web.heard("refused") and web.other_requests == []


def test_a_header_cannot_have_another_hosts_document_preloaded(playwright, web):
    html = f"<a class=red href={web.other}/out></a><script>fetch('/x?late=.5')</script>"
    web.pages["/"] = lambda request: (200, {"Content-Type": "text/html", "Speculation-Rules": '"/rules"'}, html)
    rules = json.dumps({"prefetch": [{"urls": [f"{web.other}/out"]}]})
    web.pages["/rules"] = lambda request: (200, {"Content-Type": "application/speculationrules+json"}, rules)
    BrowserOperator.launch(web.url, playwright=playwright, allow=ALLOW).close()
    assert web.other_requests == []


def test_a_start_page_that_redirects_out_is_an_error(playwright, web):
    with pytest.raises(SettingsError, match="is not allowed"):
        BrowserOperator.launch(f"{web.url}/?redirect={web.other}", playwright=playwright, allow=ALLOW)
    assert web.other_requests == []


@pytest.mark.parametrize(
    ("entry", "url", "allowed"),
    [
        ("shop.example", "https://SHOP.example.:8443/a", True),
        ("shop.example", "https://www.shop.example", False),
        ("*.shop.example", "https://a.b.shop.example", True),
        ("*.shop.example", "https://shop.example", True),
        ("*.shop.example", "https://evilshop.example", False),
        ("shop.example", "https://shop.example@evil.example", False),
        ("shop.example", "https://evil.example\\@shop.example", False),
        ("shop.example:443", "https://shop.example", True),
        ("shop.example:443", "http://shop.example", False),
        ("bücher.example", "https://xn--bcher-kva.example", True),
        ("[::1]", "http://[::1]:80", True),
        ("*", "file:///etc/hostname", False),
    ],
)
def test_host_patterns(entry, url, allowed):
    assert HostPatterns([entry]).allows(url) is allowed


@pytest.mark.parametrize(
    "entry", ["https://shop.example", "shop.example/cart", "*shop.example", "shop.*", "", "a b", "shop.example:99999"]
)
def test_a_malformed_entry_is_refused_at_the_start(playwright, entry):
    with pytest.raises(SettingsError, match="not a host"):
        BrowserOperator.launch(playwright=playwright, allow=[entry])


UPLOAD = "<input type=file hidden id=f onchange='files[0].text().then(report)'><button class=red aria-label=Attach onclick='f.click()'></button>"


@pytest.fixture
def files(tmp_path):
    for name in ("a.txt", "b.txt", "private.txt"):
        (tmp_path / name).write_text(f"text of {name}")
    return ["a.txt", "b.txt"]


@pytest.mark.parametrize("choose", [Type(text="b.txt\n"), Click(at=at(350, 231 + 1.5 * ROW))], ids=["typed", "clicked"])
def test_a_listed_file_is_uploaded_through_the_chooser(show, play, web, files, choose):
    show(UPLOAD)
    play(click_red, choose, files=files)
    assert web.heard("text of b.txt")


def test_no_other_file_is(show, play, web, files, tmp_path):
    show(UPLOAD)
    attach = Target(role="button", name="Attach")
    for moves in (
        [Upload(at=attach, files=["private.txt"])],
        [click_red, Type(text=str(tmp_path / "private.txt"))],
        [Upload(at=attach, files=["../a.txt"])],
    ):
        assert not play(*moves, files=files).heard[-1].ok
    assert "listed no files" in play(click_red).heard[0].message
    assert web.reports == []


def test_confirm_sees_each_action_and_its_target_and_can_refuse(show, operator, web):
    show("<button onclick='report(1)'>View</button><button onclick='report(2)'>Delete</button>")
    asked = []

    def confirm(action, target):
        asked.append((action.kind, target.name, list(web.reports)))
        return target.name != "Delete"

    with pytest.raises(RunFailed, match="the user refused"):
        GUIAgent(operator, confirm=confirm).run("click View; click Delete")
    assert (asked[0], asked[1][:2]) == (("click", "View", []), ("click", "Delete"))
    assert web.heard("1")


def test_what_was_confirmed_is_checked_again(show, play, page, web):
    show("<button class=red id=b onclick='report(1)'>View</button>")
    assert not play(click_red, confirm=lambda *_: bool(page.evaluate("b.textContent = 'Delete'"))).heard[0].ok
    assert web.reports == []


def test_the_users_answer_lets_the_run_go_on(show, operator, endpoint):
    show("<p>Enter the code")
    endpoint.replies = ["Thought: What is the code?\nAction: call_user()"]
    result = GUIAgent(operator, endpoint.model(), on_question={"What is the code?": "481 516"}.get).run("Sign in.")
    assert result.status == "finished" and '"481 516"' in endpoint.requests[1].text


def test_with_no_answer_it_needs_the_user(show, play):
    show("<p>Enter the code")
    result = play(CallUser(question="Code?"), on_question=lambda question: None).result
    assert (result.status, result.reason) == ("needs_user", "Code?")
