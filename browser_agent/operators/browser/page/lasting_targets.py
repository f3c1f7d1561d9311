"""Between live elements and targets that outlive the page, with pixels where the DOM has no words."""

from __future__ import annotations

import base64
import contextlib
import io
import itertools
import time

from PIL import Image, ImageChops

from browser_agent.core import identity
from browser_agent.core.errors import TargetError
from browser_agent.core.placeholders import PLACEHOLDER
from browser_agent.core.redactor import MASK
from browser_agent.core.targets import Element, Target
from browser_agent.operators.browser.calls import attempt
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs.settling import settle
from browser_agent.operators.browser.tabs.tab import Tab

from .elements import Spot
from .locators import locatable
from .screenshots import look

_PATCH = (96, 48)
_THUMBNAIL = (32, 16)
_TOLERANCE = 40


async def resolve(state: BrowserState, tab: Tab, target: Target) -> Element:
    if target.ref is None:
        target = target.model_copy(update={"ref": (await _find(state, tab, target)).ref})
    spot = await _reach_past_a_field(state, tab, target)
    if target.pixels and not _look_alike(target.pixels, await _thumbnail(state, spot)):
        raise TargetError(f"{target} looks different at that place")
    assert spot.element
    state.resolved = None if target.offset else (spot, time.monotonic())
    return spot.element


async def _reach_past_a_field(state: BrowserState, tab: Tab, target: Target) -> Spot:
    """A field that was typed into may cover the target with its pop-up, or enable it only once it is left."""
    with contextlib.suppress(TargetError):
        spot = await state.elements.reach(tab, target)
        if not (spot.element and spot.element.disabled and state.leaving):
            return spot
    if state.leaving and not await state.leaving.claim.control.ask("belongsTo", target.ref):
        await state.leave_field()
        await settle(state.tabs)
    for field, key in itertools.product(state.filled, ("Escape", "Tab")):
        if field.surface.tab is tab and await attempt(field.ask("popUpCovers", target.ref)):
            await field.ask("focusOn")
            await state.keyboard.press(tab, [key])
            await settle(state.tabs)
    return await state.elements.reach(tab, target)


async def _find(state: BrowserState, tab: Tab, target: Target) -> Element:
    near = max((_longest_literal(text) for text in target.within), key=len, default="")
    page = await _namesakes(state, tab, target.role, target.name, near)
    if not page:
        others = await state.elements.find(tab, "", target.role) if target.role != "generic" else []
        raise TargetError(f"there is no {target}{identity.nearest(others)}")
    return identity.resolve(target, page)


async def lasting_target(state: BrowserState, spot: Spot, task: str, *, exact_place: bool) -> Target | None:
    """None if nothing but its position tells the element from another."""
    if spot.element is None:
        return None
    element = state.scope.redactor.for_model(spot.element)
    page = await _namesakes(state, spot.surface.tab, element.role, element.name)
    target = identity.identify(element, page, task)
    try:
        found = identity.resolve(target, page)
    except TargetError:
        return None
    if found.ref != element.ref and not (element.does and found.does == element.does):
        return None
    target = (await locatable(state, target, spot.element)).model_copy(update={"lasting": True})
    if spot.box == Spot.box:  # a focused field has no place to picture
        return target
    if spot.painted or not (
        target.name or target.key or element.editable or element.checked is not None or element.kind == "select"
    ):
        target = target.model_copy(update={"pixels": await _thumbnail(state, spot)})
    if exact_place or target.pixels or element.role == "slider" or (element.role, element.name) == ("generic", ""):
        target = target.model_copy(update={"offset": (round(spot.offset[0], 4), round(spot.offset[1], 4))})
    return target


async def _namesakes(state: BrowserState, tab: Tab, role: str, name: str, near: str = "") -> list[Element]:
    words = _longest_literal(identity.lasting_name(role, name))
    return state.scope.redactor.for_model(await state.elements.find(tab, words, role, near))


def _longest_literal(text: str) -> str:
    """A text that shows a secret is compared in its redacted form, and searched for by the rest of it."""
    return max(PLACEHOLDER.sub(MASK, text).split(MASK), key=len)


async def _thumbnail(state: BrowserState, spot: Spot) -> str:
    """The element's pixels around the spot, the same at any scale."""
    seen = await look(spot.surface.tab, state.elements, state.scope.redactor, marks=False, remember=False)
    image = seen.image()
    scale = image.width / seen.geometry.width
    left, top = max(spot.box[0] + 2, spot.x - _PATCH[0] / 2), max(spot.box[1] + 2, spot.y - _PATCH[1] / 2)
    right, bottom = min(spot.box[2] - 2, spot.x + _PATCH[0] / 2), min(spot.box[3] - 2, spot.y + _PATCH[1] / 2)
    start, end = seen.geometry.mouse(left, top), seen.geometry.mouse(max(right, left + 1), max(bottom, top + 1))
    x0, y0, x1, y1 = (round(value * scale) for value in (*start, *end))
    file = io.BytesIO()
    image.crop((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1))).resize(_THUMBNAIL, Image.Resampling.BOX).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def _look_alike(one: str, other: str) -> bool:
    try:
        first, second = (
            Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]).convert("L") for text in (one, other)
        )
        colours = [Image.open(io.BytesIO(base64.b64decode(text))).convert("RGB").reduce(4) for text in (one, other)]
    except (OSError, ValueError):
        return False
    # Brightness in detail, colour more coarsely: JPEG keeps less of it.
    differences = (ImageChops.difference(first, second), ImageChops.difference(*colours))
    return all(max(difference.tobytes()) <= _TOLERANCE for difference in differences)
