"""The highlight overlay. It is drawn on the screenshot, so the page never sees it and nothing can cover it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFilter

from browser_agent.core.targets import Element

from .fonts import font_for

Rectangle = tuple[int, int, int, int]
_COLOURS = ("#c2410c", "#1d4ed8", "#047857", "#6d28d9", "#b91c1c", "#0e7490", "#854d0e")


def draw_marks(image: Image.Image, marks: Sequence[Element], scale: float) -> None:
    """Outlines each control from outside, and puts its number on the emptiest spot that touches it."""
    ink = image.convert("L").filter(ImageFilter.FIND_EDGES).point(lambda value: 255 if value > 40 else 0)
    pen, ink_pen = ImageDraw.Draw(image), ImageDraw.Draw(ink)
    line = max(1, round(scale))
    boxes = [_pixels(mark, image.size) for mark in marks]
    for index, (left, top, right, bottom) in enumerate(boxes):
        outline = (left - line, top - line, right + line - 1, bottom + line - 1)
        pen.rectangle(outline, outline=_COLOURS[index % len(_COLOURS)], width=line)
        ink_pen.rectangle((left - 2, top - 2, right + 1, bottom + 1), outline=0, width=4)  # a badge may cover a border
    for index, box in enumerate(boxes):
        badge = _badge(index, round(11 * max(1, scale)))
        near = [other for other in boxes if other is not box and _overlap(other, _grown(box, 2 * badge.width))]
        place = _emptiest(_places(box, badge.size, image.size), ink, box, near)
        image.paste(badge, place[:2])
        ink_pen.rectangle(place, fill=255)


def _pixels(mark: Element, size: tuple[int, int]) -> Rectangle:
    left, top, right, bottom = (round(value * side) for value, side in zip(mark.box or (), size * 2, strict=True))
    return left, top, max(right, left + 2), max(bottom, top + 2)


@lru_cache(maxsize=512)
def _badge(index: int, size: int) -> Image.Image:
    text = str(index + 1)
    font = font_for(text, size)
    badge = Image.new("RGB", (round(font.getlength(text)) + 4, size + 2), _COLOURS[index % len(_COLOURS)])
    ImageDraw.Draw(badge).text((badge.width / 2, badge.height / 2), text, fill="white", font=font, anchor="mm")
    return badge


def _places(box: Rectangle, badge: tuple[int, int], image: tuple[int, int]) -> list[Rectangle]:
    (left, top, right, bottom), (width, height) = box, badge
    outside = [(left, top - height), (left - width, top), (right - width, top - height), (right, top)]
    outside += [(left, bottom), (right - width, bottom), (left - width, bottom - height), (right, bottom - height)]
    inside = [(right - width, top), (left, top), (right - width, bottom - height), (left, bottom - height)]
    roomy = right - left > 2 * width and bottom - top >= height
    candidates = outside + inside if roomy else outside
    corners = [(x, y) for x, y in candidates if 0 <= x <= image[0] - width and 0 <= y <= image[1] - height]
    return [(x, y, x + width, y + height) for x, y in corners or inside]


def _emptiest(places: Sequence[Rectangle], ink: Image.Image, own: Rectangle, others: Sequence[Rectangle]) -> Rectangle:
    """A number that stands in another control's box or row would be read as that control's."""

    rivals = [other for other in others if not _holds(other, own)]

    def cost(place: Rectangle) -> tuple[bool, int, bool]:
        middle = (place[1] + place[3]) // 2
        in_other_box = any(_overlap(place, other) for other in rivals)
        in_other_row = not own[1] <= middle <= own[3] and any(other[1] <= middle <= other[3] for other in rivals)
        return in_other_box or in_other_row, ink.crop(_grown(place, 1)).histogram()[255], _overlap(place, own)

    costs = []
    for place in places:
        costs.append(cost(place))
        if not any(costs[-1]):
            break
    return places[costs.index(min(costs))]


def _holds(outer: Rectangle, inner: Rectangle) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]


def _grown(box: Rectangle, by: int) -> Rectangle:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def _overlap(one: Rectangle, other: Rectangle) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
