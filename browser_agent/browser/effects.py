"""What followed an action, as data and in a short line for the model."""

from __future__ import annotations

import asyncio
import contextlib
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..core.actions import Wait
from ..core.addresses import origin_of
from ..core.results import Effect
from ..core.targets import Element
from ..core.text import MOMENT, quote
from .aiming import Plan
from .settling import Activity
from .stage import Stage, dialog_of
from .tab import TROUBLE, Tab

_MOST_LINES = 300
Lines = list[tuple[str, int]]


@dataclass
class Baseline:
    """How things stood just before an action."""

    tab: Tab
    tabs: list[Tab]
    url: str
    documents: int
    downloads: int
    lines: Lines | None
    element: Element | None = None
    state: dict[str, Any] = field(default_factory=dict)
    activity: Activity = field(default_factory=Activity)
    only_pixels_tell: bool = False

    @classmethod
    async def take(cls, stage: Stage, plan: Plan, previous: Baseline | None) -> Baseline:
        tab, element = plan.tab, plan.element
        if stage.allow_list:
            stage.allow_list.blocked_pages.clear()
            stage.allow_list.blocked_frames.clear()
        baseline = cls(
            tab, list(stage.tabs.open), tab.page.url, tab.documents, len(stage.downloads.names), None, element
        )
        # An answer to a dialog and a wait both continue the action before them.
        if previous and (tab.dialog or isinstance(plan.asked, Wait)):
            baseline.lines = previous.lines
        elif stage.scope.recorded_task is not None:
            baseline.lines, baseline.state = await asyncio.gather(_lines(stage, tab), baseline._state(stage))
        return baseline

    async def effect(self, stage: Stage) -> Effect:
        tab = await stage.tabs.ready()
        stayed = tab is self.tab and tab.documents == self.documents
        state, lines = await asyncio.gather(self._state(stage), _lines(stage, tab))
        value, checked = state.get("value"), state.get("checked")
        downloads = stage.downloads.names[self.downloads :]
        redrawn = bool(self.state.get("drawing")) and state.get("drawing") != self.state["drawing"]
        effect = Effect(
            url=tab.page.url if tab is not self.tab or tab.page.url != self.url else None,
            reloaded=not stayed and tab is self.tab and tab.page.url == self.url,
            tab=None
            if tab is self.tab
            else "opened"
            if tab not in self.tabs
            else "closed"
            if self.tab.gone
            else "switched",
            dialog=dialog_of(tab),
            download=downloads[0] if downloads else None,
            value=value,
            checked=checked,
            field=self.element.kind if self.element and self.element.editable else "",
            requested=self.activity.requested,
            refused=self.activity.refused,
            status=tab.traffic.status or 0,
            mutated=self.activity.mutated or redrawn,
            in_overlay=self.state.get("inOverlay", False),
        )
        edited = self.element and state and (value, checked) != (self.element.value, self.element.checked)
        changed = effect.left_the_page or downloads or edited or self.activity.changed
        update: dict[str, object] = {"changed": True if changed else None if self.only_pixels_tell else False}
        if self.lines is not None and lines is not None:
            appeared = sorted(_only_in(lines, self.lines), key=lambda line: line[1])[:_MOST_LINES]
            update["appeared"] = tuple(text for text, _ in appeared)
            update["ranks"] = tuple(rank for _, rank in appeared)
            update["vanished"] = tuple(text for text, _ in _only_in(self.lines, lines))[:_MOST_LINES]
        return effect.model_copy(update=update)

    async def _state(self, stage: Stage) -> dict[str, Any]:
        element, tab, thorough = self.element, self.tab, stage.scope.recorded_task is not None
        if element is None or tab.dialog or tab.traffic.loading or tab.documents != self.documents or tab.gone:
            return {}
        has_state = thorough or element.value is not None or element.checked is not None
        return await stage.elements.state(element, thorough=thorough) if has_state else {}


def _only_in(lines: Lines, others: Lines) -> Lines:
    """A line whose date or time alone has moved on is the same line."""
    changed = Counter(lines) - Counter(others)
    replaced = {MOMENT.sub("", text) for text, _ in Counter(others) - Counter(lines) if MOMENT.search(text)}
    return [line for line in changed if not (replaced and MOMENT.sub("", line[0]) in replaced)]


async def _lines(stage: Stage, tab: Tab) -> Lines | None:
    if stage.scope.recorded_task is not None and not (tab.dialog or tab.traffic.loading):
        with contextlib.suppress(*TROUBLE):
            return await stage.elements.lines(tab, fields=False)
    return None


def consequences(effect: Effect, tab: Tab, messages: list[str]) -> list[str]:
    said = []
    if effect.tab:
        how = {"opened": "a new tab opened", "closed": "the tab closed", "switched": "another tab is shown"}
        said.append(f"{how[effect.tab]}, now at {quote(tab.page.url, 200)}")
    elif effect.url:
        said.append(f"now at {quote(effect.url, 200)}")
    elif effect.reloaded:
        said.append("the page loaded again")
    if effect.left_the_page and (tab.traffic.status or 0) >= 400:
        said.append(f"the server answered {tab.traffic.status}")
    if effect.dialog:
        said.append(f"a browser dialog opened: {quote(effect.dialog.message, 200)}")
    if effect.download:
        said.append(f"{quote(effect.download)} was downloaded")
    if effect.checked is not None:
        said.append("it is now checked" if effect.checked else "it is now unchecked")
    return said + [f"the page says {quote(message, 120)}" for message in messages[-2:]]


def refusals(stage: Stage) -> tuple[str, str]:
    """What the allow-list stopped during the action: pages, which make it fail, and frames, which do not."""
    if not stage.allow_list:
        return "", ""
    pages, frames = (
        ", ".join(sorted({origin_of(url) or url.partition(":")[0] for url in urls})[:3])
        for urls in (stage.allow_list.blocked_pages, stage.allow_list.blocked_frames)
    )
    return (
        pages and f"{pages} is not allowed in this run, and was not opened",
        frames and f"a frame from {frames} was blocked",
    )
