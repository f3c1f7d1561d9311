"""The state that the operator's parts share."""

from __future__ import annotations

from dataclasses import dataclass, field

from browser_agent.core.capabilities import Scope
from browser_agent.core.results import Dialog

from .allow_list import AllowList
from .input.keyboard import Keyboard
from .page.elements import Elements
from .page.frames import Surface
from .page.screenshots import Look
from .tabs.downloads import Downloads
from .tabs.tab import Tab
from .tabs.tabs import Tabs
from .widgets.stand_ins import DialogBox, Widget

_LEAVING = "Leave this page? Changes that you made may not be saved."


@dataclass
class BrowserState:
    tabs: Tabs
    downloads: Downloads
    elements: Elements
    keyboard: Keyboard
    allow_list: AllowList | None = None
    scope: Scope = field(default_factory=Scope)
    look: Look | None = None
    """The last screenshot, before anything was drawn on it."""
    pictured: Look | None = None
    """The last screenshot that was taken for the run record alone."""
    widget: Widget | None = None
    widget_shown: bool = False
    shown_dialog: object = None
    """The browser's dialog that `widget` stands for."""
    acted_since_look: bool = False

    def surfaces(self) -> tuple[Surface, ...]:
        return self.look.surfaces if self.look else ()

    def open_widget(self, widget: Widget | None) -> None:
        self.widget, self.widget_shown = widget, False

    def current_widget(self, tab: Tab) -> Widget | None:
        if isinstance(self.widget, DialogBox) and tab.dialog is not self.shown_dialog:
            self.widget = None
        return self.widget


def dialog_of(tab: Tab) -> Dialog | None:
    if tab.dialog is None:
        return None
    return Dialog(kind=tab.dialog.type, message=_LEAVING if tab.dialog.type == "beforeunload" else tab.dialog.message)
