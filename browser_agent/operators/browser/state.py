"""The state that the operator's parts share."""

from __future__ import annotations

import time
from collections import deque
from dataclasses import dataclass, field

from browser_agent.core.capabilities import Attention, Scope
from browser_agent.core.results import Dialog
from browser_agent.core.targets import Place, Target

from .allow_list import AllowList
from .controls.control import Control
from .controls.leaving import Leaving
from .input.keyboard import Keyboard
from .page.elements import Elements, Spot
from .page.frames import Surface
from .page.screenshots import Look
from .tabs.downloads import Downloads
from .tabs.tab import Tab
from .tabs.tabs import Tabs
from .widgets.stand_ins import DialogBox, Widget

_FRESH_SECONDS = 0.025
_LEAVING = "Leave this page? Changes that you made may not be saved."


@dataclass
class BrowserState:
    tabs: Tabs
    downloads: Downloads
    elements: Elements
    keyboard: Keyboard
    allow_list: AllowList | None = None
    scope: Scope = field(default_factory=Scope)
    locale: str | None = None
    """The one that the user set, by which their dates are read."""
    attention: Attention | None = None
    look: Look | None = None
    """The last screenshot, before anything was drawn on it."""
    pictured: Look | None = None
    """The last screenshot that was taken for the run record alone."""
    live: Look | None = None
    """The last that was taken for a person to watch."""
    widget: Widget | None = None
    widget_shown: bool = False
    shown_dialog: object = None
    """The browser's dialog that `widget` stands for."""
    acted_since_look: bool = False
    last_found: tuple[tuple[str, str], int] | None = None
    """The text and address of the last search, and which match it showed."""
    leaving: Leaving | None = None
    filled: deque[Control] = field(default_factory=lambda: deque(maxlen=4))
    """The last fields that were typed into."""
    resolved: tuple[Spot, float] | None = None
    """Where the target that was resolved last can be hit, and when that was."""

    def take_resolved(self, target: Place | None) -> Spot | None:
        """Spares a second look at a target that was resolved a moment ago. The click itself is still guarded."""
        resolved, self.resolved = self.resolved, None
        if resolved is None or not isinstance(target, Target) or target.offset:
            return None
        spot, when = resolved
        fresh = time.monotonic() - when < _FRESH_SECONDS
        return spot if fresh and spot.element and spot.element.ref == target.ref else None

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
