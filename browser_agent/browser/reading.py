"""The whole page: in pictures, and as a fingerprint."""

from __future__ import annotations

from ..core.results import Screenshot
from .capture import look
from .frames import Surface
from .settling import arm, settle
from .stage import Stage
from .tab import Tab, attempt

_OVERLAP = 0.1  # so that a sticky header hides nothing


async def appearance(stage: Stage, tab: Tab, *, keep_pointer: bool) -> str:
    if not keep_pointer:  # where the last click happened to leave it would colour whatever lies there
        await tab.call(tab.page.mouse.move(-1, -1))
    looks = await stage.elements.frames.ask_all(Surface.of(tab), "looks")
    lines = await stage.elements.lines(tab, fields=True)
    return "\n".join([*(text for text, _ in lines), *(look for _, answer in looks for look in answer["looks"])])


async def survey(stage: Stage, tab: Tab, limit: int) -> list[Screenshot]:
    """Scrolls through the page and back. A full-page capture would resize it, and miss a pane that scrolls."""
    top = Surface.of(tab)
    pictures: list[Screenshot] = []
    start = page = await top.ask("scrollPage", 0)
    try:
        position = 0
        while True:
            await arm(tab, ())
            await settle(stage.tabs)
            pictures.append(
                (await look(tab, stage.elements, stage.scope.redactor, marks=False, remember=False)).screenshot
            )
            if len(pictures) >= limit or position + page["visible"] >= page["height"] - 1:
                return pictures
            position += round(page["visible"] * (1 - _OVERLAP))
            page = await top.ask("scrollPage", position)
    finally:
        await attempt(top.ask("scrollPage", start["was"]))
