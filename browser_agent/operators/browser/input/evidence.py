"""Reads a control back after an action. The absence of an error is no evidence that the action worked."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from browser_agent.core import actions
from browser_agent.core.targets import Target
from browser_agent.operators.browser.calls import Interrupted
from browser_agent.operators.browser.controls.dragging import fault_of_order
from browser_agent.operators.browser.controls.leaving import Leaving
from browser_agent.operators.browser.tabs.settling import Activity

from .dispatch import Dispatch
from .effects import Baseline

_GONE = "it has gone, so it could not be read back"


@dataclass(frozen=True)
class Evidence:
    fault: str = ""
    doubt: str = ""
    """Why the result could not be observed."""
    value: str | None = None
    """The value, where only the claim's own way of reading gives all of it."""
    done_as: actions.Operation | None = None


async def examine(dispatch: Dispatch, action: actions.Operation, baseline: Baseline, activity: Activity) -> Evidence:
    tab = dispatch.tab
    stayed = tab is dispatch.state.tabs.current and tab.documents == baseline.documents
    if stayed and not (tab.dialog or tab.traffic.loading):
        with contextlib.suppress(Interrupted):
            if isinstance(action, actions.Drag):
                return await _of_drag(dispatch, action, activity)
            return await _of_claim(dispatch, action)
    return Evidence(doubt="it could not be read back" if dispatch.claim else "")


async def _of_claim(dispatch: Dispatch, action: actions.Operation) -> Evidence:
    claim, choosing = dispatch.claim, dispatch.choosing
    if claim is None:
        return Evidence()
    if claim.finish:
        await claim.finish()
    fault = await claim.check()
    if fault is None or claim.last is None:
        return Evidence(doubt=_GONE)
    if claim.typed and not fault:
        dispatch.state.leaving = Leaving(claim)
        dispatch.state.filled.append(claim.control)
        if isinstance(action, actions.Type) and action.is_last:
            await dispatch.state.leave_field()
            await claim.control.ask("focusOn")
            dispatch.state.leaving = Leaving(claim)
    if choosing and not choosing.shows_a_value(claim.last):
        return Evidence(fault, "it shows no value that could be read back")
    if isinstance(action, actions.Select) and choosing and choosing.searched and not choosing.entry:
        return Evidence(fault, done_as=actions.Type(at=action.at, text=action.option, replace=True))
    return Evidence(fault, value=claim.last.text if claim.read else None)


async def _of_drag(dispatch: Dispatch, action: actions.Drag, activity: Activity) -> Evidence:
    start, end = dispatch.aimed.spot, dispatch.aimed.end
    if not (start and start.element and end and end.element):
        return Evidence()
    if action.side:
        fault = await fault_of_order(action, start, end)
        return Evidence(doubt=_GONE) if fault is None else Evidence(fault)
    named = isinstance(action.at, Target) and not start.painted
    return Evidence("nothing moved" if named and not (activity.changed or activity.requested) else "")
