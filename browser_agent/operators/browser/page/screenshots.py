"""Screenshots, with the geometry and the controls that were measured at the same moment."""

from __future__ import annotations

import asyncio
import io
from dataclasses import dataclass, replace

from PIL import Image

from browser_agent.core.errors import ScreenshotError
from browser_agent.core.redactor import Redactor
from browser_agent.core.results import Screenshot
from browser_agent.core.targets import Element
from browser_agent.operators.browser.engines.interface import Viewport
from browser_agent.operators.browser.tabs.tab import Tab
from browser_agent.operators.pictures import JPEG_QUALITY, encode

from .elements import Elements
from .frames import Surface
from .geometry import Geometry
from .masking import Covers, find_covers, paint_covers

MOST_MARKS = 250


@dataclass(frozen=True)
class Look:
    tab: Tab
    screenshot: Screenshot
    geometry: Geometry
    title: str = ""
    marks: tuple[Element, ...] = ()
    surfaces: tuple[Surface, ...] = ()
    restless: bool = False
    document: int = 0
    extent: str = ""
    asks_password: bool = False

    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.screenshot.data)).convert("RGB")

    def showing(self, image: Image.Image) -> Look:
        return replace(self, screenshot=encode(image))


async def capture(tab: Tab) -> Screenshot:
    data = await tab.call(tab.engine.screenshot(JPEG_QUALITY), in_document=True)
    try:
        width, height = Image.open(io.BytesIO(data)).size
    except OSError:
        raise ScreenshotError("The browser's screenshot is not an image.") from None
    return Screenshot(data=data, width=width, height=height)


async def look(tab: Tab, elements: Elements, redactor: Redactor, *, marks: bool, remember: bool = True) -> Look:
    """With `remember`, later clicks are checked against what this picture shows."""
    covers: Covers = await find_covers(tab, elements.frames, redactor)
    answers, view, screenshot = await asyncio.gather(
        elements.frames.ask_all(Surface.of(tab), "look", marks, remember),
        tab.call(tab.engine.viewport(), in_document=True),
        capture(tab),
    )
    top = answers[0][1]
    if not view.layout_width:
        raise ScreenshotError("The page has no size.")
    geometry = Geometry.measured(view, top["innerWidth"], (screenshot.width, screenshot.height))
    found: list[Element] = []
    for surface, answer in answers:
        points = [surface.outward(**mark.pop("point")) for mark in answer["marks"]]
        for mark, exposed in zip(answer["marks"], await elements.frames.exposed(surface, points), strict=True):
            if exposed:
                found.append(
                    elements.adopt(surface, mark | {"box": geometry.fractions(surface.outward_box(mark["box"]))})
                )
    restless = any(answer["restless"] for _, answer in answers)
    surfaces = tuple(surface for surface, _ in answers)
    result = Look(
        tab,
        screenshot,
        geometry,
        top["title"],
        tuple(found[:MOST_MARKS]),
        surfaces,
        restless,
        tab.documents,
        _extent(view, top["panes"]),
    )
    result = replace(result, asks_password=any(answer.get("asksPassword") for _, answer in answers))
    # Asked before and after, since the page may have changed on either side of the capture.
    covers |= await find_covers(tab, elements.frames, redactor)
    return result.showing(paint_covers(result.image(), geometry, covers)) if covers else result


def _extent(view: Viewport, panes: list[dict[str, float]]) -> str:
    above = view.scrolled / max(1, view.height)
    said = [_goes_on("The page", above, view.page_height / max(1, view.height) - above - 1)]
    for pane in panes:
        where = ("on the left", "in the middle", "on the right")[min(2, max(0, int(pane["across"] * 3)))]
        said.append(_goes_on(f"The scrolling pane {where}", pane["above"], pane["below"]))
    return " ".join(filter(None, said))


def _goes_on(what: str, above: float, below: float) -> str:
    sides = [
        f"{max(0.1, screens):.1f} screens {side}"
        for side, screens in (("above", above), ("below", below))
        if screens > 0.02
    ]
    return f"{what} goes on for {' and '.join(sides)}." if sides else ""


def blank(tab: Tab) -> Look:
    """A stand-in for a page that cannot be pictured yet."""
    size = tab.page.viewport_size or {"width": 1280, "height": 720}
    image = Image.new("RGB", (size["width"], size["height"]), "white")
    return Look(tab, encode(image), Geometry(*image.size))
