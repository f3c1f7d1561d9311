"""The row, section, dialog or table that a phrase means."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from browser_agent.core.capabilities import Examining
from browser_agent.core.evidence import Region
from browser_agent.core.names import Fit, fit_of_texts, undecorated
from browser_agent.core.placeholders import fill

from .phrases import ORDINAL, ordinal_number
from .words import QUOTED, Words

_KINDS = {
    "row": "row|line|card|item|entry", "section": "section|panel|group|fieldset|area", "dialog": "dialog|modal|pop-?up",
    "table": "table|grid", "list": "list", "form": "form", "navigation": "navigation|nav ?bar", "header": "header",
    "footer": "footer", "sidebar": "side ?bar", "main": "main content",
}  # fmt: skip
_KIND = f"(?P<kind>{'|'.join(_KINDS.values())})"
_FORMS = (
    rf"(?:(?P<ordinal>{ORDINAL}) )?{_KIND}",
    r"(?P<kind>row) (?P<ordinal>\d+)",
    rf"(?:(?P<ordinal>{ORDINAL}) )?{_KIND} (?:(?P<part>containing|that contains)|with|for|of|named|called|titled) (?P<name>.+)",
    rf"(?P<name>.+?)(?:'s)? {_KIND}",
)


@dataclass(frozen=True)
class Place:
    kind: str
    name: Words | None = None
    ordinal: int | None = None
    containing: bool = False

    async def find(self, examiner: Examining, variables: Mapping[str, str]) -> list[Region]:
        names = [re.sub("(?i)^the " * (not each.is_quoted), "", fill(each.text, variables)) for each in self._names()]
        found = await examiner.regions(self.kind, undecorated(names[0]) if names else "")
        for name in names:
            fits = [fit_of_texts(region.names, name, containing=self.containing) for region in found]
            found = [region for region, fit in zip(found, fits, strict=True) if fit == max(fits) != Fit.NONE]
        found = [region for region in found if not region.covered] or found
        if self.ordinal:
            return found[-1:] if self.ordinal < 0 else found[self.ordinal - 1 : self.ordinal]
        return found

    def _names(self) -> list[Words]:
        if self.name and re.fullmatch(f"{QUOTED}(?: and {QUOTED})+", self.name.shape):
            return [self.name.part(shape) for shape in self.name.shape.split(" and ")]
        return [self.name] if self.name else []


def place_in(phrase: Words) -> Place | None:
    shape = re.sub("(?i)^(?:the|an?) ", "", phrase.shape)
    for form in _FORMS:
        if found := re.fullmatch(form, shape, re.IGNORECASE):
            groups = found.groupdict()
            if re.search(" (in|inside|within) ", f"{groups.get('name')} ") and form is _FORMS[-1]:
                return None  # a control in a place
            kind = next(kind for kind, words in _KINDS.items() if re.fullmatch(words, found["kind"], re.IGNORECASE))
            name = phrase.part(groups["name"]) if groups.get("name") else None
            ordinal = ordinal_number(groups["ordinal"]) if groups.get("ordinal") else None
            return None if kind == "section" and not name else Place(kind, name, ordinal, bool(groups.get("part")))
    return None
