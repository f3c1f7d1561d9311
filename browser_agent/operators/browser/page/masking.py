"""Covers the places in a screenshot where the page shows a secret."""

from __future__ import annotations

import bisect
import itertools

from PIL import Image

from browser_agent.core.redactor import Redactor
from browser_agent.operators.browser.tabs.tab import Tab
from browser_agent.operators.pictures import cover

from .frames import Box, Frames, Surface
from .geometry import Geometry

Covers = dict[Box, str]


async def find_covers(tab: Tab, frames: Frames, redactor: Redactor) -> Covers:
    """Boxes to cover, each with the words to write on it."""
    covers: Covers = {}
    if not redactor.has_secrets:
        return covers
    answers = await frames.ask_all(Surface.of(tab), "words")
    answered = {surface.owner for surface, _ in answers}
    for surface, answer in answers:
        text = " ".join(word for word, _ in answer["words"])
        starts = [0, *itertools.accumulate(len(word) + 1 for word, _ in answer["words"])]
        for start, end, stand_in in redactor.spans(text):
            for _, boxes in answer["words"][bisect.bisect(starts, start) - 1 : bisect.bisect_left(starts, end)]:
                covers |= {surface.outward_box(box): stand_in for box in boxes}
        # A frame that cannot be read cannot be shown to be clean.
        covers |= {
            surface.outward_box(placed["box"]): "" for placed in answer["frames"] if placed["ref"] not in answered
        }
    return covers


def paint_covers(image: Image.Image, geometry: Geometry, covers: Covers) -> Image.Image:
    for box, words in covers.items():
        cover(image, geometry.fractions(box), words)
    return image
