"""Dragging, and reordering a list by it."""

from __future__ import annotations

import contextlib

from browser_agent.core.actions import Drag
from browser_agent.core.errors import ActionFailed
from browser_agent.core.targets import Point
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.page.elements import Spot
from browser_agent.operators.browser.page.frames import Surface

from .inputs import Inputs

_STEPS = 10
_CORRECTIONS = 3


async def drag(inputs: Inputs, action: Drag, start: Spot, end: Spot) -> None:
    tab, mouse = inputs.tab, inputs.mouse
    (x, y), goal = mouse.position(start), mouse.position(end)
    await inputs.state.leave_field()
    if start.element and end.element:
        await start.surface.ask("remember", start.element.ref, end.element.ref)
    if is_carried := inputs.state.tabs.connection.lacks_gestures:
        await start.surface.ask("carryNextDrag", True)
    await mouse.move(x, y)
    try:
        await tab.call(tab.page.mouse.down())
        if end.element and not isinstance(action.to, Point):
            # Start the drag where it is, since the other end may have to be scrolled to.
            await mouse.move(x + 6, y + 6, steps=2)
            live = action.to.model_copy(update={"ref": end.element.ref})
            with contextlib.suppress(ActionFailed):  # the dragged thing itself may cover it
                goal = mouse.position(await inputs.state.elements.reach(tab, live))
        if action.side and start.element and end.element:
            await _hold_beside(inputs, start, end, before=action.side == "before")
        else:
            await _move_to(inputs, goal)
    finally:
        await attempt(tab.page.mouse.up(), 0.05 if tab.dialog else 1)
        if is_carried:
            await attempt(start.surface.ask("carryNextDrag", False), 1)


async def fault_of_order(action: Drag, start: Spot, end: Spot) -> str | None:
    """As `Claim.check` answers."""
    assert start.element and end.element
    beside = await start.surface.ask("liesJust", start.element.ref, end.element.ref, action.side == "before")
    return None if beside is None else "" if beside else f"it is not just {action.side} that"


async def _move_to(inputs: Inputs, goal: tuple[float, float]) -> None:
    await inputs.mouse.move(*goal, steps=_STEPS)
    await Surface.of(inputs.tab).ask("nextFrame")  # libraries look for the drop zone once a frame
    await inputs.mouse.move(*goal)


async def _hold_beside(inputs: Inputs, start: Spot, end: Spot, *, before: bool) -> None:
    """Aims at the near edge of the neighbour, and again if the list's preview has moved that to the wrong side."""
    assert start.element and end.element
    in_a_row = abs(start.y - end.y) < (end.box[3] - end.box[1]) / 2 < abs(start.x - end.x)
    axis, share = 0 if in_a_row else 1, 0.2 if before else 0.8
    box = await end.surface.ask("itemBox", end.element.ref, start.element.ref)
    for _ in range(_CORRECTIONS if box else 0):
        point = list(end.surface.inward(end.x, end.y))
        point[axis] = box[axis] + share * (box[axis + 2] - box[axis])
        x, y = inputs.mouse.geometry.mouse(*end.surface.outward(*point))
        await _move_to(inputs, (x, y))
        await end.surface.ask("whenListIsStill", end.element.ref, start.element.ref)
        if await end.surface.ask("itemBox", end.element.ref, start.element.ref) == box:
            await _move_to(inputs, (x + 1, y + 1))  # a list ignores the pointer while its items slide
            await end.surface.ask("whenListIsStill", end.element.ref, start.element.ref)
        was, box = box, await end.surface.ask("itemBox", end.element.ref, start.element.ref)
        if box is None or (box[axis] > was[axis] - 2 if before else box[axis] < was[axis] + 2):
            return
