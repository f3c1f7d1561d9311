"""Boxes, and where two pictures differ."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from PIL import Image, ImageChops, ImageStat

Pixel = tuple[int, int]
Box = tuple[int, int, int, int]
Fractions = tuple[float, float, float, float]
Tile = tuple[int, int]
TILE = 16
_NOISE, _INK = 10, 60
CORNER = 3
"""How far a field's round corner reaches into it."""


@dataclass(frozen=True)
class Change:
    tiles: set[Tile] = field(default_factory=set)
    carets: list[Box] = field(default_factory=list)
    """Thin upright lines that came or went. They are not among `tiles`."""


def change_between(one: Image.Image, other: Image.Image, noise: int = _NOISE) -> Change:
    if one.size != other.size:
        return Change(tiles_of((0, 0, *other.size)))
    difference = ImageChops.difference(one, other)
    if not (bounds := difference.getbbox()):
        return Change()
    left, top = bounds[0] // TILE, bounds[1] // TILE
    beyond_noise = ([0] * (noise + 1) + [255] * (255 - noise)) * 3
    mask = difference.crop((left * TILE, top * TILE, *bounds[2:])).point(beyond_noise).convert("L")
    mask = mask.point([0] + [255] * 255)
    grid = mask.reduce(TILE)
    change = Change()
    for cluster in clusters({(at % grid.width, at // grid.width) for at, ink in enumerate(grid.tobytes()) if ink}):
        box = box_of(cluster)
        ink = moved(mask.crop(box).getbbox() or box, (box[0] + left * TILE, box[1] + top * TILE))
        if is_a_caret(ink):
            change.carets.append(ink)
        else:
            change.tiles.update((x + left, y + top) for x, y in cluster)
    return change


def ink_in(field: Image.Image) -> Box | None:
    """Where a field differs from an empty one, its corners aside."""
    grey, (width, height) = field.convert("L"), field.size
    paper = int(ImageStat.Stat(grey).median[0])
    ink = grey.point([255 * (abs(shade - paper) > _INK) for shade in range(256)])
    for corner in itertools.product((0, width - CORNER), (0, height - CORNER)):
        ink.paste(0, moved((0, 0, CORNER, CORNER), corner))
    return ink.getbbox()


def is_a_caret(box: Box) -> bool:
    width, height = size_of(box)
    return 8 <= height <= 100 and width <= max(3, min(8, height / 8))


def clusters(tiles: Iterable[Tile]) -> Iterator[set[Tile]]:
    left = set(tiles)
    while left:
        edge = [left.pop()]
        cluster = set(edge)
        while edge:
            near = around([edge.pop()]) & left
            left -= near
            cluster |= near
            edge += near
        yield cluster


def around(tiles: Iterable[Tile]) -> set[Tile]:
    return {(x + across, y + down) for x, y in tiles for across in (-1, 0, 1) for down in (-1, 0, 1)}


def tiles_of(box: Box) -> set[Tile]:
    columns, rows = (range(box[axis] // TILE, -(-box[axis + 2] // TILE)) for axis in (0, 1))
    return {(x, y) for x in columns for y in rows}


def box_of(tiles: Iterable[Tile]) -> Box:
    return union((x * TILE, y * TILE, (x + 1) * TILE, (y + 1) * TILE) for x, y in tiles)


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def common(one: Box, other: Box) -> Box:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def grown(box: Box, across: int, down: int, size: Pixel) -> Box:
    return max(0, box[0] - across), max(0, box[1] - down), min(size[0], box[2] + across), min(size[1], box[3] + down)


def moved(box: Box, by: Pixel) -> Box:
    return box[0] + by[0], box[1] + by[1], box[2] + by[0], box[3] + by[1]


def overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def holds(box: Box, point: Pixel) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]


def share_a_line(one: Box, other: Box) -> bool:
    return one[1] <= middle(other)[1] < one[3] and other[1] <= middle(one)[1] < other[3]


def middle(box: Box) -> Pixel:
    return (box[0] + box[2]) // 2, (box[1] + box[3]) // 2


def size_of(box: Box) -> Pixel:
    return box[2] - box[0], box[3] - box[1]


def area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def fractions(box: Box, size: Pixel) -> Fractions:
    left, top, right, bottom = (min(1, max(0, value / side)) for value, side in zip(box, size * 2, strict=True))
    return left, top, right, bottom


def in_pixels(box: Fractions | None, size: Pixel) -> Box:
    left, top, right, bottom = (round(value * side) for value, side in zip(box or (), size * 2, strict=True))
    return left, top, right, bottom
