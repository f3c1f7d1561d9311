"""Layout and drawing of the stand-ins for browser widgets. Positions are CSS pixels of the pictured area."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from browser_agent.operators.browser.page.frames import Box
from browser_agent.operators.fonts import font_for

ROW = 26
TEXT_SIZE = 15
INK, FAINT, ACCENT, BORDER = "#111827", "#9ca3af", "#1d4ed8", "#374151"


def inside(box: Box, point: tuple[float, float] | None) -> bool:
    return point is not None and box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def text_width(text: str) -> float:
    return font_for(text, TEXT_SIZE).getlength(text)


def wrap(text: str, width: float, most_lines: int) -> list[str]:
    lines: list[str] = []
    for paragraph in text[:2000].splitlines():
        while len(lines) <= most_lines:
            fits = len(_fitting(paragraph, width))
            cut = fits if fits == len(paragraph) else paragraph.rfind(" ", 0, fits) + 1 or fits
            lines.append(paragraph[:cut])
            if not (paragraph := paragraph[cut:]):
                break
    return lines if len(lines) <= most_lines else [*lines[: most_lines - 1], "…"]


def _fitting(text: str, width: float) -> str:
    text = text[: int(width / 3) + 1]
    while len(text) > 1 and (actual := text_width(text)) > width:
        text = text[: max(1, min(len(text) - 1, int(len(text) * width / actual) + 1))]
    return text


@dataclass
class Painter:
    image: Image.Image
    scale: float
    redact: Callable[[str], str]

    def dim(self) -> None:
        self.image.paste(self.image.point(lambda value: value * 6 // 10))

    def box(self, box: Box, fill: str, outline: str | None = None) -> None:
        scaled = [value * self.scale for value in box]
        ImageDraw.Draw(self.image).rectangle(scaled, fill=fill, outline=outline, width=max(1, round(self.scale)))

    def text(self, box: Box, text: str, colour: str = INK, *, centred: bool = False) -> None:
        text = _fitting(" ".join(self.redact(text).split()), box[2] - box[0] - 12)
        x = (box[0] + box[2]) / 2 if centred else box[0] + 8
        position = x * self.scale, (box[1] + box[3]) / 2 * self.scale
        font = font_for(text, max(6, round(TEXT_SIZE * self.scale)))
        ImageDraw.Draw(self.image).text(position, text, fill=colour, font=font, anchor="mm" if centred else "lm")


@dataclass(frozen=True)
class ListLayout:
    """Rows under a control, or over it where there is more room."""

    box: Box
    shown: int

    @classmethod
    def beside(cls, anchor: Box, labels: Sequence[str], screen: tuple[float, float]) -> ListLayout:
        below, above = screen[1] - anchor[3] - 4, anchor[1] - 4
        downward = below >= min(len(labels), 12) * ROW or below >= above
        shown = max(1, min(len(labels), 20, max(3, int((below if downward else above) // ROW))))
        longest = max(labels, key=len, default="")
        width = min(max(anchor[2] - anchor[0], min(text_width(longest[:200]) + 40, 600)), screen[0] - 4)
        left = max(0, min(anchor[0], screen[0] - width - 2))
        top = max(0, min(anchor[3] if downward else anchor[1] - shown * ROW, screen[1] - shown * ROW))
        return cls((left, top, left + width, top + shown * ROW), shown)

    def row(self, index: int) -> Box:
        return self.box[0], self.box[1] + index * ROW, self.box[2], self.box[1] + (index + 1) * ROW

    def row_at(self, y: float) -> int:
        return min(self.shown - 1, int((y - self.box[1]) // ROW))


@dataclass(frozen=True)
class DialogLayout:
    box: Box
    lines: tuple[tuple[Box, str], ...]
    field: Box
    accept: Box
    dismiss: Box

    @classmethod
    def centred(cls, text: str, screen: tuple[float, float], *, with_field: bool) -> DialogLayout:
        width = min(480, screen[0] - 16)
        left, top = (screen[0] - width) / 2, min(48, screen[1] / 20)
        right = left + width
        wrapped = wrap(text, width - 40, max(2, min(14, int((screen[1] - top - 130) // 22))))
        lines = tuple(
            ((left + 12, top + 14 + 22 * n, right - 12, top + 36 + 22 * n), line) for n, line in enumerate(wrapped)
        )
        y = top + 26 + 22 * len(lines)
        field = (left + 20, y, right - 20, y + 32)
        y += 46 if with_field else 0
        accept, dismiss = (right - 108, y, right - 20, y + 34), (right - 208, y, right - 120, y + 34)
        return cls((left, top, right, y + 50), lines, field, accept, dismiss)
