"""What the frames of a page say and hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from browser_agent.core.evidence import FieldValue, Passage, Region, Standing
from browser_agent.core.identity import is_volatile
from browser_agent.core.targets import Element
from browser_agent.operators.browser.tabs.tab import Tab

from .frames import Frames, Surface

_MOST_ROW_TEXTS = 1000


class _Text(NamedTuple):
    """A page may have tens of thousands, and few of them become a `Passage`."""

    text: str
    kind: Standing
    row_number: int
    column: str
    rewritten: bool
    by_chance: bool
    fills_its_element: bool


@dataclass
class Wording:
    """All that a page said at one moment."""

    texts: list[_Text] = field(default_factory=list)
    unprompted: list[str] = field(default_factory=list)
    restyled: list[str] = field(default_factory=list)
    rows: dict[int, str] = field(default_factory=dict)

    @classmethod
    async def read(cls, frames: Frames, tab: Tab, *, verbatim: bool = False) -> Wording:
        wording = cls()
        for at, (_, answer) in enumerate(await frames.ask_all(Surface.of(tab), "passages", verbatim)):
            for text, kind, row, *rest in answer["passages"]:
                wording.texts.append(_Text(text, kind, row and row + at * 10**7, *rest))
            wording.unprompted += answer["unprompted"]
            wording.restyled += answer["restyled"]
        for each in wording.texts:
            if each.row_number and each.row_number not in wording.rows and not is_volatile(each.text):
                wording.rows[each.row_number] = each.text
        return wording

    def passages(self) -> list[Passage]:
        return [self._passage(each, is_new=False) for each in self.texts]

    def since(self, before: Wording, *, only_news: bool) -> list[Passage]:
        """The texts of rows count only if they are new, or written again."""
        old, passages, row_texts = before._counts(), [], 0
        # Of two equal texts, the one that was not rewritten is the old one.
        new = set()
        for at, each in sorted(enumerate(self.texts), key=lambda pair: pair[1].rewritten):
            old[self._key(each)] -= 1
            if old[self._key(each)] < 0:
                new.add(at)
        for at, each in enumerate(self.texts):
            if each.kind == "data":
                wanted = (at in new or (each.rewritten and not only_news)) and row_texts < _MOST_ROW_TEXTS
                row_texts += wanted
            else:
                wanted = at in new or each.rewritten or not only_news
            if wanted:
                passages.append(self._passage(each, is_new=at in new))
        return passages

    def lacking(self, before: Wording) -> list[str]:
        gone = Counter(each.text for each in before.texts) - Counter(each.text for each in self.texts)
        return list(gone)

    def _key(self, text: _Text) -> tuple[str, str]:
        return text.text, self.rows.get(text.row_number, "")

    def _counts(self) -> Counter[tuple[str, str]]:
        return Counter(map(self._key, self.texts))

    def _passage(self, text: _Text, *, is_new: bool) -> Passage:
        return Passage(**text._asdict(), row=self.rows.get(text.row_number, ""), is_new=is_new)


async def shown_text(frames: Frames, tab: Tab) -> str:
    return "\n".join(answer["text"] for _, answer in await frames.ask_all(Surface.of(tab), "shown"))


async def fields(frames: Frames, tab: Tab, element: Element | None, *, everywhere: bool) -> list[FieldValue]:
    answers = await frames.ask_all(Surface.of(tab), "fields", element and element.ref, everywhere)
    return [FieldValue(**each) for _, answer in answers for each in answer["fields"]]


async def regions(frames: Frames, tab: Tab, kind: str, near: str) -> list[Region]:
    answers = await frames.ask_all(Surface.of(tab), "regions", kind, near)
    return [Region(**each) for _, answer in answers for each in answer["regions"]]


async def are_shown(frames: Frames, elements: Sequence[Element]) -> list[bool]:
    shown: dict[str, bool] = {}
    for surface, refs in frames.by_surface(element.ref for element in elements):
        shown.update(zip(refs, await surface.ask("areShown", refs), strict=True))
    return [shown.get(element.ref, False) for element in elements]
