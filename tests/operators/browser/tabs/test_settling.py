import pytest
from support.eyes import BLUE, box_of, click_red

from browser_agent.core.actions import Back, Hotkey, Scroll, Wait
from browser_agent.operators.browser.tabs import settling, traffic

SLIDING = "<div class=blue style='position:fixed;left:2000px;%s'></div>"
OUTCOMES = {
    "fetch": "fetch('/?late=.5').then(done)",
    "chained requests": "fetch('/a?late=.2').then(r => r.text()).then(() => fetch('/b?late=.2')).then(() => setTimeout(done, 200))",
    "xhr": "const x = new XMLHttpRequest; x.open('GET', '/?late=.4'); x.onload = () => setTimeout(done, 100); x.send()",
    "debounce": "setTimeout(() => fetch('/?late=.2').then(done), 400)",
    "two sleeps": "(async () => { const nap = () => new Promise(r => setTimeout(r, 150)); await nap(); await nap(); done() })()",
    "message channel": "const c = new MessageChannel; c.port1.onmessage = () => fetch('/?late=.3').then(done); c.port2.postMessage(0)",
    "window message": "onmessage = () => fetch('/?late=.3').then(done); postMessage(0)",
    "posted task": "scheduler.postTask(() => fetch('/?late=.3').then(done))",
    "navigation": "location = '/next?late=.5'",
    "redirect": "location = '/?late=.2&redirect=/next'",
    "delayed navigation": "setTimeout(() => location = '/next?late=.2', 200)",
    "page that loads its content": "location = '/app'",
    "page that forwards": "location = '/forward'",
    "new tab": "window.open('/next?late=.5')",
    "new tab that loads its content": "window.open('/app')",
    "script": "document.head.append(Object.assign(document.createElement('script'), {src: '/done.js?late=.4'}))",
    "frame": "document.body.insertAdjacentHTML('beforeend', '<iframe width=900 height=600 src=OTHER/app?late=.3></iframe>')",
    "transition": "document.querySelector('#css').style.left = '600px'",
    "scripted animation": "let x = 1600; (function move() { js.style.left = (x -= 50) + 'px'; if (x > 600) requestAnimationFrame(move) })()",
    "smooth scroll": "far.className = 'blue'; far.scrollIntoView({behavior: 'smooth'})",
    "smooth scroll on a busy page": "far.className = 'blue'; far.scrollIntoView({behavior: 'smooth'}); "
    "requestAnimationFrame(() => { for (const end = Date.now() + 200; Date.now() < end;); })",
    # A view transition holds frames back until its promise is kept, and an interval is not waited for.
    "scripted animation whose frames come late": "document.startViewTransition(() => new Promise(r => setInterval(r, 300))).ready.catch(() => {}); "
    "let x = 2000; (function move() { js.style.left = (x -= 50) + 'px'; if (x > 600) requestAnimationFrame(move) })()",
}
RESTLESS = {
    "clock": "setInterval(() => clock.textContent = Date.now(), 20)",
    "clock by timeout": "(function tick() { clock.textContent = Date.now(); setTimeout(tick, 50) })()",
    "clock by frames": "(function tick() { clock.textContent = Date.now(); requestAnimationFrame(tick) })()",
    "spinner": "clock.animate({rotate: '1turn'}, {duration: 500, iterations: Infinity})",
    "polling": "setInterval(() => fetch('/poll?late=.3&' + Math.random()), 100)",
    "polling by timeout": "(async function poll() { await (await fetch('/poll?late=.1')).text(); setTimeout(poll, 10) })()",
    "stream": "new EventSource('/stream?late=200')",
    "font": "new FontFace('x', 'url(/font?late=200)').load()",
}


@pytest.mark.parametrize("script", OUTCOMES.values(), ids=OUTCOMES)
def test_the_next_screenshot_shows_the_outcome(show, play, web, script):
    web.pages["/done.js"] = lambda request: (200, {"Content-Type": "text/javascript"}, "done()")
    show(
        f"""<button class=red></button><script>document.querySelector('button').onclick = () => {{ {script} }}</script>
        <div id=css class=blue style='position:fixed;left:4000px;transition:left .5s ease-in'></div>
        <div id=js class=blue style='position:fixed;left:2000px'></div><div id=far style='position:absolute;top:4000px'></div>""",
        next="<div class=blue></div>",
        app="<script>fetch('/?late=.3').then(done)</script>",
        forward="<script>location.replace('/next?late=.2')</script>",
    )
    assert box_of(play(click_red).seen[1], BLUE)


@pytest.mark.parametrize("started_by", ["load", "click"])
@pytest.mark.parametrize("script", RESTLESS.values(), ids=RESTLESS)
def test_a_page_that_never_rests_is_not_waited_for(show, play, monkeypatch, script, started_by):
    monkeypatch.setattr(settling, "CAP_SECONDS", 1000)  # so that only real rest can end the wait
    show(f"<p id=clock>0</p><button class=red></button><script>on{started_by} = () => {{ {script} }}</script>")
    assert play(click_red, click_red, timeout=30).result.status == "finished"


def test_reaching_the_cap_is_not_an_error(show, play, monkeypatch):
    monkeypatch.setattr(settling, "CAP_SECONDS", 0.3)
    show("<button class=red onclick=\"fetch('/?late=200')\"></button>")
    assert play(click_red).heard[0].ok


@pytest.mark.parametrize("way_out", [Hotkey(keys=["esc"]), Back()])
def test_a_page_that_never_arrives_can_be_given_up(show, play, monkeypatch, way_out, engine, browser_name):
    if (engine, browser_name) == ("portable", "chromium"):
        pytest.skip("Chromium runs no script while it waits for a page, so only CDP can stop that")
    monkeypatch.setattr(settling, "NAVIGATION_CAP_SECONDS", 0.5)
    show("<a class=red href='/?late=200'></a>")
    model = play(click_red, click_red, way_out)
    assert "has not arrived" in model.seen[1].notes[0]
    assert [outcome.ok for outcome in model.heard] == [True, False, True]
    assert model.seen[-1].notes == ()


def test_the_screenshot_after_a_scroll_shows_its_end(show, play):
    show(
        "<style>html{scroll-behavior:smooth}</style><div class=blue style='top:1150px'></div><div style='height:4000px'></div>"
    )
    assert box_of(play(Scroll(direction="down")).seen[1], BLUE)


def test_wait_returns_when_the_page_changes_and_not_for_a_clock(show, play, page):
    show("<p id=clock>0</p><script>setInterval(() => clock.textContent = Date.now(), 30)</script>")
    model = play(
        Wait(seconds=60),
        timeout=30,
        on_event=lambda event: event.kind == "decided" and page.evaluate("setTimeout(done, 1000)"),
    )
    assert model.result.status == "finished"
    assert box_of(model.seen[1], BLUE)


@pytest.mark.parametrize("kind", ["defer", "type=module"])
def test_a_deferred_script_is_waited_for_even_if_its_request_went_unnoticed(show, play, web, monkeypatch, kind):
    monkeypatch.delitem(traffic._PATIENCE, "script")
    web.pages["/done.js"] = lambda request: (200, {"Content-Type": "text/javascript"}, "done()")
    show("<a class=red href=/next></a>", next=f"<script {kind} src='/done.js?late=.15'></script>")
    assert box_of(play(click_red).seen[1], BLUE)


def test_a_deferred_script_that_never_comes_is_given_up(show, play, monkeypatch):
    monkeypatch.setattr(settling, "CAP_SECONDS", 1000)
    monkeypatch.setitem(traffic._PATIENCE, "script", 0.1)
    show("<a class=red href=/next></a>", next="<script defer src='/?late=200'></script><button class=red></button>")
    assert play(click_red, click_red, timeout=30).result.status == "finished"


@pytest.mark.parametrize("role", ["dialog", "menu"])
def test_what_is_sent_after_a_fade_is_not_lost_by_leaving(show, steps, web, role):
    show(f"""<div id=box role={role} style="transition:opacity .3s">Sure?
    <button onclick="box.style.opacity = 0; setTimeout(() => fetch('/report', {{ method: 'POST', body: 'sent' }}), 300)">
    Yes</button></div>""")
    steps("click Yes; go to /next")
    assert web.heard("sent")
