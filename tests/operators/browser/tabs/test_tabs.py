from pathlib import Path

import pytest
from support.eyes import click_blue, click_red, where

from browser_agent.core.actions import Back, Hotkey, MiddleClick, Navigate, Type
from browser_agent.operators.browser.tabs.downloads import safe_name


def keys(combination):
    return Hotkey(keys=combination.split())


def paths(model):
    return [seen.url.rpartition("/")[2] for seen in model.seen]


@pytest.mark.parametrize(
    "opener",
    [
        "<a class=red href=/next target=_blank></a>",
        "<a class=red onclick=\"open('OTHER/next', '', 'width=600,height=600')\"></a>",
    ],
)
def test_a_new_tab_is_followed_and_its_opener_returns(show, play, opener):
    show(opener, next="<button class=blue onclick='window.close()'></button>")
    model = play(click_red, click_blue)
    assert paths(model) == ["", "next", ""]
    assert "the tab closed" in model.heard[1].message


@pytest.mark.parametrize("call", ["open", "window.open"])
def test_a_pop_up_that_is_slow_to_load_is_waited_for(show, play, call):
    show(f"<a class=red onclick=\"{call}('OTHER/next?late=.5', '', 'width=600')\"></a>", next="Next")
    assert paths(play(click_red)) == ["", "next?late=.5"]


def test_a_middle_click_opens_a_tab_that_is_followed(show, play):
    show("<a class=red href=/next></a>")
    assert paths(play(lambda seen: MiddleClick(at=where(seen)))) == ["", "next"]


def test_switching_and_closing_tabs(show, play):
    show("<a class=red href=/next target=_blank></a>")
    model = play(
        click_red,
        keys("ctrl 1"),
        keys("ctrl tab"),
        keys("cmd shift tab"),
        keys("ctrl w"),
        keys("ctrl 9"),
        keys("cmd w"),
    )
    assert paths(model) == ["", "next", "", "next", "", "", "next", ""]
    assert "(shown)" in model.seen[1].notes[0]
    assert "is the user's" in model.heard[4].message


def test_a_tab_that_the_caller_opens_is_not_followed(show, play, page):
    show("<p>Mine")
    model = play(Hotkey(keys=["a"]), on_event=lambda event: event.kind == "decided" and page.context.new_page())
    assert model.seen[-1].notes == ()


def test_history_and_reload_shortcuts(show, play, web):
    show("<a class=red href=/next></a>")
    model = play(click_red, keys("alt left"), keys("alt right"), keys("cmd ["), keys("f5"), keys("ctrl r"), Back())
    assert paths(model) == ["", "next", "", "next", "", "", "", ""]
    assert [outcome.effect.reloaded for outcome in model.heard[4:6]] == [True, True]
    assert "no page to go back to" in model.heard[-1].message


@pytest.mark.parametrize("opening", ["ctrl l", "cmd l", "alt d", "ctrl t"])
def test_the_address_bar(show, play, web, opening):
    show("<input autofocus oninput='report(value)'>")
    model = play(keys(opening), Type(text=web.url.removeprefix("http://") + "/next"), keys("enter"))
    assert (model.seen[-1].url, web.reports) == (f"{web.url}/next", [])


@pytest.mark.parametrize(
    "address",
    [
        "file:///etc/hostname",
        "chrome://version",
        "javascript:report(1)",
        " JavaScript:1",
        "data:text/html,hi",
        "view-source:http://localhost",
    ],
)
def test_only_web_addresses_can_be_opened(show, play, page, web, address):
    show("<p>Here")
    model = play(Navigate(url=address), keys("ctrl l"), Type(text=address + "\n"))
    assert (model.heard[0].ok, model.heard[2].ok, page.url, web.reports) == (False, False, f"{web.url}/", [])


@pytest.mark.parametrize("link", ["href=/file", "href=/file target=_blank"])
def test_downloads_are_listed_and_overwrite_nothing(show, play, web, link):
    web.pages["/file"] = lambda request: (200, {"Content-Disposition": 'attachment; filename="list.txt"'}, "tea")
    show(f"<a class=red {link}></a>")
    downloads = play(click_red, click_red).result.downloads
    assert {each.path: each.path.read_text() for each in downloads} == {
        Path("downloads/list.txt").absolute(): "tea",
        Path("downloads/list (2).txt").absolute(): "tea",
    }


def test_a_new_tab_that_gets_no_document_is_not_followed(show, play, page, operator, web):
    web.pages["/nothing"] = lambda request: (204, {}, "")
    show("<a class=red href=/nothing target=_blank onclick=report(1)></a>")
    play(click_red, click_red)
    assert web.heard("1", "1") and operator.page is page


@pytest.mark.parametrize(
    ("suggested", "name"),
    [
        ("../../etc/passwd", "passwd"),
        ("..\\a.txt", "a.txt"),
        (".bashrc", "bashrc"),
        ("-rf", "rf"),
        ("CON.txt", "_CON.txt"),
        ("a\x1b;`b`.txt", "a___b_.txt"),
        ("..", "download"),
        ("价目表.csv", "价目表.csv"),
        ("x" * 400 + ".pdf", "x" * 150 + ".pdf"),
    ],
)
def test_download_names_are_safe(suggested, name):
    assert safe_name(suggested) == name
