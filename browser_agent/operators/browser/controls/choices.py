"""Lists: native ones, and scripted ones that may have to be opened, searched and scrolled."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from browser_agent.core.actions import Select
from browser_agent.core.errors import ActionFailed, TargetError
from browser_agent.core.field_formats import dates_in
from browser_agent.core.names import best_named, fit_of_texts, reads_as
from browser_agent.core.playwright_terms import PRIMARY
from browser_agent.core.targets import Element
from browser_agent.core.text import fold, mentions, quote
from browser_agent.core.values import same_value
from browser_agent.operators.browser.page.virtual_panes import pages_of
from browser_agent.operators.browser.widgets.list_entries import Option, no_such_entry, pick

from .control import Claim, Control, Reading
from .dates import pick_from_calendar
from .inputs import Inputs

ENTRY_SECONDS = 3.0
_OPENING_SECONDS = 0.6


async def choose_native(
    inputs: Inputs, control: Control, action: Select, *, by_prefix: bool = False
) -> tuple[str, Claim]:
    """Returns the entry's whole text too."""
    options = [Option(**option) for option in await control.ask("options")]
    option = options[index := pick(options, action.option, by_prefix=by_prefix, containing=action.containing)]
    if action.keeps and control.element.role != "listbox":
        raise ActionFailed(f"{control} takes one entry only")
    await inputs.state.leave_field()
    await control.read()
    excuse = await _shown_elsewhere(control, option.label) if not options[0].value else None
    if option.disabled or not await control.ask("choose", index, option.label, True):
        raise ActionFailed(f"{quote(option.label)} cannot be chosen")
    return option.label, Claim(control, lambda held: _fault(held, [option.label, *action.keeps]), excuse=excuse)


async def _shown_elsewhere(control: Control, entry: str) -> Callable[[], Awaitable[bool]]:
    """Some lists empty themselves, and put the choice on the page as a tag or as a new field."""
    before = await control.surface.ask("timesShownAlone", entry)

    async def is_shown() -> bool:
        held = await control.read()
        is_empty = held and (control.element.kind == "select" or not (held.text or held.entries))
        return bool(is_empty and await control.surface.ask("timesShownAlone", entry) > before)

    return is_shown


@dataclass
class Choosing:
    """One entry of a scripted list."""

    inputs: Inputs
    control: Control
    action: Select
    entry: Element | None = None
    searched: bool = False
    is_shown_elsewhere: Callable[[], Awaitable[bool]] | None = None
    box_over_it: Control | None = None
    """A text box that took the focus, and lies over a list that has none of its own."""
    seen: dict[str, None] = field(default_factory=dict)
    """The names of all entries so far, for a refusal."""

    async def run(self) -> Claim:
        before = await self.control.read() or Reading()
        is_open = await self.control.ask("beforeOpening")
        if not is_open and any(fold(entry) == fold(self.action.option) for entry in before.entries):
            return Claim(self.control, lambda held: _fault(held, [self.action.option, *self.action.keeps]))
        self.is_shown_elsewhere = await _shown_elsewhere(self.control, self.action.option)
        if not is_open:
            await self.inputs.mouse.click_on(self.control.element)
        try:
            with contextlib.suppress(TargetError):  # a list whose entries are still arriving draws them anew
                return await self._choose(before)
            await self.control.surface.ask("holdBack", False)
            await self.control.surface.ask("settle", 3000, 1, True, seconds=3.5)
            return await self._choose(before)
        except ActionFailed as error:
            await self.close()
            raise ActionFailed(str(error), sent=True) from None

    async def _was_taken(self) -> bool:
        assert self.entry and self.is_shown_elsewhere
        if await self.is_shown_elsewhere():
            return True
        if self.entry.checked is None:
            return False
        marked = await self.marked_entry()  # a list of several choices may be all that shows them
        await self.close()
        return bool(marked and marked.checked)

    async def marked_entry(self) -> Element | None:
        """Opens the list, and finds the entry if the list marks it as chosen."""
        if not await self.control.ask("beforeOpening"):
            await self.inputs.mouse.click_on(self.control.element)
        entry, selected = await self._find()
        return entry if selected else None

    async def _choose(self, before: Reading) -> Claim:
        if len(dates_in(self.action.option)) == 1:
            await self.control.commit()
            if (calendar := await self.control.ask("calendar")) and calendar["month"] is not None:
                return await pick_from_calendar(self.inputs, self.control, self.action.option)
        self.entry, selected = await self._find()
        if self.entry is None:
            if self.action.or_type and self.box_over_it:
                return Claim(self.box_over_it, self._fault_of_free_text, typed=self.action.option)
            if not (self.action.or_type and self.searched and self.control.element.editable):
                raise no_such_entry(self.action.option, list(self.seen))
            return Claim(self.control, self._fault_of_free_text, finish=self.close)
        if self.entry.disabled:
            raise ActionFailed(f"{quote(self.entry.name)} cannot be chosen")
        # In a list of several choices, a second click would take the entry out again.
        is_marked = self.entry.checked or _count_in(before) or shows([before.face], self.entry.name)
        if selected and is_marked and not shows(before.entries, self.entry.name):
            return Claim(self.control, lambda _: "", finish=self.close)  # the list itself says that it is chosen
        if not (selected and shows(before.entries, self.entry.name)):
            await self.inputs.mouse.click_on(self.entry)
        return Claim(self.control, lambda held: self._fault_of_entry(held, before), self.close, excuse=self._was_taken)

    async def _find(self) -> tuple[Element | None, bool]:
        """The entry, and whether the list marks it as selected."""
        if not self.action.containing and (found := self._among(await self.control.ask("popUp", True)))[0]:
            return found
        editable = self.control.element.editable
        pop_up = await self._pop_up(0 if editable else _OPENING_SECONDS)
        if (found := self._among(pop_up))[0] and not self.action.containing:
            return found
        if not editable and await self.control.ask("focusLiesOver"):
            focus = await self.inputs.focus()
            self.box_over_it = Control(focus.surface, focus.element) if focus.element else None
        if editable or self.box_over_it or (pop_up and pop_up["search"]):
            await self._search(None if editable or pop_up is None else pop_up["search"])
        deadline = time.monotonic() + (ENTRY_SECONDS if pop_up or not self.box_over_it else _OPENING_SECONDS)
        scrolled: set[tuple[str, ...]] = set()
        while True:
            pop_up = await self._pop_up(0)
            if (found := self._among(pop_up))[0]:
                return found
            shown = tuple(entry.get("name", "") for entry in pop_up["entries"]) if pop_up else ()
            if pop_up and pop_up["pane"] and shown not in scrolled:
                scrolled.add(shown)
                if (found := await self._scroll(pop_up["pane"]))[0]:
                    return found
            if time.monotonic() >= deadline:
                return None, False
            await self.control.surface.ask("waitForChange", 200)

    async def _pop_up(self, seconds: float) -> dict[str, Any] | None:
        deadline = time.monotonic() + seconds
        await self.control.surface.ask("commit", 1)
        while not (pop_up := await self.control.ask("popUp")) and time.monotonic() < deadline:
            await self.control.surface.ask("nextFrame")
        return dict(pop_up) if pop_up else None

    async def _search(self, box: dict[str, Any] | None) -> None:
        if box and not box.get("focused"):
            await self.inputs.mouse.click_on(self.inputs.part_of(self.control, box))
        focus = await self.inputs.focus()
        if not (focus.element and focus.element.editable):
            await self.control.ask("focusOn")
        if await self._search_text():
            await self.inputs.press(PRIMARY, "KeyA")
        await self.inputs.type(self.action.option[:1])
        if not await self._search_text():  # it is no search box, and a space would choose an entry
            return
        self.searched = True
        await self.inputs.type(self.action.option[1:])
        await self.control.surface.ask("settle", 3000, 1, False, seconds=3.5)

    async def _search_text(self) -> str:
        focus = await self.inputs.focus()
        held = focus.element and await Control(focus.surface, focus.element).read()
        return held.text if held else ""

    async def _scroll(self, pane: str) -> tuple[Element | None, bool]:
        await self.control.surface.ask("settle", 1000, 1, True)  # a list that is still opening may scroll itself
        async with contextlib.aclosing(pages_of(self.control.surface, pane)) as pages:
            async for _ in pages:
                if (found := self._among(await self.control.ask("popUp")))[0]:
                    return found
        return None, False

    def _among(self, pop_up: dict[str, Any] | None) -> tuple[Element | None, bool]:
        if pop_up is None:
            return None, False
        wanted = self.action.option
        entries = [self.inputs.part_of(self.control, dict(entry)) for entry in pop_up["entries"]]
        self.seen |= dict.fromkeys(entry.plain_name or entry.name for entry in entries)
        found = best_named(entries, wanted, containing=self.action.containing)
        found = [entry for entry in found if fold(entry.name) == fold(wanted)] or found
        found = [entry for entry in found if entry.name == wanted] or found
        if len(found) > 1:
            listing = ", ".join(quote(entry.name) for entry in found[:8])
            raise ActionFailed(f"{quote(wanted)} fits {len(found)} entries: {listing}")
        return (found[0], found[0].ref in pop_up["selected"]) if found else (None, False)

    async def close(self) -> None:
        """Also takes the focus away after a search, whose text would otherwise pass for the value."""
        if not (self.searched or await self.control.ask("isOpen")):
            return
        await self.control.surface.ask("blur")
        await self.control.commit()
        if await self.control.ask("isOpen"):
            await self.control.ask("focusPopUp")
            await self.inputs.press("Escape")
            await self.control.commit()

    def _fault_of_entry(self, held: Reading, before: Reading) -> str:
        assert self.entry
        if shows([before.face], self.entry.name) and not shows([held.face], self.entry.name):
            return f"it no longer shows {quote(self.entry.name)}"
        shown = [*held.entries, held.text]
        names = [self.entry.name, self.entry.plain_name, *self.entry.segments, self.action.option]
        # A list may show a short form of its entry, or count the entries that it has no room for.
        news = [each for each in shown if each and each not in (*before.entries, before.text)]
        shortened = any(mentions(self.entry.name, each) or _is_tally(each) for each in news)
        if _count_in(held) == _count_in(before) + 1 and not self.entry.name.isdigit():
            return ""
        if shortened or any(name and shows(shown, name) for name in names):
            return "" if any(map(_is_tally, shown)) else _fault(held, list(self.action.keeps))
        return _fault(held, [self.entry.name]) if self.shows_a_value(held) else ""

    def shows_a_value(self, held: Reading) -> bool:
        """A menu's button shows only its own name, whatever is chosen."""
        element = self.control.element
        own = (element.name, element.plain_name, *element.aliases)
        only_its_name = bool(held.entries) and all(any(reads_as(name, entry) for name in own) for entry in held.entries)
        return element.holds == "choice" and not (only_its_name and element.found_by in ("", "text"))

    def _fault_of_free_text(self, held: Reading) -> str:
        if same_value(self.action.option, held.text) or shows(held.entries, self.action.option):
            return ""
        return str(no_such_entry(self.action.option, list(self.seen)))


def shows(shown: list[str], entry: str) -> bool:
    """Several chosen entries may be written as one text, with commas."""
    return bool(fit_of_texts(shown, entry)) or any(f", {fold(entry)}," in f", {fold(text)}," for text in shown)


def _count_in(held: Reading) -> int:
    """For a list that shows only how many entries are chosen."""
    return next((int(entry) for entry in held.entries if re.fullmatch("[0-9]{1,3}", entry)), 0)


def _is_tally(text: str) -> bool:
    return re.fullmatch(r"\(?\+ ?\d+\b.*|\d+ (\w+ )?selected|selected:? \(?\d+\)?", fold(text)) is not None


def _fault(held: Reading, wanted: list[str]) -> str:
    missing = [entry for entry in wanted if not shows([*held.entries, held.text], entry)]
    return f"it holds {held}, not {quote(missing[0])}" if missing else ""
