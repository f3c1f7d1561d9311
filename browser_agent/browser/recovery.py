"""Finds out why a browser call failed, and mends what can be mended."""

from __future__ import annotations

from ..core.errors import BrowserError
from .tab import Interrupted, Unresponsive, attempt, brief
from .tabs import Tabs

_HANGS_IN_A_ROW = 2


class Recovery:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self._hangs = 0

    def all_is_well(self) -> None:
        self._hangs = 0

    async def explain(self, error: Exception) -> str:
        """Why the call failed, if the run can go on. Raises `BrowserError` if it cannot."""
        tab = self._tabs.current
        await self._tabs.check_link()
        if tab.crashed or "crashed" in str(error):
            tab.crashed = True
            await self._tabs.ready()
            return "the page crashed and was opened again"
        if isinstance(error, Unresponsive) and not (tab.traffic.loading or tab.dialog):
            self._hangs += 1
            if tab.session is None or self._hangs >= _HANGS_IN_A_ROW:
                raise BrowserError("The page does not respond: one of its scripts never ends.")
            await attempt(tab.session.send("Runtime.terminateExecution"), 2)
            tab.silent_since = None
            self._tabs.notes.append("A script of the page never ended and was stopped. The page may need a reload.")
            return "the page stopped responding"
        return "the page changed at that moment" if isinstance(error, Interrupted | Unresponsive) else brief(error)
