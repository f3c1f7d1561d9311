"""The pictures on which `doctor` tries a model: pages in the browser, or drawings the size of another screen."""

from __future__ import annotations

from dataclasses import dataclass

from PIL import Image, ImageDraw

from browser_agent.core.results import Observation, View
from browser_agent.operators.browser.operator import BrowserOperator
from browser_agent.operators.fonts import font_for
from browser_agent.operators.pictures import encode

_BUTTON = (
    "<button style='position:fixed;left:{:.0%};top:{:.0%};translate:-50% -50%;width:84px;height:36px;border:0;"
    "background:#f00;color:#fff;font:16px sans-serif'>Start</button>"
)


@dataclass
class Pages:
    browser: BrowserOperator

    async def word(self, word: str) -> Observation:
        return await self._show(f"<p style='font:bold 12vw sans-serif;text-align:center'>{word}")

    async def button(self, place: tuple[float, float]) -> Observation:
        return await self._show(_BUTTON.format(*place))

    async def extent(self) -> tuple[int, int]:
        width, height = await self.browser.inspector.evaluate("[innerWidth, innerHeight]")
        return width, height

    async def _show(self, html: str) -> Observation:
        await self.browser.show(
            f"<meta name=viewport content='width=device-width'><body style='background:#fff'>{html}"
        )
        return await self.browser.observe(View())


@dataclass
class Drawings:
    """Nothing of the real screen goes to the model, and nothing is clicked on it."""

    size: tuple[int, int]

    async def word(self, word: str) -> Observation:
        image = Image.new("RGB", self.size, "white")
        font = font_for(word, self.size[0] // 8)
        ImageDraw.Draw(image).text((image.width / 2, image.height / 2), word, "black", font, anchor="mm")
        return Observation(screenshot=encode(image))

    async def button(self, place: tuple[float, float]) -> Observation:
        image, scale = Image.new("RGB", self.size, "white"), self._scale
        pen, x, y = ImageDraw.Draw(image), place[0] * image.width, place[1] * image.height
        pen.rectangle((x - 42 * scale, y - 18 * scale, x + 42 * scale, y + 18 * scale), "#f00")
        pen.text((x, y), "Start", "white", font_for("Start", round(16 * scale)), anchor="mm")
        return Observation(screenshot=encode(image))

    async def extent(self) -> tuple[int, int]:
        return round(self.size[0] / self._scale), round(self.size[1] / self._scale)

    @property
    def _scale(self) -> float:
        return max(1, max(self.size) / 1280)


Easel = Pages | Drawings
