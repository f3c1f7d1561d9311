"""Builds what the model is shown."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from browser_agent.core.results import Observation, Screenshot, View
from browser_agent.core.text import quote
from browser_agent.operators.browser.calls import TROUBLE
from browser_agent.operators.browser.state import BrowserState, dialog_of
from browser_agent.operators.browser.tabs.settling import await_content, settle
from browser_agent.operators.browser.tabs.tab import Tab
from browser_agent.operators.browser.widgets.drawing import Painter
from browser_agent.operators.browser.widgets.stand_ins import DialogBox, FindBar, OptionList, TextEntry
from browser_agent.operators.marks import draw_marks

from .frames import Surface
from .screenshots import Look, blank, capture, look

STILL_LOADING = "The next page has not arrived yet. Wait for it, or press Escape to stop loading it."


async def observe(state: BrowserState, view: View) -> Observation:
    tab = await state.tabs.ready()
    if not tab.dialog and (not tab.settled or (view.screenshot and not tab.still)):
        await settle(state.tabs, thorough=view.screenshot)
        tab = await state.tabs.ready()
    if tab.blank and not (tab.dialog or tab.traffic.loading):
        await await_content(state.tabs)
        tab = await state.tabs.ready()
    if state.look and state.look.tab is not tab:
        state.look = None
    blocked = bool(tab.dialog or tab.traffic.loading)  # scripts cannot run in the page
    title = state.look.title if state.look else ""
    if view.screenshot and blocked:
        state.look = await _without_scripts(state, tab)
    elif view.screenshot:
        state.look = await look(tab, state.elements, state.scope.redactor, marks=view.marks)
        title = state.look.title
    elif not blocked:
        state.look, title = None, await Surface.of(tab).ask("forget")
    _show_dialog(state, tab)
    state.widget_shown, state.acted_since_look = True, False
    shown = _with_overlays(state, state.look) if view.screenshot and state.look else None
    return Observation(
        screenshot=shown.screenshot if shown else None,
        url=tab.page.url,
        title=title,
        extent=shown.extent if shown else "",
        marks=shown.marks if shown else (),
        asks_password=bool(shown and shown.asks_password),
        dialog=dialog_of(tab),
        notes=tuple(_notes(state, tab)),
        restless=bool(shown and shown.restless),
    )


async def picture(state: BrowserState, *, marks: bool, live: bool) -> Screenshot:
    tab, last = state.tabs.current, state.live if live else state.pictured
    if tab.dialog or tab.traffic.loading:
        plain = last if last and last.tab is tab else blank(tab)
    else:
        redactor = state.scope.redactor.for_driver() if live else state.scope.redactor
        plain = await look(tab, state.elements, redactor, marks=marks, remember=False)
        state.live, state.pictured = (plain, state.pictured) if live else (state.live, plain)
    _show_dialog(state, tab)
    return _with_overlays(state, plain).screenshot


async def _without_scripts(state: BrowserState, tab: Tab) -> Look:
    last = replace(state.look or blank(tab), marks=(), restless=False)
    if not tab.dialog and not state.scope.redactor.has_secrets:  # without scripts, nothing could be masked
        with contextlib.suppress(*TROUBLE):
            return replace(last, screenshot=await capture(tab))
    return last


def _show_dialog(state: BrowserState, tab: Tab) -> None:
    dialog = dialog_of(tab)
    if dialog and tab.dialog and not isinstance(state.current_widget(tab), DialogBox):
        geometry = (state.look or blank(tab)).geometry
        dialog = state.scope.redactor.for_model(dialog)  # before wrapping can split a secret across lines
        state.open_widget(DialogBox(dialog, TextEntry(tab.dialog.default_value), (geometry.width, geometry.height)))
        state.shown_dialog = tab.dialog


def _with_overlays(state: BrowserState, plain: Look) -> Look:
    widget = state.current_widget(plain.tab)
    if widget and not (isinstance(widget, FindBar) or (isinstance(widget, OptionList) and widget.kind == "datalist")):
        plain = replace(plain, marks=())
    if not (widget or plain.marks):
        return plain
    image = plain.image()
    scale = image.width / plain.geometry.width
    if plain.marks:
        draw_marks(image, plain.marks, scale)
    if widget:
        widget.draw(Painter(image, scale, state.scope.redactor.for_model))
    return replace(plain.showing(image), restless=plain.restless and not widget)


def _notes(state: BrowserState, tab: Tab) -> list[str]:
    notes, state.tabs.notes = state.tabs.notes, []
    if tab.traffic.status == 401:
        notes.append("The page answered 401: it needs authentication.")
    if state.widget:
        notes.append(state.widget.note)
    if tab.traffic.loading and not tab.dialog:
        notes.append(STILL_LOADING)
    if len(state.tabs.open) > 1:
        listing = ", ".join(
            f"{number} {quote(each.page.url)}{' (shown)' if each is tab else ''}"
            for number, each in enumerate(state.tabs.open[:20], 1)
        )
        notes.append(f"Tabs: {listing}. Ctrl and a tab's number switches to it.")
    return notes
