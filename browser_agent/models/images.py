"""Screenshots at a size that servers leave alone, so that a model's pixels are the ones we sent."""

from __future__ import annotations

import base64
import io
import math
from dataclasses import dataclass

from PIL import Image

from browser_agent.core.results import Screenshot

CELL = 28
FEWEST_PIXELS = 100 * CELL * CELL
SAFE_PIXELS = 1280 * CELL * CELL
"""The lowest cap that any known server applies."""
OLLAMAS_FEWEST_PIXELS = 1024 * CELL * CELL
LONGEST_SIDE = 1568
Size = tuple[int, int]


@dataclass(frozen=True)
class SentImage:
    url: str
    size: Size


def on_grid(size: Size, most_pixels: int = 16384 * CELL * CELL) -> Size:
    """What a Qwen2.5-VL-style server resizes an image to. Ties round to even, as in the reference code."""
    area = size[0] * size[1]
    width, height = (max(CELL, round(side / CELL) * CELL) for side in size)
    if width * height > most_pixels:
        width, height = (max(1, math.floor(side / math.sqrt(area / most_pixels) / CELL)) * CELL for side in size)
    elif width * height < FEWEST_PIXELS:
        width, height = (math.ceil(side * math.sqrt(FEWEST_PIXELS / area) / CELL) * CELL for side in size)
    return width, height


def size_to_send(size: Size, *, in_pixels: bool, longest: int, shortest: int | None = None) -> Size:
    shrink = min(1, longest / max(size), (shortest or math.inf) / min(size))
    fitted = max(1, round(size[0] * shrink)), max(1, round(size[1] * shrink))
    if not in_pixels:
        return fitted
    sides = list(on_grid(fitted, SAFE_PIXELS))
    for index, side in enumerate(sides):
        limit = shortest if shortest and size[index] == min(size) else longest
        sides[index] = min(side, max(CELL, limit // CELL * CELL))
    return sides[0], sides[1]


def enlarged(size: Size) -> Size:
    """To what Ollama would enlarge it to, so that the model's pixels are still ours."""
    growth = math.sqrt(OLLAMAS_FEWEST_PIXELS / (size[0] * size[1]))
    if growth <= 1:
        return size
    return math.ceil(size[0] * growth / CELL) * CELL, math.ceil(size[1] * growth / CELL) * CELL


def prepare(screenshot: Screenshot, size: Size, quality: int | None = None) -> SentImage:
    data = screenshot.data
    if quality or size != (screenshot.width, screenshot.height):
        image: Image.Image = Image.open(io.BytesIO(data))
        image = image if image.mode == "RGB" else image.convert("RGB")
        file = io.BytesIO()
        # Repeating a few rows and columns to reach the grid blurs nothing, and takes a twentieth of the time.
        barely_larger = all(0 <= new - old <= CELL // 2 for new, old in zip(size, image.size, strict=True))
        method = Image.Resampling.NEAREST if barely_larger else Image.Resampling.HAMMING
        image.resize(size, method).save(file, "JPEG", quality=quality or 85)
        data = file.getvalue()
    kind = "png" if data.startswith(b"\x89PNG") else "jpeg"
    return SentImage(f"data:image/{kind};base64,{base64.b64encode(data).decode()}", size)
