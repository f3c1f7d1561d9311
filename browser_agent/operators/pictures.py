"""What every operator does to a picture before it leaves: covering secrets, and encoding."""

from __future__ import annotations

import io

from PIL import Image, ImageDraw

from browser_agent.core.results import Screenshot

from .fonts import font_for

JPEG_QUALITY = 85


def encode(image: Image.Image) -> Screenshot:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=JPEG_QUALITY)
    return Screenshot(data=file.getvalue(), width=image.width, height=image.height)


def cover(image: Image.Image, fractions: tuple[float, float, float, float], words: str) -> None:
    """Paints over a box, and writes `words` on it if they fit."""
    pen = ImageDraw.Draw(image)
    left, top, right, bottom = (value * size for value, size in zip(fractions, image.size * 2, strict=True))
    pen.rectangle((left - 2, top - 1, right + 2, bottom + 1), fill="#3f3f46")
    font = font_for(words, max(6, min(14, int(bottom - top) - 2)))
    if pen.textlength(words, font) <= right - left + 4:
        pen.text(((left + right) / 2, (top + bottom) / 2), words, fill="white", font=font, anchor="mm")
