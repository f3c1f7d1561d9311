"""What followed an action, found by comparing the page with how it was before."""

from __future__ import annotations

import asyncio
import contextlib
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from browser_agent.core.actions import Wait
from browser_agent.core.evidence import FieldValue
from browser_agent.core.results import Effect
from browser_agent.core.targets import Element
from browser_agent.core.text import MOMENT
from browser_agent.operators.browser.calls import TROUBLE
from browser_agent.operators.browser.controls.control import Reading
from browser_agent.operators.browser.page import evidence
from browser_agent.operators.browser.page.evidence import Wording
from browser_agent.operators.browser.state import BrowserState, dialog_of
from browser_agent.operators.browser.tabs.settling import Activity
from browser_agent.operators.browser.tabs.tab import Tab

from .aiming import AimedAction

_MOST_LINES = 300
RankedTexts = list[tuple[str, int]]


@dataclass
class Baseline:
    """How things stood just before an action."""

    tab: Tab
    tabs: list[Tab]
    url: str
    documents: int
    downloads: int
    element: Element | None = None
    lines: RankedTexts | None = None
    wording: Wording | None = None
    latest_wording: Wording | None = None
    fields: list[FieldValue] = field(default_factory=list)
    held: dict[str, Any] = field(default_factory=dict)
    activity: Activity = field(default_factory=Activity)
    only_pixels_tell: bool = False
    just_read: Reading | None = None
    """Spares the first look at the control."""

    @classmethod
    async def take(cls, state: BrowserState, aimed: AimedAction, previous: Baseline | None) -> Baseline:
        tab = aimed.tab
        if state.allow_list:
            state.allow_list.forget_blocked()
        downloads = len(state.downloads.names)
        baseline = cls(tab, list(state.tabs.open), tab.page.url, tab.documents, downloads, aimed.element)
        # An answer to a dialog and a wait both continue the action before them.
        if previous and (tab.dialog or isinstance(aimed.asked, Wait)):
            baseline.lines, baseline.wording = previous.lines, previous.wording
        elif previous and previous.latest_wording and state.attention == "replay":
            baseline.wording = previous.latest_wording
        elif state.attention:
            baseline.lines, baseline.wording, baseline.fields = await _look(state, tab, aimed.element)
        if state.attention and (state.attention != "replay" or (aimed.spot and aimed.spot.painted)):
            baseline.held = await baseline._held(state)
        return baseline

    async def effect(self, state: BrowserState) -> Effect:
        tab = await state.tabs.ready()
        stayed = tab is self.tab and tab.documents == self.documents
        held, (lines, wording, fields) = await asyncio.gather(self._held(state), _look(state, tab, self.element))
        value, checked = held.get("value"), held.get("checked")
        downloads = state.downloads.names[self.downloads :]
        redrawn = bool(self.held.get("drawing")) and held.get("drawing") != self.held["drawing"]
        unprompted = wording.unprompted if wording and stayed else ()
        effect = Effect(
            url=tab.page.url if tab is not self.tab or tab.page.url != self.url else None,
            reloaded=not stayed and tab is self.tab and tab.page.url == self.url,
            tab=self._tab_change(tab),
            dialog=dialog_of(tab),
            download=downloads[0] if downloads else None,
            value=value,
            checked=checked,
            field=_field_kind(self.element),
            requested=self.activity.requested,
            refused=self.activity.refused,
            status=tab.traffic.status or 0,
            flashes=tuple(self.activity.flashes),
            mutated=self.activity.mutated or redrawn,
            in_overlay=self.held.get("inOverlay", False),
            requests=tuple(self.tab.ledger.requests(unprompted, with_values=bool(state.attention))),
            fields_before=tuple(self.fields),
            fields_after=tuple(fields),
            ref=self.element.ref if self.element else "",
            state=held.get("state", ""),
        )
        edited = self.element and held and (value, checked) != (self.element.value, self.element.checked)
        changed = effect.left_the_page or downloads or edited or self.activity.changed
        update: dict[str, object] = {"changed": None if self.only_pixels_tell and not changed else bool(changed)}
        if self.lines is not None and lines is not None:
            appeared = sorted(_only_in(lines, self.lines), key=lambda line: line[1])[:_MOST_LINES]
            update["appeared"] = tuple(text for text, _ in appeared)
            update["ranks"] = tuple(rank for _, rank in appeared)
            update["vanished"] = tuple(text for text, _ in _only_in(self.lines, lines))[:_MOST_LINES]
        if wording:
            before = self.wording or Wording()
            passages = wording.since(before, only_news=state.attention == "replay")
            update["passages"], update["restyled"] = tuple(passages), tuple(wording.restyled)
            update["appeared"] = tuple(each.text for each in passages if each.is_new)[:_MOST_LINES]
            update["vanished"] = tuple(wording.lacking(before))[:_MOST_LINES]
            update["vanished_rows"] = tuple(sorted({*before.rows.values()} - {*wording.rows.values()}))[:_MOST_LINES]
        self.latest_wording = wording
        return effect.model_copy(update=update)

    def _tab_change(self, now: Tab) -> Literal["opened", "closed", "switched"] | None:
        if now is self.tab:
            return None
        if now not in self.tabs:
            return "opened"
        return "closed" if self.tab.gone else "switched"

    async def _held(self, state: BrowserState) -> dict[str, Any]:
        element, tab, thorough = self.element, self.tab, state.attention is not None
        if element is None or tab.dialog or tab.traffic.loading or tab.documents != self.documents or tab.gone:
            return {}
        read, self.just_read = self.just_read, None
        if read:
            return {"value": read.value, "checked": read.checked}
        has_state = thorough or element.value is not None or element.checked is not None
        return await state.elements.state(element, thorough=thorough) if has_state else {}


def _field_kind(element: Element | None) -> str:
    if element and element.holds == "choice" and element.kind != "select":
        return "searchable list" if element.editable else "scripted list"
    return element.kind if element and element.editable else ""


def _only_in(lines: RankedTexts, others: RankedTexts) -> RankedTexts:
    """A line whose date or time alone has moved on is the same line."""
    changed = Counter(lines) - Counter(others)
    replaced = {MOMENT.sub("", text) for text, _ in Counter(others) - Counter(lines) if MOMENT.search(text)}
    return [line for line in changed if not (replaced and MOMENT.sub("", line[0]) in replaced)]


async def _look(
    state: BrowserState, tab: Tab, element: Element | None
) -> tuple[RankedTexts | None, Wording | None, list[FieldValue]]:
    """As much as the run's attention asks for."""
    frames = state.elements.frames
    if state.attention and not (tab.dialog or tab.traffic.loading):
        with contextlib.suppress(*TROUBLE):
            if state.attention == "lines":
                return await state.elements.lines(tab, fields=False), None, []
            held = (
                await evidence.fields(frames, tab, element, everywhere=True) if state.attention == "recording" else []
            )
            return None, await Wording.read(frames, tab), held
    return None, None, []
