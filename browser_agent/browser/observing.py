"""Builds what the model is shown."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from ..core.results import Observation, Screenshot, View
from ..core.text import quote
from .capture import Look, blank, capture, look
from .frames import Surface
from .marks import draw_marks
from .panels import Painter
from .settling import settle
from .stage import Stage, dialog_of
from .tab import TROUBLE, Tab
from .widgets import DialogBox, OptionList, TextEntry

STILL_LOADING = "The next page has not arrived yet. Wait for it, or press Escape to stop loading it."


async def observe(stage: Stage, view: View) -> Observation:
    tab = await stage.tabs.ready()
    if not tab.settled and not tab.dialog:
        await settle(stage.tabs)
        tab = await stage.tabs.ready()
    if stage.look and stage.look.tab is not tab:
        stage.look = None
    blocked = bool(tab.dialog or tab.traffic.loading)  # scripts cannot run in the page
    title = stage.look.title if stage.look else ""
    if view.screenshot and blocked:
        stage.look = await _without_scripts(stage, tab)
    elif view.screenshot:
        stage.look = await look(tab, stage.elements, stage.scope.redactor, marks=view.marks)
        title = stage.look.title
    elif not blocked:
        stage.look, title = None, await Surface.of(tab).ask("forget")
    _show_dialog(stage, tab)
    stage.widget_shown, stage.acted_since_look = True, False
    shown = _with_overlays(stage, stage.look) if view.screenshot and stage.look else None
    return Observation(
        screenshot=shown.screenshot if shown else None,
        url=tab.page.url,
        title=title,
        extent=shown.extent if shown else "",
        marks=shown.marks if shown else (),
        asks_password=bool(shown and shown.asks_password),
        dialog=dialog_of(tab),
        notes=tuple(_notes(stage, tab)),
        restless=bool(shown and shown.restless),
    )


async def picture(stage: Stage, *, marks: bool) -> Screenshot:
    tab = stage.tabs.current
    if tab.dialog or tab.traffic.loading:
        plain = stage.pictured if stage.pictured and stage.pictured.tab is tab else blank(tab)
    else:
        plain = stage.pictured = await look(tab, stage.elements, stage.scope.redactor, marks=marks, remember=False)
    _show_dialog(stage, tab)
    return _with_overlays(stage, plain).screenshot


async def _without_scripts(stage: Stage, tab: Tab) -> Look:
    last = replace(stage.look or blank(tab), marks=(), restless=False)
    if not tab.dialog and not stage.scope.redactor.has_secrets:  # without scripts, nothing could be masked
        with contextlib.suppress(*TROUBLE):
            return replace(last, screenshot=await capture(tab))
    return last


def _show_dialog(stage: Stage, tab: Tab) -> None:
    dialog = dialog_of(tab)
    if dialog and tab.dialog and not isinstance(stage.current_widget(tab), DialogBox):
        geometry = (stage.look or blank(tab)).geometry
        dialog = stage.scope.redactor.for_model(dialog)  # whole, before it is wrapped into lines
        stage.open_widget(DialogBox(dialog, TextEntry(tab.dialog.default_value), (geometry.width, geometry.height)))
        stage.shown_dialog = tab.dialog


def _with_overlays(stage: Stage, plain: Look) -> Look:
    widget = stage.current_widget(plain.tab)
    if widget and not (isinstance(widget, OptionList) and widget.kind == "datalist"):
        plain = replace(plain, marks=())
    if not (widget or plain.marks):
        return plain
    image = plain.image()
    scale = image.width / plain.geometry.width
    if plain.marks:
        draw_marks(image, plain.marks, scale)
    if widget:
        widget.draw(Painter(image, scale, stage.scope.redactor.for_model))
    return replace(plain.showing(image), restless=plain.restless and not widget)


def _notes(stage: Stage, tab: Tab) -> list[str]:
    notes, stage.tabs.notes = stage.tabs.notes, []
    if stage.widget:
        notes.append(stage.widget.note)
    if tab.traffic.loading and not tab.dialog:
        notes.append(STILL_LOADING)
    if len(stage.tabs.open) > 1:
        listing = ", ".join(
            f"{number} {quote(each.page.url)}{' (shown)' * (each is tab)}"
            for number, each in enumerate(stage.tabs.open[:20], 1)
        )
        notes.append(f"Tabs: {listing}. Ctrl and a tab's number switches to it.")
    return notes
