"""What must not count as finished: a refused form, a lost download, a date read the wrong way."""

from pathlib import Path

import pytest

from browser_agent import BrowserOperator, GUIAgent, RunFailed, ScriptedModel, Target
from browser_agent.core.actions import Click, Finished, Type

FIELD = "<label>Email <input type=email required name=e></label>"
FORMS = {
    "post": f"<form action=/go method=post>{FIELD}<button>Send</button></form>",
    "get": f"<form action=/go>{FIELD}<button>Send</button></form>",
    "fetch": f"""<form onsubmit="fetch('/go', {{method: 'POST'}}); return false">{FIELD}<button>Send</button></form>""",
}
REFUSED = {
    **FORMS,
    "alert": FORMS["fetch"].replace("});", "}).then(() => alert('No'));"),
    "after a token": FORMS["fetch"]
    .replace("fetch(", "fetch('/token', {method: 'POST'}).then(() => fetch(")
    .replace("});", "}));"),
    "new tab": FORMS["post"].replace("<form", "<form target=_blank"),
    "frame": f"<iframe srcdoc='{FORMS['get']}'></iframe>",
}
TASK = 'type "ada@example.com" into Email; click Send'
SEND = Click(at=Target(role="button", name="Send"))


def answering(*statuses):
    answers = iter(statuses)
    return lambda request: (next(answers), {"Content-Type": "text/html"}, "<h1>Oops</h1>")


@pytest.mark.parametrize("form", REFUSED)
def test_a_form_that_the_site_refused(show, steps, form):
    show(REFUSED[form], go=answering(422))
    with pytest.raises(RunFailed, match=r"rejected.*HTTP 422"):
        steps(TASK)


@pytest.mark.parametrize("sending", ["click Send", "press Enter"])
def test_a_form_that_the_browser_refused(show, steps, sending):
    show(FORMS["post"])
    with pytest.raises(RunFailed, match=r"browser did not send the form.*Email"):
        steps(f'type "ada" into Email; {sending}')


@pytest.mark.parametrize("form", FORMS)
def test_a_form_that_was_corrected_finishes(show, steps, form):
    show(FORMS[form], go=answering(200))
    assert steps(f"click Send; {TASK}").status == "finished"


@pytest.mark.parametrize(("more", "options"), [('; check that the page shows "Oops"', {}), ("", {"verify": bool})])
def test_a_check_can_accept_a_refusal(show, steps, more, options):
    show(FORMS["post"], go=answering(500))
    assert steps(TASK + more, **options).status == "finished"


@pytest.mark.parametrize(
    "html",
    [
        "<a href=/go>Send</a>",
        "<input required id=f><button onclick='f.checkValidity()'>Send</button>",
        "<button onclick=\"fetch('/go', {method: 'POST'}).then(() => fetch('/go', {method: 'POST'}))\">Send</button>",
    ],
)
def test_what_is_no_refused_form(show, steps, html):
    show(html, go=answering(401, 200))
    assert steps("click Send").status == "finished"


def test_a_look_up_that_finds_nothing_is_no_refusal(show, steps):
    html = FORMS["fetch"].replace("<input", "<input onchange=\"fetch('/known', {method: 'POST'})\"")
    show(html, known=answering(404), go=answering(200))
    assert steps(TASK).status == "finished"


@pytest.mark.parametrize(
    ("status", "late", "reason"), [(200, 1.5, None), (500, 1.5, "HTTP 500"), (200, 60, "the form got no answer")]
)
def test_an_answer_that_comes_after_settling_is_waited_for(show, play, monkeypatch, status, late, reason):
    monkeypatch.setattr("browser_agent.operators.browser.tabs.settling.CAP_SECONDS", 0.3)
    monkeypatch.setattr("browser_agent.operators.browser.input.submission.LATE_ANSWER_SECONDS", 30 if late < 30 else 1)
    show(FORMS["fetch"].replace("required", "").replace("/go", f"/go?late={late}"), go=answering(status))
    result = play(SEND).result
    assert (result.status == "rejected" and reason in result.reason) if reason else result.status == "finished"


def test_a_model_is_told_once_and_may_go_on(show, play):
    show(FORMS["fetch"].replace("required", ""), go=answering(500, 200))
    model = play(SEND, Finished(), SEND)
    assert model.result.status == "finished" and "not done yet: the site answered" in str(model.heard)


def cut_short(web, seconds):
    def answer(request):
        request.send_response(200)
        request.send_header("Content-Disposition", "attachment; filename=invoice.csv")
        request.send_header("Content-Length", "5000000")
        request.end_headers()
        request.wfile.write(b"a,b\n" * 50000)
        web.closing.wait(seconds)
        raise ConnectionError

    return answer


@pytest.mark.parametrize(("seconds", "timeout", "status"), [(0.3, None, "error"), (100, 4, "timed_out")])
def test_a_download_that_is_cut_short_fails_the_run(web, show, steps, seconds, timeout, status):
    show("<a href=/invoice>Invoice</a>", invoice=cut_short(web, seconds))
    with pytest.raises(RunFailed, match=status):
        steps("click Invoice", timeout=timeout)
    assert not list(Path().rglob("*.csv"))


def test_another_file_of_the_same_name_does_not_make_up_for_a_lost_one(web, show, steps):
    show("<a href=/invoice>Jan</a> <a href='data:,a' download=invoice.csv>Feb</a>", invoice=cut_short(web, 0.3))
    with pytest.raises(RunFailed, match="is lost"):
        steps("click Jan; click Feb")


def test_a_download_that_cannot_be_written_fails_the_run(show, steps):
    Path("downloads").touch()
    show("<a href='data:,a' download=a.csv>Invoice</a>")
    with pytest.raises(RunFailed, match="could not be saved"):
        steps("click Invoice")


NATIVE, HINTED = "<input type=date aria-label=Day>", "<input aria-label=Day placeholder=DD.MM.YYYY>"


@pytest.mark.parametrize(
    ("html", "locale", "text", "held"),
    [
        (NATIVE, "en-GB", "03/04/2024", "2024-04-03"),
        (NATIVE, "en-US", "03/04/2024", "2024-03-04"),
        (NATIVE, None, "25/03/2024", "2024-03-25"),
        (NATIVE, None, "03.04.2024", "2024-04-03"),
        (NATIVE.replace("date", "datetime-local"), "it-IT", "03/04/2024 14:30", "2024-04-03T14:30"),
        (HINTED, "en-US", "03/04/2024", "04.03.2024"),
        ("<input aria-label=Day>", None, "03/04/2024", "03/04/2024"),
    ],
)
def test_a_users_date_is_read_by_the_locale(show, steps, operator, page, html, locale, text, held):
    operator.core.read_dates_as(locale)
    for _ in ("record", "replay"):
        show(html)
        steps(f'type "{text}" into Day', recording="r.json")
        assert page.input_value("input") == held


@pytest.mark.parametrize(
    ("locale", "text", "why"),
    [(None, "03/04/2024", "two ways"), (None, "03/04/2024,", "two ways"), ("en-US", "25/03/2024", "no date in en-US")],
)
def test_a_date_in_doubt_is_refused(show, steps, operator, page, locale, text, why):
    operator.core.read_dates_as(locale)
    show(NATIVE)
    with pytest.raises(RunFailed, match=why):
        steps('type "{{day}}" into Day', variables={"day": text})
    assert page.input_value("input") == ""


def test_a_models_date_is_what_the_same_keys_would_give(web, playwright):
    web.pages["/"] = NATIVE
    with BrowserOperator.launch(web.url, playwright=playwright, locale="en-GB") as browser:
        browser.page.locator("input").press_sequentially("03042024")
        by_keys = browser.page.input_value("input")
        browser.page.reload()
        GUIAgent(browser, ScriptedModel([Type(at=Target(role="textbox", name="Day"), text="03/04/2024")])).run("Do.")
        assert browser.page.input_value("input") == by_keys
        GUIAgent(browser).run('type "05/06/2024" into Day')
        assert browser.page.input_value("input") == "2024-06-05"
