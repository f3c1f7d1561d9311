"""One action from start to finish: baseline, input, settling, and the account of what happened."""

from __future__ import annotations

import time

from browser_agent.core import actions
from browser_agent.core.errors import TargetError
from browser_agent.core.results import Effect, Outcome
from browser_agent.core.targets import Point, Target
from browser_agent.operators.browser.calls import Interrupted
from browser_agent.operators.browser.page.elements import Spot
from browser_agent.operators.browser.page.lasting_targets import lasting_target
from browser_agent.operators.browser.state import BrowserState
from browser_agent.operators.browser.tabs.changes import wait_for_change
from browser_agent.operators.browser.tabs.navigation import leave_forbidden_page
from browser_agent.operators.browser.tabs.settling import Activity, arm, settle
from browser_agent.operators.browser.tabs.tab import Tab
from browser_agent.operators.browser.widgets.stand_ins import FindBar, OptionList

from .aiming import AimedAction
from .dispatch import Dispatch
from .effects import Baseline
from .evidence import examine
from .feedback import consequences, feedback, value_note
from .mouse import MOVED
from .pop_ups import replace_pop_ups
from .submission import with_submission

_QUIET_SECONDS = 0.5
_LATE_SECONDS = 3.0
_WHEEL_FRAMES = 6  # a wheel event returns before the page has begun to scroll


async def carry_out(state: BrowserState, aimed: AimedAction, action: actions.Operation, baseline: Baseline) -> Outcome:
    started = time.monotonic()
    target, end_target = await _targets(state, aimed, action)
    dispatch = Dispatch(state, aimed)
    complete = await _send(dispatch, action)
    sent = time.monotonic()
    activity = await _settle(dispatch, action, since=started)
    evidence = await examine(dispatch, action, baseline, activity)
    if dispatch.claim and dispatch.claim.last:
        baseline.just_read = dispatch.claim.last
    effect = await _observe_effect(dispatch, action, activity, baseline)
    if evidence.value is not None:
        effect = effect.model_copy(update={"value": evidence.value})
    said = [*consequences(effect, state.tabs.current, activity.messages), evidence.doubt]
    if not evidence.fault:
        said.append(value_note(action, aimed, effect))
    opened = await replace_pop_ups(state, aimed, action, effect)
    if effect.url and not effect.tab:
        await leave_forbidden_page(state, effect.url)
    failure = _failure(state, aimed.tab) or (evidence.fault if complete else "typing was cut short")
    said += [opened, state.allow_list.frame_refusal if state.allow_list else "", failure]
    return Outcome(
        message=feedback(dispatch.did, said, effect),
        ok=not failure,
        target=target,
        end_target=end_target,
        position=_position(aimed, aimed.spot),
        end_position=_position(aimed, aimed.end),
        effect=effect.model_copy(update={"changed": True}) if opened else effect,
        done_as=evidence.done_as or (None if action is aimed.asked else action),
        in_widget=bool(opened) and _only_opened_a_widget(state, action),
        action_seconds=sent - started,
        settle_seconds=time.monotonic() - sent,
    )


async def _send(dispatch: Dispatch, action: actions.Operation) -> bool:
    """Whether all of the input went out."""
    await arm(dispatch.tab, dispatch.frames, typing=isinstance(action, actions.Type))
    try:
        await dispatch.run(action)
    except Interrupted:  # the input opened a dialog or left the page, so keys still to be typed are lost
        return not isinstance(action, actions.Type) or action.text.endswith("\n")
    return True


async def _settle(dispatch: Dispatch, action: actions.Operation, *, since: float) -> Activity:
    tabs = dispatch.state.tabs
    awaited_frames = _WHEEL_FRAMES if isinstance(action, actions.Scroll) else 1
    activity = await settle(
        tabs,
        dispatch.frames,
        since=since,
        awaited_frames=awaited_frames,
        thorough=_needs_a_still_page(dispatch, action),
    )
    if activity.missed:
        raise TargetError(MOVED)
    if dispatch.state.attention == "recording" and activity.requested and not dispatch.typed_into:
        await _await_late_answers(dispatch)
    if activity.opens_chooser and not isinstance(action, actions.Upload):
        await tabs.until(lambda: dispatch.tab.chooser, 1)
    return activity


async def _await_late_answers(dispatch: Dispatch) -> None:
    """Nothing says when a socket's answer is complete, and a recording must not miss its message."""
    state, tab, deadline = dispatch.state, dispatch.tab, time.monotonic() + _LATE_SECONDS
    if tab is state.tabs.current and not (tab.ledger.requests() or tab.dialog):
        while time.monotonic() < deadline and await wait_for_change(state, tab, _QUIET_SECONDS):
            pass


def _needs_a_still_page(dispatch: Dispatch, action: actions.Operation) -> bool:
    """A screenshot does, and so does a recording that is being made. A step that names its target does not."""
    recording = dispatch.state.attention == "recording"
    return dispatch.state.look is not None or recording or isinstance(action, actions.Drag | actions.Scroll)


async def _observe_effect(
    dispatch: Dispatch, action: actions.Operation, activity: Activity, baseline: Baseline
) -> Effect:
    if dispatch.typed_into:
        baseline.element = dispatch.typed_into.element
    painted = bool(dispatch.aimed.spot and dispatch.aimed.spot.painted)
    baseline.activity = activity
    baseline.only_pixels_tell = painted or isinstance(
        action, actions.Hover | actions.Drag | actions.Hotkey | actions.Wait
    )
    return await with_submission(await baseline.effect(dispatch.state), action, dispatch, activity)


def _failure(state: BrowserState, acted_in: Tab) -> str:
    now = state.tabs.current
    if state.allow_list and state.allow_list.page_refusal:
        return state.allow_list.page_refusal
    if now.traffic.failure:
        return f"the page could not be loaded: {now.traffic.failure}"
    return "the page crashed" if now is not acted_in and acted_in.crashed else ""


def _only_opened_a_widget(state: BrowserState, action: actions.Operation) -> bool:
    is_list = isinstance(state.widget, OptionList) and state.widget.kind == "select"
    return (is_list and isinstance(action, actions.Click)) or isinstance(state.widget, FindBar)


def _position(aimed: AimedAction, spot: Spot | None) -> Point | None:
    return aimed.geometry.point(spot.x, spot.y) if spot else None


async def _targets(
    state: BrowserState, aimed: AimedAction, action: actions.Operation
) -> tuple[Target | None, Target | None]:
    task = state.scope.recorded_task
    spot = aimed.spot or (Spot(aimed.focus.surface, 0, 0, aimed.focus.element) if aimed.focus else None)

    async def describe(spot: Spot | None, given: object) -> Target | None:
        if spot is None or spot.element is None:
            return None
        if isinstance(given, Target) and given.lasting:
            return given
        if task is None:
            return spot.element.target
        return (
            await lasting_target(state, spot, task, exact_place=isinstance(action, actions.Drag)) or spot.element.target
        )

    return await describe(spot, actions.place_of(action)), await describe(aimed.end, actions.place_of(action, "to"))
