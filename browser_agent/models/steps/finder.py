"""Finds the one element that a phrase means, or says why there is not exactly one."""

from __future__ import annotations

import difflib
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from browser_agent.core.capabilities import PageReader
from browser_agent.core.errors import TargetError
from browser_agent.core.placeholders import fill
from browser_agent.core.targets import Element
from browser_agent.core.text import fold, mentions

from .grammar import Words, reads_as_steps
from .phrases import Reading, Where, readings

PATIENCE_SECONDS = 3.0
_COUNT = re.compile(r" \(\d+\)$")
PATIENCE_FOR_AN_EXACT_NAME = 0.5
Test = Callable[[Element], bool]


class Ambiguous(TargetError):
    """Waiting will not help."""


@dataclass(frozen=True)
class Need:
    """What a verb asks of its target."""

    noun: str = ""
    requires: Test = lambda element: True
    prefers: Sequence[Test] = ()
    must_be_enabled: bool = True
    whole_name: bool = False


def _has_own_name(element: Element) -> bool:
    """An unlabelled checkbox borrows the words beside it, and those may be a target themselves."""
    return element.checked is None or element.found_by != "beside"


CLICKABLE = Need(
    prefers=(
        lambda element: _has_own_name(element) or "row" not in element.landmarks,
        lambda element: element.control,
        _has_own_name,
        lambda element: not element.editable,
    )
)
ANYTHING = Need(prefers=(_has_own_name, *CLICKABLE.prefers), must_be_enabled=False)
TYPEABLE = Need(
    "field ",
    lambda element: element.editable or element.role in ("slider", "combobox"),
    (lambda element: element.editable,),
)
TICKABLE = Need("checkbox ", lambda element: element.checked is not None, must_be_enabled=False)


@dataclass
class Finder:
    reader: PageReader
    variables: Mapping[str, str]
    url: str = ""

    async def find(self, phrase: Words, need: Need, patience: float | None = None) -> Element:
        patience = PATIENCE_SECONDS if patience is None else patience
        started = time.monotonic()
        while True:
            waited = time.monotonic() - started
            try:
                element = await self._find_now(phrase, need, partly=waited >= min(PATIENCE_FOR_AN_EXACT_NAME, patience))
                if element and element.disabled and need.must_be_enabled:
                    raise TargetError(f"{element.target} is disabled")
                if element:
                    await self.reader.resolve(element.target)
                    return element
                if waited >= patience:
                    raise TargetError(
                        f"there is no {need.noun}{self._shown(phrase)}{await self._nearest(phrase, need)}"
                    )
            except TargetError as error:
                if waited >= patience or isinstance(error, Ambiguous):
                    raise
            await self.reader.wait_for_change(0.25)

    async def _find_now(self, phrase: Words, need: Need, *, partly: bool) -> Element | None:
        pages: dict[str, list[Element]] = {}
        for exact in (True, False) if partly and not need.whole_name else (True,):
            for reading in map(self._filled, readings(phrase)):
                search = _bare(reading.name)
                if search not in pages:
                    pages[search] = await self.reader.find(search)
                if found := self._fitting(
                    reading, [each for each in pages[search] if need.requires(each)], need, exact
                ):
                    return self._one_of(found, reading, phrase)
        return None

    def _fitting(self, reading: Reading, page: list[Element], need: Need, exact: bool) -> list[Element]:
        wanted = _bare(reading.name)
        if not (wanted or reading.kind):
            return []
        found = [element for element in page if not wanted or _is_called(element, wanted, exact)]
        if not exact:
            found = [element for element in found if element.control or _names_text(reading, _bare(element.name))]
        if exact and need is CLICKABLE and not reading.kind and any(element.control for element in page):
            found = [element for element in found if element.control or element.role != "heading"]
        if reading.kind:
            # Links and plain boxes are often dressed as buttons or tabs, so an exact name may overrule the kind.
            dressed = [
                element for element in found if exact and wanted and element.control and _may_be_dressed(element)
            ]
            found = [element for element in found if reading.kind(element)] or (dressed if _is_dress(reading) else [])
        if reading.where:
            found = _placed(found, reading.where)
        preferences: list[Test] = [lambda element: not element.covered, *need.prefers]
        if reading.ordinal is None and wanted:
            preferences += [
                lambda element: _bare(element.name) == wanted,
                lambda element: fold(element.name) == fold(reading.name),
                lambda element: element.name == reading.name,
                lambda element: element.does != self.url,  # a link to the page that is already open
            ]
        for preferred in preferences:
            found = [element for element in found if preferred(element)] or found
        return found

    def _one_of(self, found: list[Element], reading: Reading, phrase: Words) -> Element:
        if reading.ordinal:
            if reading.ordinal > len(found):
                raise TargetError(f"there is no {self._shown(phrase)}; there are only {len(found)}")
            return found[reading.ordinal - 1 if reading.ordinal > 0 else -1]
        if len(found) > 1 and not (found[0].does and all(element.does == found[0].does for element in found)):
            raise Ambiguous(
                f"{self._shown(phrase)} fits {len(found)} elements: {_listing(found)}. "
                'Add a kind ("the Save button"), an ordinal ("the second …") or a place (in the row with "…")'
            )
        return found[0]

    async def _nearest(self, phrase: Words, need: Need) -> str:
        names = [_bare(self._filled(reading).name) for reading in readings(phrase)] or [fold(phrase.text)]
        controls = [element for element in await self.reader.find() if element.name and need.requires(element)]

        def likeness(element: Element) -> float:
            return max(difflib.SequenceMatcher(None, name, fold(element.name)).ratio() for name in names)

        return f". Nearest: {_listing(sorted(controls, key=likeness, reverse=True)[:5])}" if controls else ""

    def _filled(self, reading: Reading) -> Reading:
        where = reading.where and replace(reading.where, text=fill(reading.where.text, self.variables))
        return replace(reading, name=fill(reading.name, self.variables), where=where)

    def _shown(self, phrase: Words) -> str:
        text = re.sub("(?i)^the ", "", fill(str(phrase), self.variables))
        return text if '"' in text else f'"{text}"'


def _bare(name: str) -> str:
    """Without the marks that decorate a label, as in "Name: *" and "Next ›"."""
    return re.sub(r"^[\s*+‹«←<]+|[\s*:：›»→>.▾▼]+$", "", fold(name)) or fold(name)


def _is_called(element: Element, wanted: str, exact: bool) -> bool:
    names = (element.name, *element.aliases)
    return any(
        wanted in (_bare(name), _bare(_COUNT.sub("", name))) if exact else mentions(name, wanted) for name in names
    )


def _names_text(reading: Reading, text: str) -> bool:
    """Whether a part of some plain text stands for it. Loose words in a sentence do not, nor the subject of a hint."""
    wanted = _bare(reading.name)
    is_hint = reads_as_steps(text) and not text.startswith(wanted)  # "Click Continue when you are ready"
    return not is_hint and (reading.quoted or len(text) <= 2 * len(wanted) <= 40)


def _may_be_dressed(element: Element) -> bool:
    return element.role in ("link", "button", "generic", "menuitem", "tab", "img")


def _is_dress(reading: Reading) -> bool:
    return bool(reading.kind and any(reading.kind(Element(ref="", role=role)) for role in ("link", "button", "tab")))


def _placed(found: list[Element], where: Where) -> list[Element]:
    if where.landmark:
        found = [element for element in found if where.landmark in element.landmarks]
        number = max((element.row_number for element in found), default=0) if where.row_number < 0 else where.row_number
        return [element for element in found if number in (0, element.row_number)]
    wanted = _bare(where.text)
    tests: list[Test] = [
        lambda element: _bare(element.row_title) == wanted,
        lambda element: (
            wanted in map(_bare, (*element.row, *element.sections, *_frame_names(element), *_label(element)))
        ),
        lambda element: any(
            mentions(text, wanted) for text in (" ".join(element.row), *element.sections, *_frame_names(element))
        ),
        lambda element: element.control and mentions(element.name, wanted),  # "Edit" for "Kettle" is "Edit Kettle"
    ]
    return next(filter(None, ([element for element in found if test(element)] for test in tests)), []) if wanted else []


def _label(element: Element) -> list[str]:
    """A checkbox is "next to" its own name, which its row leaves out."""
    return [] if element.checked is None else [element.name]


def _frame_names(element: Element) -> list[str]:
    return [label.partition("=")[2] for label in element.frame]


def _listing(elements: Sequence[Element]) -> str:
    return ", ".join(str(element.target) for element in elements[:5]) + (", …" if len(elements) > 5 else "")
