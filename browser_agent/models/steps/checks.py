"""Judges a check against the page, and waits for it to hold."""

from __future__ import annotations

import contextlib
import difflib
import operator
import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from browser_agent.core.addresses import origin_of
from browser_agent.core.capabilities import Doubting, Examining
from browser_agent.core.control import await_change, run_clock
from browser_agent.core.errors import SettingsError, TargetError
from browser_agent.core.evidence import Region
from browser_agent.core.names import reads_as
from browser_agent.core.placeholders import fill, names_in
from browser_agent.core.protocols import Brief
from browser_agent.core.seeing import shows
from browser_agent.core.targets import Element, Target
from browser_agent.core.text import counted, fold, quote
from browser_agent.core.values import same_value

from . import waiting
from .finder import Finder
from .matching import ANYTHING, TYPEABLE, Need, do_the_same
from .phrases import readings
from .regions import Place, place_in
from .statements import NUMBERS, Check
from .suggestions import listing
from .words import QUOTED, Words

_FIELD = replace(TYPEABLE, must_be_enabled=False)
_TICK = Need("checkbox ", lambda each: each.checked is not None or each.role in ("tab", "option", "link", "treeitem"))
_CONTROL = replace(ANYTHING, noun="control ", requires=lambda element: element.control)
_NEEDS = {"checked": _TICK, "enabled": _CONTROL, "focused": _CONTROL, "editable": _FIELD, "empty": _FIELD}
_NO_CHOICE = re.compile(r"\W*|\W*(please )?(select|choose|pick)\b.*", re.IGNORECASE)
_COMPARISONS = {
    "at least": operator.ge, "at most": operator.le, "more than": operator.gt, "fewer than": operator.lt,
    "less than": operator.lt,
}  # fmt: skip


class Missing(TargetError):
    """The page has no such subject."""


@dataclass(frozen=True)
class Finding:
    holds: bool
    found: str
    subject: Target | None = None
    subject_is_missing: bool = False


class Checker:
    def __init__(self, brief: Brief, check: Check) -> None:
        if check.words and set(names_in(check.words.text)) & set(brief.secrets):
            brief = replace(brief, plain_reader=None)  # a redacted page has the secret's name where it has the secret
        assert brief.reader
        self._brief, self._reader, self._check = brief, brief.plain_reader or brief.reader, check
        self._finder = Finder(brief)
        self._wanted = self._filled(check.words)
        self._subject: Element | None = None
        self._absent = False

    @property
    def may_describe(self) -> bool:
        """Whether the subject may be a description for a model, as in "the chart is visible", and no name."""
        phrase = self._check.things or self._check.subject
        if phrase is None or re.search(QUOTED, phrase.shape) or re.fullmatch("(?i)(row|item)s?", phrase.shape):
            return False
        if place := place_in(phrase):
            return bool(place.name and place.name.shape.islower())
        kinded = [reading.name for reading in readings(phrase) if reading.kind]
        if kinded:
            return all(name.islower() for name in kinded)
        is_of_a_control = self._check.about == "state" and self._check.state in ("checked", "enabled", "focused")
        return not is_of_a_control or phrase.shape.islower()

    @property
    def names_a_kind(self) -> bool:
        phrase = self._check.things or self._check.subject
        return bool(phrase and (place_in(phrase) or any(reading.kind for reading in readings(phrase))))

    async def wait(self, seconds: float | None = None) -> Finding:
        deadline, scrolled = run_clock() + (waiting.SECONDS if seconds is None else seconds), False
        while not (finding := await self.look()).holds:
            if finding.subject_is_missing and not scrolled:
                scrolled = True
                if (finding := await self._look_by_scrolling() or finding).holds:
                    break
            if run_clock() >= deadline:
                break
            await await_change(self._reader, 0.1)
        return finding

    async def look(self) -> Finding:
        judge = {
            "text": self._text, "url": self._url, "title": self._title, "count": self._count, "value": self._value,
            "entry": self._value, "state": self._state,
        }[self._check.about]  # fmt: skip
        self._absent = False
        try:
            is_so, found = await judge()
        except TargetError as error:  # neither the statement nor its negation holds
            return Finding(False, str(error), subject_is_missing=isinstance(error, Missing))
        return Finding(
            is_so != self._check.negated, found, self._subject.target if self._subject else None, self._absent
        )

    async def _look_by_scrolling(self) -> Finding | None:
        if self._brief.explorer:
            async with contextlib.aclosing(self._brief.explorer.scroll_through()) as pages:
                async for _ in pages:
                    if not (finding := await self.look()).subject_is_missing:
                        return finding
        return None

    async def _text(self) -> tuple[bool, str]:
        subject = self._check.subject
        if subject is None:
            text = await self._reader.text(entries=False)
            is_shown = shows(text, self._wanted)
            if not is_shown:
                await self._be_sure_of_absence(self._wanted)
            said = f"the page {'shows' if is_shown else 'does not show'} {quote(self._wanted)}"
            return is_shown, said if is_shown else said + _nearest_line(text, self._wanted)
        if region := await self._region(subject):
            text = region.text or ""
        else:
            element = await self._element(subject, ANYTHING)
            text = element.plain_name or element.name if element.value is None else element.value
        return shows(text, self._wanted), f"{self._filled(subject)} shows {quote(' | '.join(_parts(text)), 300)}"

    async def _be_sure_of_absence(self, *texts: str) -> None:
        rests_on_it = self._check.negated or self._check.about == "count"
        if rests_on_it and isinstance(self._reader, Doubting) and (doubt := await self._reader.doubt_about(texts)):
            raise TargetError(doubt)

    async def _url(self) -> tuple[bool, str]:
        url = (await self._examiner.location())[0]
        address, wanted = unquote(url), unquote(self._wanted)
        if wanted.startswith("/"):
            address = address.removeprefix(origin_of(url))
            if not self._check.how and not re.search("[?#]", wanted):
                address = re.split("[?#]", address)[0]
        # /orders/1 is no part of /orders/12.
        part = r"(?<!\d)" * wanted[:1].isdigit() + re.escape(wanted) + r"(?!\d)" * wanted[-1:].isdigit()
        pattern = {"": f"^{part}$", "start": f"^{part}", "end": f"{part}$"}.get(self._check.how, part)
        return re.search(pattern, address) is not None, f"the URL is {quote(url, 300)}"

    async def _title(self) -> tuple[bool, str]:
        title = (await self._examiner.location())[1]
        found, wanted = fold(title), fold(self._wanted)
        tests = {"": found == wanted, "start": found.startswith(wanted), "end": found.endswith(wanted)}
        is_so = tests.get(self._check.how, True) and (found == wanted or shows(title, wanted))
        return is_so, f"the title is {quote(title, 200)}"

    async def _count(self) -> tuple[bool, str]:
        assert self._check.things
        if not re.fullmatch(f"[0-9]+|{'|'.join(NUMBERS)}", self._wanted.lower()):
            raise TargetError(f"{quote(self._wanted)} is not a count")
        wanted = int(self._wanted) if self._wanted.isdigit() else NUMBERS.index(self._wanted.lower())
        things = self._check.things
        one = things.part(re.sub(r"(?i)(?<=x)es\b|(?<=ch)es\b|s(?= with | containing |$)", "", things.shape, count=1))
        count = await (
            self._count_rows(one.shape.lower()) if re.fullmatch("(?i)row|item", one.shape) else self._count_of(one)
        )
        return _COMPARISONS.get(self._check.how, operator.eq)(count, wanted), counted(count, self._filled(one))

    async def _count_rows(self, noun: str) -> int:
        subject = self._check.subject
        region = await self._region(subject) if subject else (await self._examiner.regions("page"))[0]
        if region is None:
            assert subject
            region = await self._one_region(subject, Place("section", subject))
        count = region.rows if noun == "row" and (region.rows != 0 or not region.items or not subject) else region.items
        if count is None:
            raise TargetError(f"the list draws only some of its {noun}s, so they cannot be counted")
        return count

    async def _count_of(self, thing: Words) -> int:
        subject, place = self._check.subject, place_in(thing)
        if place and (place.name or place.kind != "row"):
            count = len(await place.find(self._examiner, self._brief.variables))
        elif not any(reading.kind for reading in readings(thing)) and not thing.is_quoted:
            raise Missing(f"{quote(self._filled(thing))} is no kind of element. Count rows, items, buttons or the like")
        else:
            if subject:  # a place that is missing has no count, not even 0
                _ = await self._region(subject) or await self._one_region(subject, Place("section", subject))
            found = await self._shown(thing.part(f"{thing.shape} in {subject.shape}") if subject else thing)
            if self._brief.explorer and any(await self._brief.explorer.places(found)):
                raise TargetError("the list draws only some of its rows, so they cannot be counted")
            await self._be_sure_of_absence(*self._names_in(thing))
            count = len(found)
        self._absent = not count
        return count

    async def _value(self) -> tuple[bool, str]:
        subject, words = self._check.subject, self._check.words
        assert subject and words
        try:
            field = await self._element(subject, _FIELD)
        except Missing:
            in_group = await self._finder.all_now(words.part(f"{words.shape} in {subject.shape}"), _TICK)
            if len(in_group) != 1:
                raise
            self._subject = in_group[0]
            return bool(in_group[0].checked), f"{in_group[0].target} is {'' if in_group[0].checked else 'not '}chosen"
        if field.value is None:
            raise TargetError(f"the value of {field.target} cannot be read")
        held = [field.value, *(field.value.split(", ") if self._check.about == "entry" else ())]
        same = reads_as if field.holds == "choice" else lambda value, wanted: same_value(wanted, value)
        return any(same(each, self._wanted) for each in held), f"{field.target} holds {quote(field.value, 200)}"

    async def _state(self) -> tuple[bool, str]:
        subject, state = self._check.subject, self._check.state
        assert subject
        place = place_in(subject) if self._brief.examiner else None
        if place and (state == "visible" or (state == "expanded" and place.kind == "dialog")):
            if await place.find(self._examiner, self._brief.variables):
                return True, f"{self._filled(subject)} is visible"
            state = "visible"
            if not place.name or place.kind == "row":
                self._absent = True
                return False, f"there is no {self._unarticled(subject)}"
        if state == "visible":
            shown = await self._shown(subject)
            if not shown:
                await self._be_sure_of_absence(*self._names_in(subject))
            self._subject, self._absent = shown[0] if shown else None, not shown
            return bool(shown), f"{shown[0].target} is visible" if shown else f"there is no {self._unarticled(subject)}"
        if place and state == "empty" and (region := await self._region(subject)):
            count = region.rows or region.items
            return region.rows == region.items == 0, f"it has {counted(count or 0, 'row')}"
        if place and place.kind == "row" and state == "checked":
            subject = subject.part(f"the checkbox in {subject.shape}")
        element = await self._element(subject, _NEEDS.get(state, ANYTHING))
        is_so = {
            "checked": "selected" in element.looks if element.checked is None else element.checked,
            "enabled": not element.disabled,
            "editable": element.editable and not element.disabled,
            "expanded": element.expanded,
            "focused": element.focused,
            "empty": None
            if element.value is None
            else bool(_NO_CHOICE.fullmatch(element.value) if element.holds == "choice" else not element.value),
        }[state]
        if is_so is None:
            raise TargetError(f"{element.target} does not say whether it is {state}")
        held = f": it holds {quote(element.value, 200)}" if state == "empty" and element.value else ""
        return is_so, f"{element.target} is {'' if is_so else 'not '}{state}{held}"

    async def _region(self, phrase: Words) -> Region | None:
        """None if the phrase names no region. "The Country list" may as well be a control."""
        place = place_in(phrase)
        if place is None:
            return None
        try:
            return await self._one_region(phrase, place)
        except Missing:
            if place.kind == "list" and place.name and await self._finder.all_now(phrase, _FIELD):
                return None
            raise

    async def _one_region(self, phrase: Words, place: Place) -> Region:
        found = await place.find(self._examiner, self._brief.variables)
        if not found:
            raise Missing(f"there is no {self._unarticled(phrase)}")
        if len(found) > 1 or found[0].text is None:
            raise TargetError(
                f"{self._filled(phrase)} fits {len(found)} places. Name one, or say the first or the last"
            )
        return found[0]

    async def _element(self, phrase: Words, need: Need) -> Element:
        found = await self._shown(phrase, need)
        found = [element for element in found if not element.covered] or found
        if not found:
            raise Missing(await self._finder.absence(phrase, need))
        if not do_the_same(found):
            raise TargetError(f"{quote(self._filled(phrase))} fits {len(found)} elements: {listing(found, found)}")
        self._subject = found[0]
        return found[0]

    async def _shown(self, phrase: Words, need: Need = ANYTHING) -> list[Element]:
        """What is behind a dialog can still be seen."""
        found = await self._finder.all_now(phrase, need) or await self._finder.all_now(phrase, need, behind_modal=True)
        if self._brief.examiner is None:
            return found
        return [each for each, is_shown in zip(found, await self._examiner.are_shown(found), strict=True) if is_shown]

    @property
    def _examiner(self) -> Examining:
        if self._brief.examiner is None:
            raise SettingsError("This operator cannot check a part of its screen, an address or a title.")
        return self._brief.examiner

    def _filled(self, words: Words | None) -> str:
        return fill(words.text, self._brief.variables) if words else ""

    def _names_in(self, phrase: Words) -> list[str]:
        return [fill(each.name, self._brief.variables) for each in readings(phrase) if each.name]

    def _unarticled(self, phrase: Words) -> str:
        return re.sub("(?i)^(the|an?) ", "", fill(str(phrase), self._brief.variables))


def _parts(text: str) -> list[str]:
    return [part for part in re.split(r"\s*[\t\n]\s*", text) if part]


def _nearest_line(text: str, wanted: str) -> str:
    lines = _parts(text)
    near = [line for line in lines if fold(wanted) in fold(line)] or difflib.get_close_matches(wanted, lines[:2000], 1)
    return f"; the nearest is {quote(near[0], 200)}" if near else ""
