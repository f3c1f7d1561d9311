"""The one place where fractions of a screenshot become mouse positions, and back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..core.targets import Point
from .frames import Box


@dataclass(frozen=True)
class Geometry:
    """The pictured area in CSS pixels. Under pinch zoom it lies at (`left`, `top`) of the layout viewport."""

    width: float
    height: float
    left: float = 0
    top: float = 0

    @classmethod
    def measured(cls, metrics: dict[str, Any], inner_width: float, image: tuple[int, int]) -> Geometry:
        """Right at any device scale factor, browser zoom and pinch zoom, with or without scrollbars."""
        visual, layout = metrics["cssVisualViewport"], metrics["cssLayoutViewport"]
        width = visual["clientWidth"] * inner_width / layout["clientWidth"]
        return cls(width, width * image[1] / image[0], visual["offsetX"], visual["offsetY"])

    def layout(self, point: Point) -> tuple[float, float]:
        # The far edges belong to no pixel.
        return self.left + min(point.x * self.width, self.width - 1), self.top + min(
            point.y * self.height, self.height - 1
        )

    def mouse(self, x: float, y: float) -> tuple[float, float]:
        return x - self.left, y - self.top

    def point(self, x: float, y: float) -> Point:
        return Point(x=min(1, max(0, (x - self.left) / self.width)), y=min(1, max(0, (y - self.top) / self.height)))

    def fractions(self, box: Box) -> Box:
        start, end = self.point(box[0], box[1]), self.point(box[2], box[3])
        return start.x, start.y, end.x, end.y
