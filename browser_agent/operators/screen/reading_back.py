"""Whether typing, ticking or dragging did what it was meant to. Raises `ActionFailed` if it is seen not to have."""

from __future__ import annotations

import math

from PIL import Image

from browser_agent.core.actions import Drag, Type
from browser_agent.core.errors import ActionFailed
from browser_agent.core.results import Effect
from browser_agent.core.targets import Element
from browser_agent.core.text import quote

from .aiming import Aimed, Spot
from .likeness import can_be_read, is_reading_of, shows_most_of, skeleton
from .pixels import Box, change_between, holds, in_pixels, middle, overlap, size_of
from .reading import DOUBTFUL, Reading

_A_MENU = 100
"""How near to the drop one opens, in pixels."""


def after_typing(action: Type, aimed: Aimed, effect: Effect, reading: Reading | None) -> tuple[Effect, str]:
    """Returns the effect, and what to tell of it."""
    if reading is None:
        return effect, ""
    is_shown = not (action.origins or aimed.is_password or set(action.text) & set("\n\t"))
    field = aimed.element if aimed.element and aimed.element.editable and action.replace and is_shown else None
    if aimed.at and field and (held := _held(action.text, aimed.at, field, reading)):
        value, is_right = held
        if not is_right:
            raise ActionFailed(f"{field.target} now holds {quote(value)}", sent=True)
        return effect.model_copy(update={"value": action.text}), "it holds that text"
    if action.text.strip() and (effect.changed is False or (effect.changed is None and len(action.text) > 1)):
        raise ActionFailed("nothing changed on the screen, so no field is seen to have taken it", sent=True)
    if not (is_shown and skeleton(action.text)):
        return effect, ""
    is_read = skeleton(action.text) in skeleton("".join(each.value or each.name for each in reading.elements))
    return effect, "the screen shows it" if is_read else "the screen changed, but the text cannot be read there"


def after_ticking(at: Spot, wanted: bool | None, effect: Effect, reading: Reading) -> Effect:
    now = _now_at(at, reading)
    if wanted is not None and now and now.checked != wanted:
        raise ActionFailed(f"{at.target} is still {'off' if wanted else 'on'}", sent=True)
    return effect.model_copy(update={"checked": now and now.checked})


def after_dragging(action: Drag, at: Spot, to: Spot, effect: Effect, before: Reading, now: Reading) -> Effect:
    """What was dragged must have gone, or lie where it was dropped. Text that is only selected has done neither."""
    if effect.changed is False:
        raise ActionFailed("the drag changed nothing on the screen", sent=True)
    if not (at.element and to.element) or (at.target and at.target.offset):
        return effect
    name, start = at.element.name, before.box_of(at.element)
    others = [box for box in _places_of(name, before) if not overlap(box, start)]
    places = _places_of(name, now)
    ends = [box for box in places if not any(holds(each, middle(box)) for each in (start, *others))]
    # A selection cuts a word in two.
    pieces = "".join(each.name for each in now.elements if overlap(now.box_of(each), start) and not each.editable)
    is_cut = not any(overlap(box, start) for box in places) and skeleton(name) in skeleton(pieces)
    known = {skeleton(each.name) for each in before.elements} | {skeleton(name)}
    asks = any(  # whether to copy or to move, say
        skeleton(each.name) not in known and len(each.name) > 3 and math.dist(now.box_of(each)[:2], to.pixel) < _A_MENU
        for each in now.elements
    )
    has_arrived = any(_has_arrived(action, box, at, to, now) for box in ends)
    if has_arrived and len(places) <= len(others) + 1:
        return effect
    if has_arrived or (asks and not (ends or is_cut)):  # a copy looks no different from a tooltip with its name
        return effect.model_copy(update={"refusal": effect.refusal or f"{quote(name)} is not seen to have moved"})
    if len(places) <= len(others) and not is_cut:
        return effect
    raise ActionFailed(f"{quote(name)} {'ended up elsewhere' if ends else 'is still where it was'}", sent=True)


def _places_of(name: str, reading: Reading) -> list[Box]:
    """A highlight may change how it is read."""
    lines = [each for each in reading.elements if not each.editable and len(each.name) <= len(name) + 2]
    return [reading.box_of(each) for each in lines if each.name == name or shows_most_of(each.name, name)]


def _has_arrived(action: Drag, box: Box, at: Spot, to: Spot, now: Reading) -> bool:
    """`to` may have moved to make room, or be the heading of a list at whose end it now stands."""
    assert to.element
    goals = [middle(now.box_of(each)) for each in now.elements if each.name == to.element.name]
    goal, place = min(goals, key=lambda each: math.dist(each, to.pixel), default=to.pixel), middle(box)
    across = int(abs(to.pixel[0] - at.pixel[0]) <= abs(to.pixel[1] - at.pixel[1]))
    if action.side:
        along = int(abs(place[0] - goal[0]) <= max(abs(place[1] - goal[1]), size_of(box)[0]))
        between = [
            each
            for each in map(middle, map(now.box_of, now.sure))
            if min(place[along], goal[along]) + 4 < each[along] < max(place[along], goal[along]) - 4
            and abs(each[1 - along] - place[1 - along]) < size_of(box)[1 - along]
        ]
        return (place[along] < goal[along]) == (action.side == "before") and not between
    return abs(place[across] - to.pixel[across]) < abs(place[across] - at.pixel[across])


def _held(text: str, at: Spot, field: Element, reading: Reading) -> tuple[str, bool] | None:
    """What the field shows, and whether that is `text`. None if it cannot be told."""
    now = _now_at(at, reading)
    if now and now.control:  # the device's own word
        return now.value or "", now.value == text or (not text and now.value in now.aliases)
    if now and now.value == "":
        return "", not skeleton(text)
    box = in_pixels(field.box, reading.frame.image.size)
    inside = [each for each in reading.elements if not each.editable and holds(box, middle(reading.box_of(each)))]
    words = inside[:1] + [each for each in inside[1:] if DOUBTFUL not in each.looks and len(each.name) > 1]  # no icons
    read = " ".join(each.name for each in words)
    if not words and skeleton(text) and _is_blank(reading.frame.image.crop(box)):
        return "", False
    if not (words and can_be_read(text)) or _is_dots(read):
        return None
    is_full = reading.box_of(words[-1])[2] > box[2] - 2 * size_of(box)[1]
    return read, is_reading_of(text, read, only_its_end=is_full and len(read) < len(text))


def _is_blank(field: Image.Image) -> bool:
    inner = field.crop((3, 3, field.width - 3, field.height - 3))
    return not change_between(inner, Image.new("RGB", inner.size, inner.getpixel((inner.width - 1, 0)))).tiles


def _is_dots(text: str) -> bool:
    return len(text) > 1 and len(set(text)) <= 2 and not text.isalnum()


def _now_at(spot: Spot, reading: Reading) -> Element | None:
    """The same control, whose name may have gone with its hint, and which a keyboard may have pushed up."""
    alike = [each for each in reading.sure if spot.element and each.role == spot.element.role]
    focused = [each for each in alike if each.focused and each.editable]
    return next(iter(focused or [each for each in alike if holds(reading.box_of(each), spot.pixel)]), None)
