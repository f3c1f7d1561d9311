"""A field often rewrites or drops its text only when it loses the focus. So it is read once more then."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from browser_agent.core.errors import ActionFailed
from browser_agent.operators.browser.calls import TROUBLE

from .control import Claim


@dataclass
class Leaving:
    """The field that was typed into last, for as long as nothing else has been done with it."""

    claim: Claim
    times_shown: int = 0

    async def is_due(self, clicked: str | None = None) -> bool:
        """Not if someone has changed the field since, or if the click on that element is part of filling it in."""
        control, last = self.claim.control, self.claim.last
        with contextlib.suppress(*TROUBLE):
            now = await control.ask("beforeLeaving", self.claim.typed, clicked)
            self.times_shown = now["timesShown"]
            return bool(last and now.get("text") == last.text and not now["belongs"])
        return False

    async def leave(self) -> None:
        await self.claim.control.surface.ask("blur")
        await self.check()

    async def check(self) -> None:
        control = self.claim.control
        with contextlib.suppress(*TROUBLE):  # the field has sent its form, or asks something
            await control.commit()
            now = await control.read()
            fault = self.claim.fault(now) if now and not now.focused else ""
            if now and fault and not (now.text == "" and await self._was_taken()):
                raise ActionFailed(f"when {control} lost the focus, {fault}")

    async def _was_taken(self) -> bool:
        """As by a to-do list, which empties its field and shows the text as a new item."""
        return bool(await self.claim.control.surface.ask("timesShown", self.claim.typed) > self.times_shown)
