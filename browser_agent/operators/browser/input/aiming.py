"""Works out what an action will hit, without doing it. Refuses one that would hit what the model did not see."""

from __future__ import annotations

from dataclasses import dataclass, replace

from browser_agent.core.actions import (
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
from browser_agent.core.capabilities import Aim
from browser_agent.core.errors import ActionFailed
from browser_agent.core.playwright_terms import playwright_keys
from browser_agent.core.targets import Element, Place, Point
from browser_agent.operators.browser.page import lasting_targets
from browser_agent.operators.browser.page.elements import Focus, Spot
from browser_agent.operators.browser.page.frames import Surface
from browser_agent.operators.browser.page.geometry import Geometry
from browser_agent.operators.browser.state import BrowserState, dialog_of
from browser_agent.operators.browser.tabs.settling import finish_transitions
from browser_agent.operators.browser.tabs.tab import Tab
from browser_agent.operators.browser.widgets.shortcuts import browser_shortcut, opens_address_bar
from browser_agent.operators.browser.widgets.stand_ins import AddressBar, DialogBox, Response, TextEntry

_LOOK_AGAIN = "Look at the new screenshot"


@dataclass(frozen=True)
class AimedAction:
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


async def aim(state: BrowserState, action: Operation) -> AimedAction:
    if isinstance(action, Browsing):
        await finish_transitions(state.tabs)
    tab = await state.tabs.ready()
    resolved = state.take_resolved(place_of(action))
    geometry = await _geometry(state, tab, action, resolved)
    result = AimedAction(tab, action, _interpret(state, tab, action, geometry), geometry)
    real = result.response.action
    if real is None or isinstance(real, Browsing | AnswerDialog | Wait):
        return result
    if tab.traffic.loading:
        if isinstance(real, Hotkey) and playwright_keys(real.keys) == ["Escape"]:
            return result
        raise ActionFailed("the next page has not arrived yet. Wait for it, or press Escape to stop loading it")
    if at := place_of(real):
        harmless = isinstance(real, Scroll | Hover)
        usable = resolved and resolved.element and not resolved.element.disabled and real is action and not harmless
        spot = resolved if usable else await _spot(state, tab, at, geometry, check=not harmless)
        result = replace(result, spot=spot)
    elif isinstance(real, Type | Hotkey | KeyDown):
        result = replace(result, focus=await state.elements.focus(tab))
        if result.focus and state.look and not state.acted_since_look and _types_blind(state, result):
            raise ActionFailed(f"the focus has moved since the screenshot. {_LOOK_AGAIN}")
    if to := place_of(real, "to"):
        result = replace(result, end=await _spot(state, tab, to, geometry, check=True))
        if at and not isinstance(at, Point):  # reaching the end may have scrolled the start away
            result = replace(result, spot=await _spot(state, tab, at, geometry, check=True))
    return result


def describe(state: BrowserState, aimed: AimedAction) -> Aim:
    element, widget = aimed.element, state.widget
    if isinstance(widget, DialogBox):
        origins = {Surface(aimed.tab, frame).origin for frame in aimed.tab.page.frames}
        # The browser does not say which frame a prompt belongs to.
        origin = origins.pop() if widget.dialog.kind == "prompt" and len(origins) == 1 else None
        return Aim(Element(ref="", role="dialog", name=widget.dialog.message), origin)
    if element is None or not element.editable or aimed.response.action is not aimed.asked:
        return Aim(element)
    return Aim(element, element.origin, element.kind == "password" or bool(aimed.focus and aimed.focus.password))


def _types_blind(state: BrowserState, aimed: AimedAction) -> bool:
    assert aimed.focus and state.look
    return aimed.focus.stale or state.look.tab is not aimed.tab or state.look.document != aimed.tab.documents


async def _geometry(state: BrowserState, tab: Tab, action: Operation, resolved: Spot | None) -> Geometry:
    places = [place_of(action), place_of(action, "to")]
    if any(isinstance(place, Point) for place in places):
        if state.look is None or state.look.tab is not tab:
            raise ActionFailed(f"the last screenshot does not show this page. {_LOOK_AGAIN}")
        return state.look.geometry
    if state.look and state.look.tab is tab and state.look.document == tab.documents:
        return state.look.geometry
    if tab.dialog or tab.traffic.loading or not (any(places) or isinstance(action, Scroll | Hotkey | Type)):
        return Geometry(1280, 720)
    left, top, width, height = (resolved and resolved.viewport) or await Surface.of(tab).ask("viewport")
    return Geometry(width, height, left, top)


def _interpret(state: BrowserState, tab: Tab, action: Operation, geometry: Geometry) -> Response:
    widget = state.current_widget(tab)
    if dialog := dialog_of(tab):
        if not (isinstance(widget, DialogBox) and state.widget_shown):
            raise ActionFailed(f"a browser dialog ({dialog.kind}) has opened since the screenshot. {_LOOK_AGAIN}")
    elif isinstance(action, AnswerDialog):
        raise ActionFailed("no browser dialog is open")
    response = Response(action=action)
    if widget:
        at = place_of(action)
        position = geometry.mouse(*geometry.layout(at)) if isinstance(at, Point) else None
        # A point that was chosen before the widget appeared was meant for the page.
        if position is None or state.widget_shown:
            response = widget.respond(action, position)
    if isinstance(response.action, Hotkey):
        keys = [*state.keyboard.held, *playwright_keys(response.action.keys)]
        if opens_address_bar(keys):
            return Response(
                AddressBar(TextEntry(tab.page.url), geometry.width), message="The address bar has the focus."
            )
        if shortcut := browser_shortcut(keys, state.tabs.open.index(tab), len(state.tabs.open)):
            return Response(action=shortcut)
    return response


async def _spot(state: BrowserState, tab: Tab, place: Place, geometry: Geometry, *, check: bool) -> Spot:
    if isinstance(place, Point):
        spot = await state.elements.at(tab, *geometry.layout(place))
        if check and spot.stale:
            now = f", and now there is {spot.element.target}" if spot.element and spot.element.control else ""
            raise ActionFailed(f"the page has changed at that point since the screenshot{now}. {_LOOK_AGAIN}")
        return spot
    if place.ref is None:
        place = place.model_copy(update={"ref": (await lasting_targets.resolve(state, tab, place)).ref})
    spot = await state.elements.reach(tab, place, room_below=not check)
    if check and spot.element and spot.element.disabled:
        raise ActionFailed(f"{place} is disabled")
    return spot
