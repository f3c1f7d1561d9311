import contextlib
import json
from pathlib import Path

import pytest
from support.browsers import cli
from support.endpoint import FINISHED
from support.eyes import at, centre, click_red
from support.web import Web

from browser_agent import (
    BrowserOperator,
    GUIAgent,
    ModelError,
    RunFailed,
    ScriptedModel,
    SettingsError,
    StepModel,
    Target,
)
from browser_agent.core.actions import CallUser, Click, Finished, GiveUp, Hotkey, Scroll, Type, Wait
from browser_agent.replay import player, record_or_play

FILE = Path("flow.json")
SCRIPT = "<p id=note role=status></p><script>const act = what => { report(what); note.textContent = `Removed ${what} as job ${Math.random()}` }</script>"


def table(*names, button="Remove", cell="td"):
    rows = "".join(
        f"<tr><td>{at + 1}<{cell}>{name}<td>2026-0{at + 1}-01<td><button onclick=\"act('{name}')\">{button}</button>"
        for at, name in enumerate(names)
    )
    return f"<table><tbody>{rows}</table>{SCRIPT}"


def cards(*names):
    return (
        "<div>"
        + "".join(
            f"<div class=c{len(names)}><span>{name}</span><div><button onclick=\"act('{name}')\">Remove</button></div></div>"
            for name in names
        )
        + f"</div>{SCRIPT}"
    )


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(player, "TARGET_SECONDS", 0.3)
    monkeypatch.setattr(player, "EFFECT_SECONDS", 0.3)
    monkeypatch.setattr(record_or_play, "_PAGE_SECONDS", 0)


@pytest.fixture
def record(show, play, page, web):
    """Records a model that points at pixels."""

    def record(html, *moves, **options):
        show(html)
        aimed = [Click(at=centre(page.locator(move))) if isinstance(move, str) else move for move in moves]
        result = play(*aimed, recording=FILE, **options).result
        web.reports.clear()
        return result

    return record


@pytest.fixture
def replay(show, operator):
    def replay(html, model=None, **options):
        show(html)
        return GUIAgent(operator, model or StepModel()).run("Do it.", recording=FILE, **options)

    return replay


KETTLE = "tr:has-text('Kettle') button"
LATE = "<script>const all = [...document.querySelectorAll('table')]; all[0].remove(); setTimeout(() => document.body.prepend(all[0]), 700)</script>"


@pytest.mark.parametrize(
    "html",
    [
        table("Teapot", "Kettle", "Mug"),
        table("Kettle Pro", "Toaster", "Mug", "Travel Kettle", "Kettle"),
        table("Kettle"),
        table("Mug", "Kettle")
        .replace("<button", "<div class=x9f><span><button id=b81 class=k2")
        .replace("</button>", "</button></span></div>"),
        "<div style='height:3000px'></div>" + table("Mug", "Kettle"),
        cards("Kettle", "Mug"),
        table("Mug", "Kettle") + LATE,
    ],
    ids=["reordered", "rows inserted", "alone", "classes and wrappers", "below the fold", "as cards", "late"],
)
def test_a_target_is_found_again_by_what_it_is(record, replay, web, monkeypatch, html):
    monkeypatch.setattr(player, "TARGET_SECONDS", 10)
    assert record(table("Mug", "Teapot", "Kettle"), KETTLE).replay == "recorded"
    assert replay(html).replay == "replayed"
    assert web.heard("Kettle")


@pytest.mark.parametrize(
    "recorded_on", [table("Mug", "Kettle"), table("Kettle"), cards("Kettle")], ids=["among twins", "alone", "lone card"]
)
@pytest.mark.parametrize(
    "html",
    [
        table("Mug"),
        cards("Mug"),
        table("Mug", "Kettle Pro"),
        table("Kettle", "Kettle"),
        table("Kettle", button="Remove all"),
        table("Mug", "Kettle").replace("<button onclick=\"act('Kettle')\">Remove</button>", ""),
        table("Kettle") + "<div style='position:fixed;inset:0' onclick='act(0)'></div>",
        table("Kettle").replace("<button", "<button disabled"),
    ],
    ids=["row gone", "card gone", "similar row", "ambiguous", "similar button", "button gone", "covered", "disabled"],
)
def test_a_doubtful_target_is_never_acted_on(record, replay, web, recorded_on, html):
    record(recorded_on, "button >> nth=-1")
    with pytest.raises(
        RunFailed, match=r'Step 1 of the recording \(click at button "Remove" in "Kettle"\) found no target'
    ):
        replay(html)
    assert web.reports == []


def test_the_file_is_small_and_holds_nothing_of_this_run(record, new_context):
    record(table("Mug", "Kettle"), KETTLE)
    assert json.loads(FILE.read_text()) == {
        "format": "browser-agent recording",
        "version": 2,
        "task": "Do it.",
        "start": "/",
        "steps": [
            {
                "action": {
                    "kind": "click",
                    "at": {"role": "button", "name": "Remove", "within": ["Kettle"], "container": "row"},
                },
                "expect": {"says": ["Removed Kettle as job <id>"]},
            }
        ],
    }


def test_a_recording_does_not_depend_on_host_viewport_or_scale(steps, web, new_context):
    web.pages["/list"] = table("Mug", "Kettle")
    task = "go to {}/list; click Remove in the row with Kettle"
    steps(task.format(web.url), recording=FILE)
    page = new_context(viewport={"width": 400, "height": 300}, device_scale_factor=2).new_page()
    with Web() as other, BrowserOperator(page) as browser:
        other.pages = web.pages
        assert GUIAgent(browser).run(task.format(other.other), recording=FILE, replay="strict").replay == "replayed"
        assert other.heard("Kettle") and "127.0.0.1" not in FILE.read_text()


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("act('Kettle')", "", '"Removed Kettle as job <id>" to appear; found: nothing happened'),
        ("act('Kettle')", "note.textContent = 'Payment failed'", '"Payment failed" appeared'),
        ("location = '/orders/123'", "location = '/error'", "to arrive at /orders/<id>"),
        ("location = '/orders/123'", "location = '/orders/failed'", "to arrive at /orders/<id>"),
        ("fetch('/save')", "fetch('/broken')", "the site answered GET /broken with 500"),
        ("act('Kettle')", "act('Kettle'); fetch('/broken')", "GET /broken to be accepted"),
        ("act('Kettle')", "act('Kettle'); this.outerHTML += '<p role=alert>Lost'", 'no error such as "Lost"'),
        ("fetch('/save', {method: 'POST'})", "", "POST /save to be sent"),
        ("document.body.className = 'dark'", "", '"dark" to be added'),
        ("act('Kettle')", "confirm('Pay twice?')", "no dialog"),
    ],
)
def test_a_step_with_another_effect_fails_and_is_never_healed(record, replay, web, before, after, expected):
    web.pages["/broken"] = lambda request: (500, {}, "")
    html = '<button onclick="{}">Pay</button>{}<p id=clock></p><script>setInterval(() => clock.textContent = Date.now(), 20)</script>'
    record(html.format(before, SCRIPT), "button")
    written, healer = FILE.read_text(), ScriptedModel([])
    with pytest.raises(RunFailed) as failure:
        replay(html.format(after, SCRIPT), healer)
    assert expected in failure.value.result.reason
    assert (healer.seen, FILE.read_text()) == ([], written)


def test_a_model_heals_knowing_what_was_done_and_the_file_is_rewritten(record, replay, web):
    record(table("Mug", "Kettle"), "tr:has-text('Mug') button", KETTLE)
    changed = table("Mug") + "<button onclick=\"act('Kettle')\">Discard kettle</button>"
    for strict_or_failing in ({"replay": "strict", "model": ScriptedModel([])}, {"model": ScriptedModel([GiveUp()])}):
        with pytest.raises(RunFailed):
            replay(changed, **strict_or_failing)
        assert "Discard" not in FILE.read_text()
    healer = ScriptedModel([Click(at=Target(role="button", name="Discard kettle"))])
    result = replay(changed, healer)
    assert (result.replay, result.notices[0].startswith("Healing: Step 2"), "rewritten" in result.notices[1]) == (
        "healed",
        True,
        True,
    )
    assert '"Mug" (done' in healer.briefs[0].earlier[0] and healer.seen[0].screenshot
    assert web.heard("Mug", "Mug", "Mug", "Kettle")
    web.reports.clear()
    assert replay(changed).replay == "replayed" and web.heard("Mug", "Kettle")


BANNER = "<div id=banner style='position:fixed;inset:0;background:#fff'>We use cookies <button onclick='banner.remove()'>Fine</button></div>"


def test_a_banner_that_is_no_longer_shown_needs_no_model(record, replay, web):
    record(table("Kettle") + BANNER, "#banner button", Click(at=Target(role="button", name="Remove")))
    assert [replay(table("Kettle") + banner).replay for banner in ("", BANNER)] == ["replayed"] * 2
    assert web.heard("Kettle", "Kettle")


def test_a_row_that_vanishes_is_no_banner(record, replay):
    record("<ul><li>Ticket A <button onclick='parentNode.remove()'>Close</button></ul>", "button")
    with pytest.raises(RunFailed, match="found no target"):
        replay("<ul></ul>")


def test_misses_and_retries_are_left_out_and_typing_becomes_one_step(record, replay, page):
    html = (
        "<input aria-label=Name value=old><button onclick='window.armed && act(1); armed = true'>Save</button><div style='height:2000px'></div>"
        + SCRIPT
    )
    record(
        html,
        Click(at=at(900, 500)),
        Scroll(direction="down"),
        Scroll(direction="up"),
        "input",
        Hotkey(keys=["ctrl", "a"]),
        Type(text="Ada"),
        "button",
        "button",
    )
    assert [step["action"]["kind"] for step in json.loads(FILE.read_text())["steps"]] == ["type", "click"]
    replay(html + "<script>armed = true</script>")
    assert page.input_value("input") == "Ada"


def test_a_key_goes_only_to_the_field_that_had_the_focus(record, replay, web):
    html = "<input aria-label=Search {}><input aria-label=Pay {}><script>onkeydown = e => report(e.target.ariaLabel)</script>"
    record(html.format("autofocus", ""), Wait(seconds=0.1), Hotkey(keys=["enter"]))
    with pytest.raises(RunFailed, match="does not have the focus"):
        replay(html.format("", "autofocus"))
    assert web.reports == []


def test_a_box_that_is_ticked_already_is_not_unticked(record, replay, page):
    record("<label><input type=checkbox>Agree</label>", "input")
    replay("<label><input type=checkbox checked>Agree</label>")
    assert page.is_checked("input")


def test_a_late_result_that_the_model_waited_for_is_waited_for(record, replay, page):
    html = "<button onclick=\"note.textContent = 'Working'; setTimeout(() => note.textContent = 'Ready', 1200)\">Go</button><p id=note></p>"
    record(html, "button", Wait())
    replay(html)
    assert page.inner_text("#note") == "Ready"


CANVAS = """<canvas id=c width=400 height=200 style='margin-top:%dpx' onclick="report(event.offsetX < 100)"></canvas><script>
const pen = c.getContext('2d'); pen.fillStyle = '#f00'; pen.fillRect(%d, 40, 60, 30); pen.fillStyle = '#0a0'; pen.fillRect(%d, 40, 60, 30)</script>"""


def test_a_target_on_a_canvas_is_checked_by_its_pixels(record, replay, web):
    record(CANVAS % (0, 20, 220), click_red)
    replay(CANVAS % (900, 20, 220))
    assert web.heard("true")
    with pytest.raises(RunFailed, match="looks different"):
        replay(CANVAS % (0, 220, 20))


def test_one_recording_serves_many_values(show, operator, page, web):
    html = "<input aria-label=Reason>" + table("Mug", "Kettle", "Teapot")
    task = "Remove {{item}} and give the reason {{why}}."
    show(html)
    model = ScriptedModel(
        [Click(at=centre(page.locator("input"))), Type(text="it is broken"), Click(at=centre(page.locator(KETTLE)))]
    )
    GUIAgent(operator, model).run(task, variables={"item": "Kettle", "why": "broken"}, recording=FILE)
    show(html)
    result = GUIAgent(operator).run(task, variables={"item": "Teapot", "why": "007 {{item}}"}, recording=FILE)
    assert (result.replay, page.input_value("input"), "Kettle" in FILE.read_text()) == (
        "replayed",
        "it is 007 {{item}}",
        False,
    )
    assert web.heard("Kettle", "Teapot")


def test_a_variable_that_no_step_shows_ties_the_recording_to_its_value(show, operator, page):
    show(table("Mug", "Kettle"))
    GUIAgent(operator, ScriptedModel([Click(at=centre(page.locator(KETTLE)))])).run(
        "Remove what {{does}}.", variables={"does": "boils"}, recording=FILE
    )
    with pytest.raises(RunFailed, match="other values"):
        GUIAgent(operator).run(
            "Remove what {{does}}.", variables={"does": "holds tea"}, recording=FILE, replay="strict"
        )


@pytest.mark.parametrize(
    ("label", "typed", "serves_others"), [("City", "Washington DC", False), ("Repeat name", "Washington", True)]
)
def test_a_value_that_may_be_in_a_field_by_chance_ties_the_recording(show, operator, page, label, typed, serves_others):
    html, task = f"<input aria-label=Name><input aria-label='{label}' id=other>", "Register {{name}} of the capital."
    show(html)
    moves = [
        Type(text=text, at=Target(role="textbox", name=name)) for name, text in (("Name", "Washington"), (label, typed))
    ]
    GUIAgent(operator, ScriptedModel(moves)).run(task, variables={"name": "Washington"}, recording=FILE)
    show(html)
    with contextlib.nullcontext() if serves_others else pytest.raises(RunFailed, match="other values"):
        GUIAgent(operator).run(task, variables={"name": "Smith"}, recording=FILE, replay="strict")
    assert page.input_value("#other") == "Smith" * serves_others
    assert cli("export", FILE, "--var", "name=Smith").returncode == (0 if serves_others else 2)


def test_a_request_that_succeeds_after_signing_in_again_is_no_error(record, replay, web):
    statuses = [200, 401, 200]
    web.pages["/save"] = lambda request: (statuses.pop(0), {}, "")
    html = (
        f"<button onclick=\"fetch('/save').then(r => r.ok || fetch('/save')).then(() => act(1))\">Pay</button>{SCRIPT}"
    )
    record(html, "button")
    assert (replay(html).replay, statuses) == ("replayed", [])


def test_a_declared_secret_is_replayed_and_an_undeclared_password_is_not_recorded(show, steps, page):
    html = "<input type=password aria-label=Key>"
    show(html)
    result = steps('type "hunter-two" into Key', recording=FILE)
    assert (FILE.exists(), result.replay, "--secret PASSWORD" in result.notices[0]) == (False, None, True)
    for value in ("first-value", "second-value"):
        show(html)
        result = steps('type "{{KEY}}" into Key', secrets={"KEY": value}, recording=FILE)
    assert (result.replay, page.input_value("input"), "-value" in FILE.read_text()) == (
        "replayed",
        "second-value",
        False,
    )


@pytest.mark.parametrize(
    ("html", "moves", "options"),
    [
        (table("Kettle"), ["button", GiveUp()], {}),
        (table("Kettle"), ["button"], {"verify": lambda page: False}),
        (table("Kettle"), [CallUser()], {"on_question": lambda _: "123"}),
        (table("Kettle", "Kettle").replace("2026-02", "2026-01"), ["button >> nth=1"], {}),
    ],
    ids=["unfinished", "rejected", "asked a person", "identical twins"],
)
def test_what_could_not_be_replayed_is_not_saved(record, html, moves, options):
    assert (record(html, *moves, **options).replay, FILE.exists()) == (None, False)


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "my settings"}',
        '<<<<<<< HEAD\n{"format": "browser-agent recording"}',
        '{"format": "browser-agent recording", "version": 3}',
    ],
)
def test_a_file_that_cannot_be_replayed_is_not_overwritten(record, text):
    FILE.write_text(text)
    with pytest.raises(SettingsError, match=r"flow\.json"):
        record(table("Kettle"), "button")
    assert FILE.read_text() == text


@pytest.mark.parametrize("change", ["<p>20 and 11", "<p style='color:red'>20 and 9", "<p>20 and 9<input value=x>"])
def test_a_recorded_value_or_verdict_is_reused_only_for_the_same_page(show, operator, endpoint, change):
    def ask(agent, **options):
        agent.expect("the total is odd", recording="expect.json", **options)
        return agent.extract("the total", int, recording="extract.json", **options), agent.run(
            "Total?", output=int, recording=FILE, **options
        ).answer

    seeing, blind = GUIAgent(operator, endpoint.model()), GUIAgent(operator)
    true = '{"reason": "It is.", "verdict": "true"}'
    show("<p>20 and 9")
    endpoint.replies = [true, '{"value": 29}', FINISHED, '{"value": 29}']
    assert ask(seeing) == ask(blind) == ask(seeing) == (29, 29)
    assert len(endpoint.requests) == 4
    show(change)
    for agent, options in ((blind, {}), (seeing, {"replay": "strict"})):
        with pytest.raises(ModelError, match="not reused"):
            ask(agent, **options)
        with pytest.raises(RunFailed, match="not reused"):
            agent.run("Total?", output=int, recording=FILE, **options)
    endpoint.replies = [true, '{"value": 31}', '{"value": 31}']
    assert ask(seeing) == (31, 31)


def test_a_recorded_locate_needs_no_model(show, operator, endpoint, page):
    show(table("Mug", "Kettle"))
    point = centre(page.locator(KETTLE))
    endpoint.replies = [f"Action: click(start_box='({point.x * 1288:.0f},{point.y * 728:.0f})')"]
    GUIAgent(operator, endpoint.model()).locate("what removes the boiler", recording=FILE)
    show(table("Kettle", "Mug"))
    assert "Kettle" in GUIAgent(operator).locate("what removes the boiler", recording=FILE).get_attribute("onclick")


def rows(*cells):
    return (
        "<table>"
        + "".join(f"<tr><td>{'<td>'.join(row)}<td><button onclick=\"act('{row[0]}')\">Refund</button>" for row in cells)
        + f"</table>{SCRIPT}"
    )


ICON = (
    "<ul><li>Kettle <button class=red style='position:static' onclick='act(1)'><i class='fa fa-%s fa-fw'></i></button></ul>"
    + SCRIPT
)


@pytest.mark.parametrize(
    ("task", "before", "after"),
    [
        ("Refund Ann's pending order", rows(["Ann Lee", "Pending"]), rows(["Bob Ray", "Pending"])),
        ("Refund Ann's pending order", rows(["Pending", "Ann Lee"]), rows(["Pending", "Bob Ray"])),
        ("Refund Ann's invoice 1001", rows(["INV-1001", "Ann"]), rows(["INV-1003", "Ann"])),
        ("Refund the March invoice of {{who}}", rows(["Ann", "March"]), rows(["Ann", "April"])),
        ("Delete Ann", "<div><span>Ann</span> <a href=# onclick='act(1)'>Delete</a></div>" + SCRIPT, None),
        ("Delete Ann", "<h1>Customer Ann</h1><button onclick='act(1)'>Delete</button>" + SCRIPT, None),
        ("Edit it", ICON % "edit", ICON % "trash"),
        ("Close the ticket", "<button onclick='remove()'>Close ticket</button>", "<h1>Server error</h1>"),
        (
            "Drop them",
            "<div><b>Oat cookies</b><button onclick='parentNode.remove()'>Remove</button></div>",
            "<h1>Server error</h1>",
        ),
    ],
    ids=range(9),
)
def test_another_subject_is_not_taken_for_the_recorded_one(show, operator, page, web, task, before, after):
    options = {"recording": FILE, "variables": {"who": "Ann"}}
    show(before)
    assert (
        GUIAgent(operator, ScriptedModel([Click(at=centre(page.locator("button, a")))])).run(task, **options).replay
        == "recorded"
    )
    web.reports.clear()
    show(after or before.replace("Ann", "Bob"))
    with pytest.raises(RunFailed, match="found no target"):
        GUIAgent(operator).run(task, **options)


def test_clicks_that_only_change_a_fields_value_are_all_kept(record, replay, page):
    html = "<input id=q value=1><button onclick='q.value++'>+</button>"
    record(html, "button", "button", "button")
    replay(html)
    assert page.input_value("#q") == "4"


def test_a_lists_data_is_not_part_of_the_effect(record, replay):
    html = "<button onclick=\"list.innerHTML = '<li>%s<li>Mug'; hello.textContent = 'Good %s, Ann'\">Load</button><ul id=list></ul><p id=hello></p>"
    record(html % ("Kettle", "morning"), "button")
    assert replay(html % ("Sofa", "evening")).replay == "replayed"


@pytest.mark.parametrize(
    "html",
    [
        "<div style='background:red;height:9px;width:%d%%'></div>",
        "<style>circle{fill:rgb(%d,0,0)}</style><svg><circle r=9 /></svg>",
    ],
)
def test_an_answer_is_not_given_for_another_picture(record, replay, html):
    record(html % 90, Finished(answer="90"))
    assert replay(html % 90).answer == "90"
    with pytest.raises(RunFailed, match="not reused"):
        replay(html % 5)
