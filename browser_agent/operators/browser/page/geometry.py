"""The one place where fractions of a screenshot become mouse positions, and back."""

from __future__ import annotations

from dataclasses import dataclass

from browser_agent.core.targets import Point
from browser_agent.operators.browser.engines.interface import Viewport

from .frames import Box


@dataclass(frozen=True)
class Geometry:
    """The pictured area in CSS pixels. Under pinch zoom it lies at (`left`, `top`) of the layout viewport."""

    width: float
    height: float
    left: float = 0
    top: float = 0

    @classmethod
    def measured(cls, view: Viewport, inner_width: float, image: tuple[int, int]) -> Geometry:
        """Right at any device scale factor, browser zoom and pinch zoom, with or without scrollbars."""
        width = view.width * inner_width / view.layout_width
        return cls(width, width * image[1] / image[0], view.left, view.top)

    def layout(self, point: Point) -> tuple[float, float]:
        # A point on the right or bottom edge would lie just outside the page.
        x, y = min(point.x * self.width, self.width - 1), min(point.y * self.height, self.height - 1)
        return self.left + x, self.top + y

    def mouse(self, x: float, y: float) -> tuple[float, float]:
        return x - self.left, y - self.top

    def point(self, x: float, y: float) -> Point:
        return Point(x=min(1, max(0, (x - self.left) / self.width)), y=min(1, max(0, (y - self.top) / self.height)))

    def fractions(self, box: Box) -> Box:
        start, end = self.point(box[0], box[1]), self.point(box[2], box[3])
        return start.x, start.y, end.x, end.y
