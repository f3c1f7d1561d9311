import pytest
from support.eyes import at, click_blue, click_red

from browser_agent.core.actions import Click, Navigate, Scroll

CLOCK = "<p id=clock></p><script>setInterval(() => clock.textContent = Date.now(), 30)</script>"


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("", "nothing changed"),
        ("done()", "the page changed"),
        ("location = '/next'", 'now at "URL/next"'),
        ("history.pushState(0, '', '/route')", 'now at "URL/route"'),
        ("window.open('/next')", 'a new tab opened, now at "URL/next"'),
        ("location = '/file'", '"list.txt" was downloaded'),
        ("location = '/missing'", 'now at "URL/missing"; the server answered 404'),
        ("location = '/sent'", 'now at "URL/sent"; the page says "Thanks"'),
        ("alert('Sure?')", 'a browser dialog opened: "Sure?"'),
        ("note.textContent = 'Saved'", 'the page says "Saved"'),
    ],
)
def test_the_model_learns_what_was_hit_and_what_followed(show, play, web, script, said):
    web.pages["/file"] = lambda request: (200, {"Content-Disposition": "attachment; filename=list.txt"}, "tea")
    web.pages["/sent"] = "<p role=status>Thanks"
    web.pages["/missing"] = lambda request: (404, {}, "Gone")
    show(f'<button class=red aria-label=Go onclick="{script}"></button><p id=note role=status></p>')
    assert play(click_red).heard[0].message == f'Clicked button "Go": {said.replace("URL", web.url)}.'


def test_a_page_that_cannot_be_loaded_is_a_failed_action(show, play, web):
    web.pages["/broken"] = lambda request: request.connection.close()
    show("<a class=red href=/broken></a>")
    model = play(click_red, Navigate(url=f"{web.url}/broken"))
    assert [(outcome.ok, "could not be loaded" in outcome.message) for outcome in model.heard] == [(False, True)] * 2


@pytest.mark.parametrize("extra", ["", CLOCK], ids=["still page", "with a clock"])
@pytest.mark.parametrize(
    "cycle", [[click_red], [click_red, click_blue], [Scroll(direction="down")]], ids=["one", "two", "scroll"]
)
def test_repeating_to_no_effect_earns_one_warning_and_then_ends_the_run(show, play, cycle, extra):
    show("<button class=red></button><button class=blue></button>" + extra)
    model = play(*cycle * 10)
    assert model.result.status == "stuck"
    assert sum(bool(outcome.warning) for outcome in model.heard) == 1


@pytest.mark.parametrize(
    "html",
    [
        "<button class=red onclick='n.textContent++'></button><p id=n>0</p>",
        "<canvas class=red onclick=\"getContext('2d').fillRect(this.n = (this.n ?? 0) + 30, 0, 20, 50)\"></canvas>",
    ],
    ids=["counter", "canvas"],
)
def test_repeating_with_an_effect_is_not_being_stuck(show, play, html):
    show(html + CLOCK)
    assert play(*[Click(at=at(330, 215))] * 7).result.status == "finished"


def test_only_what_is_new_in_a_live_region_is_told_and_lines_stay_apart(show, play):
    show("""<div id=log role=log><div>Old</div></div><button class=red aria-label=Go
    onclick="log.insertAdjacentHTML('beforeend', '<div>15</div><div>5 options</div>')"></button>""")
    assert play(click_red).heard[0].message == 'Clicked button "Go": the page says "15"; the page says "5 options".'


def test_the_first_screenshot_waits_for_a_blank_application(show, play, web):
    show("<script>setTimeout(() => document.body.innerHTML = `<p class=red onclick=report('drawn')>`, 1500)</script>")
    play(click_red)
    assert web.heard("drawn")
