"""Puts a stand-in in the place of a native pop-up that an action has opened."""

from __future__ import annotations

import contextlib

from browser_agent.core import actions
from browser_agent.core.errors import ActionFailed
from browser_agent.core.field_formats import FORMATS
from browser_agent.core.playwright_terms import PRIMARY, playwright_keys
from browser_agent.core.results import Effect
from browser_agent.operators.browser.calls import TROUBLE
from browser_agent.operators.browser.page.elements import Focus
from browser_agent.operators.browser.page.frames import Surface
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs.tab import Tab
from browser_agent.operators.browser.widgets.drawing import ListLayout
from browser_agent.operators.browser.widgets.list_entries import Option
from browser_agent.operators.browser.widgets.stand_ins import AddressBar, FindBar, OptionList, TextEntry

from .aiming import AimedAction


async def replace_pop_ups(state: BrowserState, aimed: AimedAction, action: actions.Operation, effect: Effect) -> str:
    """Returns what opened, in words."""
    tab, screen = state.tabs.current, (aimed.geometry.width, aimed.geometry.height)
    if isinstance(action, actions.NewTab) and action.url is None:
        state.open_widget(AddressBar(TextEntry(), screen[0]))
    if tab is not aimed.tab or tab.dialog or tab.traffic.loading or effect.reloaded:
        return ""
    if tab.chooser:
        return _offer_files(state, aimed, tab)
    with contextlib.suppress(*TROUBLE):
        # An editor or a grid may have a search of its own, and then keeps the keys.
        is_search = isinstance(action, actions.Hotkey) and set(playwright_keys(action.keys)) == {PRIMARY, "KeyF"}
        if is_search and aimed.focus and not await aimed.focus.surface.ask("tookLastKey"):
            state.open_widget(FindBar(TextEntry(), screen[0]))
            state.last_found = None
            return "the find bar opened"
        # The reply's later actions were chosen before this one, so what it changed must not count against them.
        for surface in {part.surface for part in (aimed.spot, aimed.focus) if part} if state.look else ():
            await surface.ask("excuse")
        by_hand = isinstance(action, actions.Pointing | actions.Hotkey | actions.Type) and action is aimed.asked
        if by_hand and (
            aimed.focus or (aimed.element and aimed.element.kind in ("select", *FORMATS)) or _suggests(aimed)
        ):
            return await _replace_pop_up(state, aimed, await state.elements.focus(tab))
    return ""


def _suggests(aimed: AimedAction) -> bool:
    return bool(aimed.element and aimed.element.role == "combobox")


async def _replace_pop_up(state: BrowserState, aimed: AimedAction, focus: Focus) -> str:
    if not (focus.widget and focus.element):
        return ""
    kind = focus.widget["kind"]
    if kind != "datalist" and state.tabs.connection.lacks_gestures:
        await focus.surface.ask("closePopUp", focus.element.ref)
    elif kind != "datalist":
        await focus.surface.ask("swallowEscape")
        await state.keyboard.press(aimed.tab, ["Escape"])
        await Surface.of(aimed.tab).ask("nextFrame")
    elif state.look is None or isinstance(aimed.asked, actions.Hotkey):
        return ""
    every = [Option(**option) for option in focus.widget.get("options", ())]
    if not (options := [option for option in every if not option.hidden]):
        return ""
    box = focus.surface.outward_box(focus.widget["box"])
    anchor = (*aimed.geometry.mouse(*box[:2]), *aimed.geometry.mouse(*box[2:]))
    layout = ListLayout.beside(
        anchor, [option.label for option in options], (aimed.geometry.width, aimed.geometry.height)
    )
    widget = OptionList(kind, options, layout, focus.element.target)
    if (selected := focus.widget.get("selected", -1)) >= 0 and not every[selected].hidden:
        widget = widget.showing(options.index(every[selected]))
    state.open_widget(widget)
    return "its list opened" if kind == "select" else "suggestions are shown"


def _offer_files(state: BrowserState, aimed: AimedAction, tab: Tab) -> str:
    if not state.scope.files:
        tab.chooser = None
        raise ActionFailed("that opens a file chooser, and the user listed no files for this run", sent=True)
    names = [file.name for file in state.scope.files]
    x, y = aimed.geometry.mouse(aimed.spot.x, aimed.spot.y) if aimed.spot else (aimed.geometry.width / 2, 40)
    layout = ListLayout.beside((x - 20, y - 16, x + 200, y + 16), names, (aimed.geometry.width, aimed.geometry.height))
    state.open_widget(OptionList("files", [Option(name) for name in names], layout))
    return "the file chooser opened"
