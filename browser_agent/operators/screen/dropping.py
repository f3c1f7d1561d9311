"""Whether a drag moved what it names. That must have gone, or lie where it was dropped."""

from __future__ import annotations

import math

from browser_agent.core.actions import Drag
from browser_agent.core.errors import ActionFailed
from browser_agent.core.results import Effect
from browser_agent.core.text import quote

from .aiming import Spot
from .likeness import shows_most_of, skeleton
from .pixels import Box, Pixel, holds, middle, overlap, size_of
from .reading import Reading

_A_MENU = 100
"""How near to the drop one opens, in pixels."""


def after_dragging(action: Drag, at: Spot, to: Spot, effect: Effect, before: Reading, now: Reading) -> Effect:
    """Raises `ActionFailed` if it is seen not to have. If that is open, the effect has a refusal."""
    if effect.changed is False:
        raise ActionFailed("the drag changed nothing on the screen", sent=True)
    if not (at.element and to.element) or (at.target and at.target.offset):
        return effect
    name, start = at.element.name, before.box_of(at.element)
    earlier, places = _places_of(name, before), _places_of(name, now)
    ends = [box for box in places if not any(holds(each, middle(box)) for each in earlier)]
    goals = map(middle, _places_of(to.element.name, now))
    goal = min(goals, key=lambda each: math.dist(each, to.pixel), default=to.pixel)  # it may have made room
    has_arrived = any(
        _is_beside(box, goal, action.side, now) if action.side else _is_nearer(middle(box), at.pixel, to.pixel)
        for box in ends
    )
    if has_arrived and len(places) <= len(earlier):
        return effect
    is_selected = _is_in_pieces(name, start, now)
    # A copy looks no different from a tooltip with its name.
    if has_arrived or (not (ends or is_selected) and _has_new_words(to.pixel, before, now)):
        return effect.model_copy(update={"refusal": effect.refusal or f"{quote(name)} is not seen to have moved"})
    if is_selected or len(places) >= len(earlier):
        raise ActionFailed(f"{quote(name)} {'ended up elsewhere' if ends else 'is still where it was'}", sent=True)
    return effect


def _places_of(name: str, reading: Reading) -> list[Box]:
    """A highlight may change how it is read."""
    lines = [each for each in reading.elements if not each.editable and len(each.name) <= len(name) + 2]
    return [reading.box_of(each) for each in lines if each.name == name or shows_most_of(each.name, name)]


def _is_in_pieces(name: str, box: Box, now: Reading) -> bool:
    """As when a selection ends within it."""
    pieces = [each.name for each in now.elements if overlap(now.box_of(each), box) and not each.editable]
    return len(pieces) > 1 and skeleton(name) in skeleton("".join(pieces))


def _has_new_words(near: Pixel, before: Reading, now: Reading) -> bool:
    """Such as a menu that asks whether to copy or to move."""
    known = {skeleton(each.name) for each in before.elements}
    fresh = [each for each in now.elements if len(each.name) > 3 and skeleton(each.name) not in known]
    return any(math.dist(now.box_of(each)[:2], near) < _A_MENU for each in fresh)


def _is_nearer(place: Pixel, start: Pixel, drop: Pixel) -> bool:
    """Only the way of the drag counts, since a drop on a column's heading may end at its foot."""
    axis = int(abs(drop[0] - start[0]) <= abs(drop[1] - start[1]))
    return abs(place[axis] - drop[axis]) < abs(place[axis] - start[axis])


def _is_beside(box: Box, goal: Pixel, side: str, now: Reading) -> bool:
    place, height = middle(box), size_of(box)[1]
    along = int(abs(place[1] - goal[1]) > height / 2)
    first, last = sorted((place[along], goal[along]))
    in_line = [
        each
        for each in map(middle, map(now.box_of, now.sure))
        if abs(each[1 - along] - place[1 - along]) < size_of(box)[1 - along]
    ]
    are_neighbours = not any(first + height / 2 < each[along] < last - height / 2 for each in in_line)
    return are_neighbours and (place[along] < goal[along]) == (side == "before")
