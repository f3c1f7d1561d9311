"""Finds the one element that a phrase means, or says why there is not exactly one."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from browser_agent.core.control import await_change, run_clock
from browser_agent.core.errors import TargetError
from browser_agent.core.names import undecorated
from browser_agent.core.placeholders import fill
from browser_agent.core.protocols import Brief
from browser_agent.core.targets import Element

from .matching import Need, do_the_same, fitting
from .phrases import Reading, readings
from .suggestions import listing, nearest
from .words import Words

PATIENCE_SECONDS = 3.0
"""For a page on which nothing happens. One that keeps changing, as while it loads, gets five times as long."""
_SECONDS_BEFORE_SCROLLING = 0.3
Wanted = tuple[Words, Need]


class Ambiguous(TargetError):
    """Waiting will not help."""


@dataclass(frozen=True)
class Match:
    wanted: Wanted
    reading: Reading
    elements: list[Element]

    @property
    def number(self) -> int | None:
        """Which of the elements or of their rows is meant. -1 is the last."""
        return self.reading.ordinal or (self.reading.where and self.reading.where.row_number) or None


class Finder:
    def __init__(self, brief: Brief, url: str = "") -> None:
        assert brief.reader
        self._reader = brief.plain_reader or brief.reader
        self._explorer, self._variables = brief.explorer, brief.variables
        self._url = url

    async def find(self, phrase: Words, need: Need, patience: float | None = None) -> Element:
        return (await self.first_of([(phrase, need)], patience))[1]

    async def first_of(self, choices: Sequence[Wanted], patience: float | None = None) -> tuple[Wanted, Element]:
        """The earliest of `choices` that the page has. A refusal speaks of the first."""
        patience = PATIENCE_SECONDS if patience is None else patience
        started = changed = run_clock()
        scrolled = False
        while True:
            now = run_clock()
            out_of_time = now - changed >= patience or now - started >= 5 * patience
            try:
                match = await self._steady_match(choices)
                if match is None and not scrolled and patience and now - started >= _SECONDS_BEFORE_SCROLLING:
                    scrolled, match = True, await self._match_by_scrolling(choices)
                if match:
                    return match.wanted, await self._usable(await self._one_of(match), match.wanted[1])
                if out_of_time:
                    raise TargetError(await self.absence(*choices[0]))
            except TargetError as error:
                if out_of_time or isinstance(error, Ambiguous):
                    raise
            if await await_change(self._reader, 0.25):
                changed = run_clock()

    async def present(self, phrase: Words) -> set[str]:
        """The references of all that could be meant right now."""
        names = {undecorated(self._filled(reading).name) for reading in readings(phrase)}
        return {element.ref for name in names for element in await self._reader.find(name)}

    async def all_now(self, phrase: Words, need: Need, *, behind_modal: bool = False) -> list[Element]:
        """All that fit, with no waiting. An ordinal is applied."""
        match = await self._match([(phrase, need)], behind_modal=behind_modal)
        return (await self._counted(match) if match.number else match.elements) if match else []

    async def _steady_match(self, choices: Sequence[Wanted]) -> Match | None:
        """A name is the same on a page in motion. A count or a pair of twins may not be."""
        match = await self._match(choices)
        if match and self._explorer and (match.number or len(match.elements) > 1):
            return await self._match(choices) if await self._explorer.come_to_rest() else match
        return match

    async def _match(self, choices: Sequence[Wanted], *, behind_modal: bool = False) -> Match | None:
        pages: dict[tuple[str, str], list[Element]] = {}
        for phrase, need in choices:
            for reading in map(self._filled, readings(phrase)):
                search = undecorated(reading.name), undecorated(reading.where.text) if reading.where else ""
                if search not in pages:
                    pages[search] = await self._reader.find(search[0], "", search[1])
                page = [element for element in pages[search] if element.covered is behind_modal]
                if found := fitting(reading, page, need, self._url):
                    return Match((phrase, need), reading, found)
        return None

    async def _match_by_scrolling(self, choices: Sequence[Wanted]) -> Match | None:
        if self._explorer:
            async with contextlib.aclosing(self._explorer.scroll_through()) as pages:
                async for _ in pages:
                    if match := await self._match(choices):
                        return match
        return None

    async def _one_of(self, match: Match) -> Element:
        found = await self._counted(match) if match.number else match.elements
        if not do_the_same(found):
            shown = self._shown(match.wanted[0])
            raise Ambiguous(f"{shown} fits {len(found)} elements: {listing(found, found)}. Use one of these wordings")
        return found[0]

    async def _counted(self, match: Match) -> list[Element]:
        assert match.number
        by_row = match.reading.ordinal is None
        found = [element for element in match.elements if element.row_number or not by_row]
        panes = {place and place[0] for place in await self._explorer.places(found)} if self._explorer else set()
        if pane := next(filter(None, panes), None):
            if len(panes) > 1:
                raise Ambiguous(f"{self._shown(match.wanted[0])} cannot be counted: only some are in a scrolling list")
            return await self._counted_by_scrolling(match, pane)
        if by_row:
            rows = [element.row_number for element in found]
            number = max(rows, default=0) if match.number < 0 else match.number
            chosen, count = [element for element in found if element.row_number == number], len(set(rows))
        else:
            chosen, count = found[-1:] if match.number < 0 else found[match.number - 1 : match.number], len(found)
        if not chosen:
            raise TargetError(f"there is no {self._shown(match.wanted[0])}; there are only {count}")
        return chosen

    async def _counted_by_scrolling(self, match: Match, pane: str) -> list[Element]:
        """A virtual list reuses its elements, so a row is known by how far down it lies."""
        assert self._explorer and match.number
        depths: set[int] = set()
        async with contextlib.aclosing(self._explorer.scroll_through(pane, from_end=match.number < 0)) as pages:
            async for _ in pages:
                now = await self._match([match.wanted])
                found = [each for each in (now.elements if now else ()) if each.row_number or match.reading.ordinal]
                places = [round(place[1]) if place else -1 for place in await self._explorer.places(found)]
                depths |= {place for place in places if place >= 0 and all(abs(place - each) > 3 for each in depths)}
                if depths and len(depths) >= match.number:
                    depth = sorted(depths)[match.number - 1 if match.number > 0 else -1]
                    if chosen := [each for each, place in zip(found, places, strict=True) if abs(place - depth) <= 3]:
                        return chosen
        raise Ambiguous(f"there is no {self._shown(match.wanted[0])}; {len(depths)} could be counted")

    async def _usable(self, element: Element, need: Need) -> Element:
        reached = await self._reader.resolve(element.target)
        if reached.disabled and need.must_be_enabled:
            raise TargetError(f"{element.target} is disabled")
        return reached

    async def absence(self, phrase: Words, need: Need) -> str:
        if await self._match([(phrase, need)], behind_modal=True):
            return f"{self._shown(phrase)} is behind a dialog or an open menu"
        wanted = list(map(self._filled, readings(phrase)))
        with_the_words = [
            each for name in {each.name for each in wanted if each.name} for each in await self._reader.find(name)
        ]
        controls = [element for element in await self._reader.find() if element.name or element.cells]
        known = {each.ref: each for each in (*controls, *with_the_words) if need.requires(each) and not each.covered}
        page = list(known.values())
        suggestions = f". Nearest: {listing(nearest(wanted, page[:2000]), page)}" if page else ""
        noun = "" if need.noun.strip() in phrase.shape else need.noun
        return f"there is no {noun}{self._shown(phrase)}{suggestions}"

    def _filled(self, reading: Reading) -> Reading:
        where = reading.where and replace(reading.where, text=fill(reading.where.text, self._variables))
        return replace(reading, name=fill(reading.name, self._variables), where=where)

    def _shown(self, phrase: Words) -> str:
        text = re.sub("(?i)^the ", "", fill(str(phrase), self._variables))
        return text if '"' in text else f'"{text}"'
