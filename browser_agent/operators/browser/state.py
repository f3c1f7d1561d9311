"""The state that the operator's parts share."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

from browser_agent.core.capabilities import Scope
from browser_agent.core.results import Dialog

from .allow_list import AllowList
from .controls.control import Control
from .controls.leaving import Leaving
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
    leaving: Leaving | None = None
    filled: deque[Control] = field(default_factory=lambda: deque(maxlen=4))
    """The last fields that were typed into."""

    def surfaces(self) -> tuple[Surface, ...]:
        return self.look.surfaces if self.look else ()

    async def leave_field(self) -> bool:
        """Takes the focus from the field that was typed into last, checks it, and says whether there was one."""
        leaving, self.leaving = self.leaving, None
        if not (leaving and await leaving.is_due()):
            return False
        await leaving.leave()
        return True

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
