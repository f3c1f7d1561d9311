"""Between places on a screen and targets that outlive a move of the window."""

from __future__ import annotations

import base64
import io
import math
import re

from PIL import Image

from browser_agent.core import identity
from browser_agent.core.errors import TargetError
from browser_agent.core.redactor import Redactor
from browser_agent.core.targets import Element, Target
from browser_agent.core.text import fold, quote

from .pixels import Box, Pixel, area, change_between, grown, holds, middle, size_of
from .reading import DOUBTFUL, Reading

_PATCH = (16, 12)
_TOLERANCE = 64


def resolve(target: Target, reading: Reading, redactor: Redactor) -> Element:
    if target.ref:
        element = next((each for each in reading.elements if each.ref == target.ref), None)
        if element is None:
            raise TargetError(f"{target} is no longer there")
    else:
        ref = identity.resolve(target, _namesakes(target, reading, redactor)).ref
        element = next(each for each in reading.elements if each.ref == ref)
    if DOUBTFUL in element.looks:
        raise TargetError(f"what may be {quote(element.name)} cannot be read with certainty")
    if target.pixels and not _look_alike(
        target.pixels, _patch(reading.frame.image, place_of(target, element, reading))
    ):
        raise TargetError(f"the place by {target} looks different")
    return element


def place_of(target: Target, element: Element, reading: Reading) -> Pixel:
    box, size = reading.box_of(element), reading.frame.image.size
    if target.offset is None:
        return middle(box)
    x, y = (box[axis] + round(target.offset[axis] * size_of(box)[axis]) for axis in (0, 1))
    if not holds((0, 0, *size), (x, y)):
        raise TargetError(f"the place by {target} is off the screen")
    return x, y


def element_at(point: Pixel, reading: Reading) -> Element | None:
    """A field is meant before the words in it."""
    size = reading.frame.image.size
    under = [each for each in reading.sure if holds(grown(reading.box_of(each), 4, 4, size), point)]
    return min(under, key=lambda each: (not each.editable, area(reading.box_of(each))), default=None)


def lasting(element: Element, reading: Reading, redactor: Redactor, task: str) -> Target | None:
    """None if nothing but its position tells the element from another."""
    shown = redactor.for_model(element)
    bare = Target(role=shown.role, name=shown.name, key="" if shown.name else shown.key)
    named = [
        cell
        for cell in shown.cells
        if re.search(rf"\b(to|beside|near|with|for|of|in) \W?{re.escape(fold(cell))}(?!\w)", fold(task))
    ]
    contexts = [(cell,) for cell in shown.cells if not identity.is_volatile(cell)]
    for within in [tuple(named[:1]), *contexts] if bare.name or bare.key else ():
        target = bare.model_copy(update={"within": within})
        fitting = identity.matching(target, _namesakes(target, reading, redactor))
        if [each.ref for each in fitting if not each.covered] == [element.ref]:
            return target.model_copy(update={"lasting": True})
    return None


def anchored(point: Pixel, reading: Reading, shown: Image.Image, redactor: Redactor, task: str) -> Target | None:
    """For a place with no words, such as an icon: the way to it from the nearest label, and how it looks."""
    steady = [each for each in reading.sure if len(each.name) > 2 and each.name.replace(" ", "").isalpha()]
    for element in sorted(steady, key=lambda each: math.dist(point, middle(reading.box_of(each)))):
        if target := lasting(element, reading, redactor, task):
            box = reading.box_of(element)
            offset = tuple(round((point[axis] - box[axis]) / size_of(box)[axis], 4) for axis in (0, 1))
            file = io.BytesIO()
            _patch(shown, point).save(file, "PNG")
            return target.model_copy(update={"offset": offset, "pixels": base64.b64encode(file.getvalue()).decode()})
    return None


def surroundings(point: Pixel, size: Pixel) -> Box:
    return grown((*point, *point), *_PATCH, size)


def _namesakes(target: Target, reading: Reading, redactor: Redactor) -> list[Element]:
    shown = (each.model_copy(update={"row": each.cells}) for each in redactor.for_model(reading.elements))
    return [each for each in shown if identity.is_twin(target, each)]


def _patch(image: Image.Image, point: Pixel) -> Image.Image:
    return image.crop((point[0] - _PATCH[0], point[1] - _PATCH[1], point[0] + _PATCH[0], point[1] + _PATCH[1]))


def _look_alike(recorded: str, now: Image.Image) -> bool:
    try:
        then = Image.open(io.BytesIO(base64.b64decode(recorded)), formats=["PNG"]).convert("RGB")
    except (OSError, ValueError):
        return False
    return not change_between(then, now, _TOLERANCE).tiles
