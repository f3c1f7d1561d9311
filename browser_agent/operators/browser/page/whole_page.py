"""Reading the whole page: as pictures, as Markdown, as links and as a fingerprint."""

from __future__ import annotations

import asyncio

from browser_agent.core.errors import TargetError
from browser_agent.core.outline import Line, Outline
from browser_agent.core.results import Screenshot
from browser_agent.core.targets import Element, Target
from browser_agent.core.text import quote
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs.settling import arm, settle
from browser_agent.operators.browser.tabs.tab import Tab
from browser_agent.operators.pictures import encode

from .frames import Surface
from .markdown import Readable, page_of, to_markdown
from .screenshots import look

_OVERLAP = 0.1  # so that a sticky header hides nothing


async def appearance(state: BrowserState, tab: Tab, *, keep_pointer: bool) -> str:
    if not keep_pointer:  # a hover colour under the pointer would change the fingerprint
        await tab.call(tab.page.mouse.move(-1, -1))
    looks = await state.elements.frames.ask_all(Surface.of(tab), "looks")
    lines = await state.elements.lines(tab, fields=True)
    return "\n".join([*(text for text, _ in lines), *(look for _, answer in looks for look in answer["looks"])])


async def outline(state: BrowserState, tab: Tab) -> Outline:
    frames, top = state.elements.frames, Surface.of(tab)
    texts, panes = await asyncio.gather(frames.ask_all(top, "lines", True, True), frames.ask_all(top, "virtualPanes"))
    lines: list[Line] = []
    for text, _, depth, *place in (line for _, answer in texts for line in answer["lines"]):
        if lines and lines[-1].text == "|":  # the start of a cell whose text has a line of its own
            text, depth = f"| {text}", lines.pop().depth
        lines.append(Line(text, depth, *place))
    return Outline(lines, any(answer["panes"] for _, answer in panes))


async def survey(state: BrowserState, tab: Tab, limit: int) -> list[Screenshot]:
    """Scrolls through the page and back. A full-page capture would resize it, and miss a pane that scrolls."""
    top = Surface.of(tab)
    pictures: list[Screenshot] = []
    start = page = await top.ask("scrollPage", 0)
    try:
        position = 0
        while True:
            await arm(tab, ())
            await settle(state.tabs)
            pictures.append(
                (await look(tab, state.elements, state.scope.redactor, marks=False, remember=False)).screenshot
            )
            if len(pictures) >= limit or position + page["visible"] >= page["height"] - 1:
                return pictures
            position += round(page["visible"] * (1 - _OVERLAP))
            page = await top.ask("scrollPage", position)
    finally:
        await attempt(top.ask("scrollPage", start["was"]))


async def markdown(state: BrowserState, tab: Tab, page: int, size: int) -> Readable:
    answers = state.scope.redactor.for_model(
        [answer for _, answer in await state.elements.frames.ask_all(Surface.of(tab), "content")]
    )
    parts = [await asyncio.to_thread(to_markdown, answer["html"], is_main=answer["marked"]) for answer in answers]
    title, url, parts = state.scope.redactor.for_model((answers[0]["title"], tab.page.url, parts))
    return page_of(title, url, parts, page, size)


async def links(state: BrowserState, tab: Tab) -> list[tuple[str, str]]:
    answers = await state.elements.frames.ask_all(Surface.of(tab), "links")
    return list(dict.fromkeys((text, url) for _, answer in answers for text, url in answer["links"]))


async def query(state: BrowserState, tab: Tab, selector: str) -> Element:
    found = await Surface.of(tab).ask("query", selector)
    if found is None or len(found) != 1:
        why = (
            "is not a CSS selector"
            if found is None
            else f"fits {'several visible elements' if found else 'no visible element'}"
        )
        raise TargetError(f"{quote(selector)} {why}")
    return state.elements.adopt(Surface.of(tab), found[0])


async def picture_of(state: BrowserState, tab: Tab, target: Target) -> Screenshot:
    spot = await state.elements.reach(tab, target)
    seen = await look(tab, state.elements, state.scope.redactor, marks=False, remember=False)
    image = seen.image()
    left, top, right, bottom = (
        round(part * side) for part, side in zip(seen.geometry.fractions(spot.box), image.size * 2, strict=True)
    )
    return encode(image.crop((left, top, max(right, left + 1), max(bottom, top + 1))))
