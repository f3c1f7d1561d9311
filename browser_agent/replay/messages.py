"""Which of a page's texts say how a step went. The rest is data, and may change."""

from __future__ import annotations

import re
from collections.abc import Sequence

from browser_agent.core.evidence import MESSAGES, Passage, Standing
from browser_agent.core.results import Effect
from browser_agent.core.text import TROUBLE, fold

from .patterns import pattern_of
from .story import Story
from .templates import Values

FEW = 4
_BY_RANK: dict[int, Standing] = {-1: "alert", 0: "message", 1: "subheading", 2: "plain", 3: "data"}
_LIST_COUNT = re.compile(r"^\d+ [^\W\d]+$|\(\d+\)$")
_PASSING = re.compile(r"(?i)(\.\.\.|…)$|^(loading|saving|please wait|working|processing|connecting|running)\b")


def passages_of(effect: Effect) -> Sequence[Passage]:
    """An operator that knows no passages gives lines."""
    if effect.passages is not None:
        return effect.passages
    ranks = effect.ranks or (2,) * len(effect.appeared)
    return [Passage(text=text, kind=_BY_RANK[rank]) for text, rank in zip(effect.appeared, ranks, strict=True)]


def is_error(passage: Passage, values: Values, *, answers_the_step: bool = True) -> bool:
    """An alert on a page that was merely opened is a notice."""
    if passage.kind in ("data", "control"):
        return False
    words = fold(passage.text)
    for value in filter(None, values.used.values()):
        words = words.replace(fold(value), "")
    sounds_so = bool(TROUBLE.search(words)) and (answers_the_step or passage.kind != "plain")
    return sounds_so or (answers_the_step and passage.kind in ("error", "alert"))


def news_of(effect: Effect, story: Story) -> list[Passage]:
    """A message that an earlier step brought up too may have been written again."""
    return [
        each
        for each in passages_of(effect)
        if not (each.by_chance or _PASSING.search(each.text))
        and re.search(r"\w", each.text)
        and (each.is_new or (each.rewritten and each.kind in MESSAGES and each.text in story.said))
    ]


def telling(effect: Effect, story: Story, *, wrote: bool, by_button: bool, same_path: bool) -> list[Passage]:
    news = news_of(effect, story)

    def of(*kinds: Standing) -> list[Passage]:
        return [each for each in news if each.kind in kinds]

    moved = bool(effect.url or effect.reloaded or effect.tab)
    messages = [each for each in of(*MESSAGES) if wrote or not moved or each.kind != "toast"][: FEW * 2]
    flashes = [each for each in effect.flashes if not _PASSING.search(each) and not _is_among(each, effect)]
    if not messages and flashes and (wrote or effect.requested):
        messages = [Passage(text=flashes[-1], kind="toast")]
    titles = of("heading")[:1] or (of("subheading") if len(of("subheading")) == 1 else [])
    titles = [each for each in titles if not _LIST_COUNT.search(each.text) or not (messages or moved)]
    plain = of("plain")
    if messages:
        return [*messages, *titles]
    if not moved and len(plain) <= FEW:
        return [*titles, *plain]
    if wrote and same_path:  # the page was drawn again, and its new words say what became of it
        words = [
            each for each in (*plain, *of("control")) if not (re.search(r"\d", each.text) or story.echoes(each.text))
        ]
        if len(words) <= 3 * FEW:
            return [*titles, *words[:2]]
    sentences = [each for each in plain if re.search(r"\w \w.*[.!。]$", each.text) and not story.echoes(each.text)]
    return [*titles, *(sentences[:2] if wrote or by_button else ())]


def _is_among(text: str, effect: Effect) -> bool:
    return any(fold(each.text) in fold(text) for each in passages_of(effect) if each.is_new)


def pattern_for(passage: Passage, story: Story, url: str = "") -> str:
    """What the run answers is read again, and so may differ."""
    text = passage.text
    for answer in story.answers:
        text = re.sub(rf"(?<!\w){re.escape(answer)}(?!\w)", "<any>", text)
    pattern = pattern_of(text, story.values, url=url, is_message=passage.kind in MESSAGES)
    return pattern if re.search(r"\w", re.sub("<any>|<time>", "", pattern)) else ""
