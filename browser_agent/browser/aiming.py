"""Works out what an action will hit, without doing it. Refuses one that would hit what the model did not see."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core.actions import (
    AnswerDialog,
    Browsing,
    Hotkey,
    Hover,
    KeyDown,
    Operation,
    Scroll,
    Type,
    Wait,
    place_of,
)
from ..core.errors import ActionFailed
from ..core.keys import key_names
from ..core.protocols import Aim
from ..core.targets import Element, Place, Point
from . import resolving
from .elements import Focus, Spot
from .frames import Surface
from .geometry import Geometry
from .observing import STILL_LOADING
from .shortcuts import browser_shortcut, opens_address_bar
from .stage import Stage, dialog_of
from .tab import Tab
from .widgets import AddressBar, DialogBox, Response, TextEntry

_LOOK_AGAIN = "Look at the new screenshot"


@dataclass(frozen=True)
class Plan:
    tab: Tab
    asked: Operation
    response: Response
    """What the action comes to once the browser's own widgets and shortcuts have had their turn."""
    geometry: Geometry
    spot: Spot | None = None
    end: Spot | None = None
    focus: Focus | None = None

    @property
    def element(self) -> Element | None:
        return self.spot.element if self.spot else self.focus.element if self.focus else None


async def plan(stage: Stage, action: Operation) -> Plan:
    tab = await stage.tabs.ready()
    geometry = await _geometry(stage, tab, action)
    result = Plan(tab, action, _interpret(stage, tab, action, geometry), geometry)
    real = result.response.action
    if real is None or isinstance(real, Browsing | AnswerDialog | Wait):
        return result
    if tab.traffic.loading:
        if isinstance(real, Hotkey) and key_names(real.keys) == ["Escape"]:
            return result
        raise ActionFailed(STILL_LOADING[0].lower() + STILL_LOADING[1:-1])
    if at := place_of(real):
        harmless = isinstance(real, Scroll | Hover)
        result = replace(result, spot=await _spot(stage, tab, at, geometry, check=not harmless))
    elif isinstance(real, Type | Hotkey | KeyDown):
        result = replace(result, focus=await stage.elements.focus(tab))
        if result.focus and stage.look and not stage.acted_since_look and _types_blind(stage, result):
            raise ActionFailed(f"the focus has moved since the screenshot. {_LOOK_AGAIN}")
    if to := place_of(real, "to"):
        result = replace(result, end=await _spot(stage, tab, to, geometry, check=True))
        if at and not isinstance(at, Point):  # reaching the end may have scrolled the start away
            result = replace(result, spot=await _spot(stage, tab, at, geometry, check=True))
    return result


def aim_of(stage: Stage, planned: Plan) -> Aim:
    element, widget = planned.element, stage.widget
    if isinstance(widget, DialogBox):
        origins = {Surface(planned.tab, frame).origin for frame in planned.tab.page.frames}
        # The browser does not say which frame a prompt belongs to.
        origin = origins.pop() if widget.dialog.kind == "prompt" and len(origins) == 1 else None
        return Aim(Element(ref="", role="dialog", name=widget.dialog.message), origin)
    if element is None or not element.editable or planned.response.action is not planned.asked:
        return Aim(element)
    return Aim(element, element.origin, element.kind == "password" or bool(planned.focus and planned.focus.password))


def _types_blind(stage: Stage, planned: Plan) -> bool:
    assert planned.focus and stage.look
    return planned.focus.stale or stage.look.tab is not planned.tab or stage.look.document != planned.tab.documents


async def _geometry(stage: Stage, tab: Tab, action: Operation) -> Geometry:
    places = [place_of(action), place_of(action, "to")]
    if any(isinstance(place, Point) for place in places):
        if stage.look is None or stage.look.tab is not tab:
            raise ActionFailed(f"the last screenshot does not show this page. {_LOOK_AGAIN}")
        return stage.look.geometry
    if stage.look and stage.look.tab is tab and stage.look.document == tab.documents:
        return stage.look.geometry
    if tab.dialog or tab.traffic.loading or not (any(places) or isinstance(action, Scroll | Hotkey | Type)):
        return Geometry(1280, 720)
    left, top, width, height = await Surface.of(tab).ask("viewport")
    return Geometry(width, height, left, top)


def _interpret(stage: Stage, tab: Tab, action: Operation, geometry: Geometry) -> Response:
    widget = stage.current_widget(tab)
    if dialog := dialog_of(tab):
        if not (isinstance(widget, DialogBox) and stage.widget_shown):
            raise ActionFailed(f"a browser dialog ({dialog.kind}) has opened since the screenshot. {_LOOK_AGAIN}")
    elif isinstance(action, AnswerDialog):
        raise ActionFailed("no browser dialog is open")
    response = Response(action=action)
    if widget:
        at = place_of(action)
        position = geometry.mouse(*geometry.layout(at)) if isinstance(at, Point) else None
        # A point that was chosen before the widget appeared was meant for the page.
        if position is None or stage.widget_shown:
            response = widget.respond(action, position)
    if isinstance(response.action, Hotkey):
        keys = key_names([*stage.keyboard.held, *response.action.keys])
        if opens_address_bar(keys):
            return Response(
                AddressBar(TextEntry(tab.page.url), geometry.width), message="The address bar has the focus."
            )
        if shortcut := browser_shortcut(keys, stage.tabs.open.index(tab), len(stage.tabs.open)):
            return Response(action=shortcut)
    return response


async def _spot(stage: Stage, tab: Tab, place: Place, geometry: Geometry, *, check: bool) -> Spot:
    if isinstance(place, Point):
        spot = await stage.elements.at(tab, *geometry.layout(place))
        if check and spot.stale:
            now = f", and now there is {spot.element.target}" if spot.element and spot.element.control else ""
            raise ActionFailed(f"the page has changed at that point since the screenshot{now}. {_LOOK_AGAIN}")
        return spot
    if place.ref is None:
        place = place.model_copy(update={"ref": (await resolving.resolve(stage, tab, place)).ref})
    spot = await stage.elements.reach(tab, place, room_below=not check)
    if check and spot.element and spot.element.disabled:
        raise ActionFailed(f"{place} is disabled")
    return spot
