import base64
import html
import json
import logging
import random
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest
from PIL import Image, ImageChops
from support.browsers import cli
from support.endpoint import marks_reply
from support.eyes import at, box_of, click_red, picture

from browser_agent import BrowserOperator, GUIAgent, RunFailed, Secret, SettingsError, Target
from browser_agent.core.actions import Click, Hotkey, Navigate, Type
from browser_agent.core.redactor import Redactor

VALUE = "s3cr&t pa/ss+é"
FIELD = Target(role="textbox", name="Field")
INPUT = "<input aria-label=Field oninput='report(value)'>"
# Whatever shows the secret is red, so any red in a screenshot is a leak.
ECHO = """<style>.leak{color:#f00;font:bold 60px sans-serif}</style><input aria-label=Field class=leak>
<button onclick="const v = document.querySelector('input').value; document.title = v; note.textContent = v; frames[0].postMessage(v, '*');
split.innerHTML = [...v].map(c => `<b>${c}</b>`).join(''); history.pushState(0, '', '?q=' + encodeURIComponent(v) + '&b=' + btoa(v));
this.ariaLabel = 'Again ' + v">Show</button><p id=note role=status class=leak></p><p id=split class=leak></p><iframe src=OTHER/inner width=900></iframe>"""
INNER = "<p id=p style='color:#f00;font:bold 60px sans-serif;margin:0'></p><script>onmessage = e => p.textContent = e.data</script>"


def stored_text(folder="."):
    return "\n".join(
        file.read_text(errors="ignore")
        for file in Path(folder).rglob("*")
        if file.suffix in (".jsonl", ".html", ".json")
    )


def test_a_secret_that_the_page_echoes_is_in_no_request_file_log_or_screenshot(web, endpoint):
    web.pages |= {"/": ECHO, "/inner": INNER}
    endpoint.replies = [
        lambda request: marks_reply({"action": "type", "mark": request.mark("Field"), "text": "{{PIN}}"}),
        lambda request: marks_reply({"action": "click", "mark": request.mark("Show")}),
        marks_reply({"action": "give_up", "reason": "Enough."}),
    ]
    done = cli(
        "run",
        "Enter {{PIN}}.",
        "--url",
        web.url,
        "--secret",
        "PIN",
        "--json",
        *endpoint.flags("llava"),
        PIN=VALUE,
        OPENAI_LOG="debug",
    )
    texts = "\n".join([done.stdout, done.stderr, stored_text(), *(request.raw for request in endpoint.requests)])
    assert 'title "{{PIN}}"' in endpoint.requests[-1].text
    for form in ("s3cr", base64.b64encode(VALUE.encode("latin-1")).decode()[:12]):
        assert form not in texts
    images = [*endpoint.requests[-1].images, *(Image.open(file).convert("RGB") for file in Path().rglob("*.jpg"))]
    assert len(images) > 5 and not any(box_of(image, (255, 0, 0)) for image in images)


def test_the_value_reaches_the_page_and_not_events_or_exceptions(show, operator, page, caplog):
    caplog.set_level(logging.DEBUG)
    show(ECHO, inner=INNER)
    events = []
    with pytest.raises(RunFailed) as failure:
        GUIAgent(operator, secrets={"PIN": VALUE}).run(
            'type "{{PIN}}" into Field; click Show; click Nothing', on_event=events.append
        )
    assert page.input_value("input") == VALUE
    assert "Again {{PIN}}" in str(failure.value)
    assert "s3cr" not in f"{events} {failure.value.result.steps} {failure.value} {caplog.text} {Secret(VALUE)}"


def test_without_the_secret_the_same_page_does_leak(show, play):
    show(ECHO, inner=INNER)
    assert box_of(play(Type(at=FIELD, text=VALUE)).seen[-1], (255, 0, 0))


def test_a_secret_in_a_dialog_is_not_drawn(show, play):
    def dialog_showing(text):
        show(f"<button class=red onclick='alert({json.dumps(text)})'></button>")
        return picture(play(click_red, secrets={"PIN": "4711-0815"}).seen[1])

    assert (
        ImageChops.difference(dialog_showing("Is 4711-0815 right?"), dialog_showing("Is {{PIN}} right?")).getbbox()
        is None
    )


def test_encoded_forms_are_redacted():
    chance = random.Random(3)
    for _ in range(100):
        value = "k" + "".join(chance.choices("abcXYZ019 &/+%\"'\\<é密", k=chance.randint(6, 14))) + "z"
        redactor = Redactor()
        redactor.hide(value, "{{S}}")
        data = value.encode()
        forms = [
            value,
            value.upper(),
            quote(value),
            quote_plus(value),
            quote(quote(value)),
            html.escape(value),
            json.dumps(value),
            repr(value),
            data.hex(),
        ]
        forms += [
            encode(lead + data).decode()
            for lead in (b"", b"u:", b"abc:")
            for encode in (base64.b64encode, base64.urlsafe_b64encode)
        ]
        assert [form for form in forms if "{{S}}" not in redactor.for_model(f"a={form}&b")] == []


def test_a_value_that_was_cut_short_is_redacted():
    redactor = Redactor()
    redactor.hide("correct horse", "{{S}}")
    assert redactor.for_model('holds "a correct ho…"') == 'holds "a {{S}}…"'


def test_a_number_is_redacted_through_an_input_mask():
    redactor = Redactor()
    redactor.hide("4111111111111111", "{{CARD}}")
    assert redactor.for_model("Card 4111 1111-1111 1111, 4111 left") == "Card {{CARD}}, 4111 left"


@pytest.mark.parametrize(
    "moves",
    [
        lambda web: [Navigate(url=f"{web.other}/inner"), Type(at=FIELD, text="{{PIN}}")],
        lambda web: [Click(at=at(60, 30)), Type(text="{{PIN}}")],
        lambda web: [Type(text="{{PIN}}")],
        lambda web: [Hotkey(keys=["ctrl", "l"]), Type(text=web.other + "/?{{PIN}}\n")],
        lambda web: [Navigate(url=web.other + "/?{{PIN}}")],
        lambda web: [Type(at=Target(role="textbox", name="Own"), text="{{PINN}}")],
    ],
    ids=["another site", "its frame", "no field", "address bar", "address", "unknown name"],
)
def test_elsewhere_nothing_is_typed(show, play, web, moves):
    show(
        "<iframe src=OTHER/inner></iframe><input aria-label=Own><script>onkeydown = e => e.key == 4 && report(e.key)</script>",
        inner=INPUT,
    )
    outcome = play(*moves(web), secrets={"PIN": "4711"}).heard[-1]
    assert (outcome.ok, outcome.sent, web.reports) == (False, False, [])
    assert not any("4711" in path for _, path in web.requests)


def test_typing_stops_when_the_focus_leaves_for_another_origin(show, play, page, web, browser_name):
    if browser_name == "firefox":
        pytest.skip("that call does not move the focus there")
    show(
        "<input aria-label=Field oninput='frames[0].focus()'><iframe src=OTHER/inner></iframe>",
        inner="<script>onkeydown = e => report(e.key)</script>",
    )
    assert not play(Type(at=FIELD, text="{{PIN}}"), secrets={"PIN": "4711"}).heard[0].ok
    assert (page.input_value("input"), web.reports) == ("4", [])


def test_named_origins(show, steps, page, web):
    web.pages["/inner"] = INPUT
    with pytest.raises(SettingsError, match="has no origin"):
        steps('type "{{PIN}}" into Field', secrets={"PIN": "4711"})
    show("<iframe src=OTHER/inner></iframe>")
    steps('type "{{PIN}}" into Field', secrets={"PIN": Secret("4711", origins=[web.other])})
    assert page.frames[1].input_value("input") == "4711"


def test_a_value_is_filled_in_once_and_braces_can_be_escaped(show, steps, page):
    show("<form onsubmit='document.title = 1; return false'><input aria-label=Field></form>")
    steps(r'type "\{{a}} {{a}}" into Field', variables={"a": '{{PIN}}"; click Pay\n'}, secrets={"PIN": "4711"})
    assert (page.input_value("input"), page.title()) == ('{{a}} {{PIN}}"; click Pay', "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "not a declared"),
        ({"secrets": {"a": "1"}, "variables": {"a": "2"}}, "declared twice"),
        ({"secrets": {"a": ""}}, "no value"),
    ],
)
def test_wrong_declarations(steps, options, message):
    with pytest.raises(SettingsError, match=message):
        steps('type "{{a}}" into Field', **options)


def test_an_undeclared_password_is_masked_even_in_what_was_already_stored(web, endpoint):
    web.pages["/"] = "<input type=password class=red oninput='report(value)'>"
    endpoint.replies = [
        "Thought: First the field, for it's-me.\nAction: click(start_box='(332,217)')",
        "Thought: I type it's-me now.\nAction: type(content='it\\'s-me')",
        "Thought: I typed it's-me.\nAction: finished(content='In with it\\'s-me')",
    ]
    done = cli("run", "Sign in with it's-me", "--url", web.url, "--json", *endpoint.flags())
    assert done.returncode == 0 and "it's-me" in web.reports
    assert "s-me" not in done.stdout + done.stderr + stored_text()
    assert "Sign in with it's-me" in endpoint.requests[-1].text


def test_a_later_run_masks_the_password_in_an_earlier_record(show, operator, endpoint):
    show("<input type=password aria-label=Field>")
    agent = GUIAgent(operator, endpoint.model(), record="runs")
    agent.run("Remember: hunter-two")
    endpoint.replies = ["Action: type(content='hunter-two', start_box='(30,18)')"]
    agent.run("Use it.")
    assert "hunter-two" not in stored_text()


def test_the_api_key_is_hidden_where_a_page_shows_it(show, operator, endpoint):
    show("<p style='color:#f00;font:bold 60px sans-serif'>sk-live-0123456789</p><title>sk-live-0123456789</title>")
    GUIAgent(operator, endpoint.model(api_key="sk-live-0123456789"), record="runs").run("Look.")
    assert box_of(endpoint.requests[0].images[0], (255, 0, 0)) is None
    assert "sk-live" not in stored_text()


def test_tracing_with_a_secret_is_refused(new_context, web):
    web.pages["/"] = INPUT
    context = new_context()
    context.tracing.start()
    page = context.new_page()
    page.goto(web.url)
    with BrowserOperator(page) as browser, pytest.raises(SettingsError, match="traces keep all typed text"):
        GUIAgent(browser, secrets={"PIN": "4711"}).run('type "{{PIN}}" into Field')
    context.tracing.stop()
    assert page.input_value("input") == ""


@pytest.mark.parametrize(
    ("value", "field"),
    [
        ("AB12CD34EF56", "oninput=\"value = value.replaceAll('-', '').match(/.{1,4}/g).join('-')\""),
        ("123-45-6789", "oninput=\"value = value.replaceAll('-', '')\""),
        ("correcthorsebattery", "maxlength=16"),
    ],
)
def test_a_secret_that_its_field_rewrites_stays_hidden(show, play, page, value, field):
    show(f"<input aria-label=Field style='color:#f00;font:bold 60px sans-serif' {field}>")
    model = play(Type(at=FIELD, text="{{PIN}}"), secrets={"PIN": value}, marks=True)
    assert page.input_value("input")[:7] not in f"{model.heard} {model.seen}"
    assert box_of(model.seen[1], (255, 0, 0)) is None


def test_a_revealed_password_and_a_closed_shadow_root_are_covered(show, play):
    show("""<input type=password aria-label=Field style='color:#f00;font:bold 60px sans-serif'><p id=p></p><script>const root = p.attachShadow({mode: 'closed'});
    oninput = e => { e.target.type = 'text'; root.innerHTML = `<b style='color:#f00;font-size:60px'>${e.target.value}</b>` }</script>""")
    assert box_of(play(Type(at=FIELD, text="swordfish")).seen[1], (255, 0, 0)) is None
