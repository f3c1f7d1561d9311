"""Finds text in the page and scrolls to it, as the browser's find bar does."""

from __future__ import annotations

from browser_agent.core.actions import Find
from browser_agent.core.results import Outcome
from browser_agent.core.text import quote
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs.settling import arm, settle
from browser_agent.operators.browser.tabs.tab import Tab

from .frames import Surface

_CONTEXT = 80


async def find_text(state: BrowserState, tab: Tab, action: Find) -> Outcome:
    wanted = " ".join(action.text.lower().split())
    matches: list[tuple[Surface, int, str]] = []
    for surface, answer in await state.elements.frames.ask_all(Surface.of(tab), "lines", True):
        # Redacted first, or a secret could be guessed letter by letter.
        text = state.scope.redactor.for_model("\n".join(line[0] for line in answer["lines"]))
        lines = [line for line in text.splitlines() for _ in range(line.lower().count(wanted) if wanted else 0)]
        matches += [(surface, number, line) for number, line in enumerate(lines)]
    if not matches:
        return Outcome(message=f"{quote(action.text)} is not on the page.", sent=False)
    search = wanted, tab.page.url
    last = state.last_found[1] if state.last_found and state.last_found[0] == search else -1
    at = (last + (-1 if action.backwards else 1)) % len(matches)
    state.last_found = search, at
    surface, number, line = matches[at]
    await arm(tab, ())
    shown = await surface.ask("findText", wanted, number)
    activity = await settle(state.tabs)
    context = quote(line[max(0, line.lower().find(wanted) - _CONTEXT) :], 3 * _CONTEXT)
    how = "is now in view" if shown else "could not be scrolled to"
    # Only a search whose scrolling loaded something matters to a recording.
    loaded = activity.mutated or activity.requested
    return Outcome(message=f"Match {at + 1} of {len(matches)} {how}: {context}.", sent=loaded, done_as=action)
