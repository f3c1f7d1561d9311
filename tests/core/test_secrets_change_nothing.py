"""Declaring a secret changes nothing but that secret, and hides it where it does show."""

import dataclasses
import random
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from pydantic import BaseModel

from browser_agent import BrowserOperator, GUIAgent, RunFailed, SettingsError
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import Result
from browser_agent.models.steps.passwords import stated_passwords

FORM = """<form method=post action=/go><label>Password <input type=password name=p></label>
<label>amount <input name=a></label><label>User <input name=u></label>
<label>Role <select name=r><option>guest<option>admin<option>2580<option>administrator-general</select></label>
<table><tr><td>order 1203<td><button name=b value=1>pay</button><tr><td>order 91203<td><button name=b value=2>pay</button>
</table></form>"""
WORDS = ["admin", "Admin", "password", "Password", "pay", "order", "amount", "click", "2580", "25.80", "1203", "91203"]
WORDS += ["555-125-8011", "5551258011", "administrator-general", "Administrator General", "a", "into", "paid"]


def stored():
    return "".join(file.read_text() for file in Path().rglob("*") if file.suffix in (".jsonl", ".html", ".json"))


@pytest.mark.parametrize("seed", range(3))
def test_the_site_receives_the_same_whatever_is_declared(web, show, steps, seed):
    chance, received = random.Random(seed), []
    web.pages["/go"] = lambda request: received.append(dict(parse_qsl(request.body.decode()))) or (200, {}, "paid")
    for _ in range(5):
        sent = {name: chance.choice(WORDS) for name in "pau"}
        sent |= {"r": chance.choice(["admin", "2580", "administrator-general"]), "b": chance.choice("12")}
        order = {"1": "1203", "2": "91203"}[sent["b"]]
        show(FORM)
        steps(
            f'type "{sent["p"]}" into Password; type "{sent["a"]}" into amount; type "{{{{u}}}}" into User; '
            f'select "{sent["r"]}" from Role; click pay in the row with "order {order}"; wait for "paid"',
            variables={"u": sent["u"]},
            secrets={f"S{at}": word for at, word in enumerate(chance.sample(WORDS, 8))},
        )
        assert received.pop() == sent


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        ("1203", "9120345 12.03 2025-12-03 1203.50 4.1203 01/02/1203", None),
        ("1203", "PIN 1203. /a/1203?p=1203&q=a%201203 1 2 0 3", "PIN {{S}}. /a/{{S}}?p={{S}}&q=a%20{{S}} {{S}}"),
        ("my cat", "?p=my+cat", "?p={{S}}"),
        ("admin", "Admin administrator sysadmin", None),
        ("admin", "user=admin, 'admin'", "user={{S}}, '{{S}}'"),
        ("5551258011", "?tel=%28555%29+125-8011", "?tel=%28{{S}}"),
    ],
)
def test_a_common_secret_is_hidden_only_where_it_stands_alone(secret, text, shown):
    redactor = Redactor()
    redactor.hide(secret, "{{S}}")
    assert redactor.for_model(text) == (shown or text)


@pytest.mark.parametrize("sending", ["press Enter", "click Go"])
def test_the_form_that_a_mask_gave_stays_out_of_the_address(show, steps, page, sending):
    show(
        """<form><input aria-label=PIN name=p oninput="value = value.match(/\\d{1,2}/g).join('/')"><button>Go</button>"""
    )
    result = steps(f'type "{{{{PIN}}}}" into PIN; {sending}', secrets={"PIN": "4711"}, record="runs")
    assert page.url.endswith("?p=47%2F11") and "47%2F11" not in result.model_dump_json() + stored()


def test_no_field_of_an_answer_is_spared():
    class Answer(BaseModel):
        status: str
        more: object

    @dataclasses.dataclass(frozen=True)
    class Part:
        kind: str

    redactor = Redactor()
    redactor.hide("error")
    answer = Answer(status="error", more=[{"file": "error"}, Part("error"), {"error"}])
    result = redactor.for_output(Result(task="", status="error", answer=answer))
    assert result.status == "error" and "error" not in repr(result.answer)


@pytest.mark.parametrize(
    ("task", "passwords"),
    [
        ('type "{{PW}}" into "Password"; click "Sign in"', []),
        ('click "Log on"; type "abc" into the Password field; set "Confirm password" to {{v}}', ["abc", "value"]),
        ('type "my cat" into "Password hint"; click "Forgot password"; click "Step 2"', []),
        ('Sign in with the password "open sesame", and open "Orders"', ["open sesame"]),
        ('Log in, putting "s3cret" in the password box. The password-reset page is not needed.', ["s3cret"]),
        ("Log in as bob with password hunter2.", ["hunter2"]),
    ],
)
def test_stated_passwords(task, passwords):
    assert stated_passwords(task, {"v": "value"}) == passwords


def test_a_stated_password_stays_out_of_a_run_that_never_typed_it(show, steps):
    show("<button disabled>Go</button>")
    with pytest.raises(RunFailed):
        steps('close the tab; type "dummy-Pw-4711" into Password', record="runs")
    assert "close the tab" in stored() and "dummy-Pw" not in stored()


def test_a_login_is_recorded_even_if_its_password_is_a_word_of_the_task(show, steps, web):
    task = 'type "{{PW}}" into "Password"; click "pay" in the row with "order 1203"'
    for verdict in ("recorded", "replayed"):
        show(FORM)
        assert steps(task, secrets={"PW": "pay"}, recording="r.json").replay == verdict


def test_the_password_of_a_start_address_reaches_no_model_and_no_file(web, endpoint, playwright):
    web.pages["/"] = "<p>In</p>"
    with BrowserOperator.launch(web.url.replace("://", "://bob:p%40ss@"), playwright=playwright) as browser:
        GUIAgent(browser, endpoint.model()).run("Look.", record="runs", recording="r.json")
    assert "bob:" in stored() and "p%40ss" not in stored() + endpoint.requests[0].text


def test_no_part_of_an_addresss_password_is_recorded(web, steps):
    web.pages["/"] = "<p>In</p>"
    steps(f"go to {web.url.replace('://', '://bob:Summer!2024x@')}/", recording="r.json", record="runs")
    assert "bob" in stored() and "2024x" not in stored()


def test_a_refused_task_does_not_repeat_its_password(steps):
    with pytest.raises(SettingsError, match="with password ••••••"):
        steps("log in as bob with password Tr0ub4dor")
