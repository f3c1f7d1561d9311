"""Fonts for what we draw on screenshots."""

import contextlib
from functools import lru_cache

from PIL import ImageFont

_LATIN = ("DejaVuSans.ttf", "LiberationSans-Regular.ttf", "Arial.ttf", "arial.ttf")
_CJK = ("NotoSansCJK-Regular.ttc", "wqy-zenhei.ttc", "PingFang.ttc", "Hiragino Sans GB.ttc", "msyh.ttc")
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def font_for(text: str, size: int) -> Font:
    return _font(any("\u2e80" <= char <= "\ud7af" for char in text), size)


@lru_cache(maxsize=32)
def _font(cjk: bool, size: int) -> Font:
    for name in (*_CJK, *_LATIN) if cjk else _LATIN:
        with contextlib.suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
