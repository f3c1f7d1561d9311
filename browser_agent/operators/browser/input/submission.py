"""Whether an action sent a form, and whether the browser or the site refused it."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Sequence

from browser_agent.core import actions
from browser_agent.core.evidence import Request
from browser_agent.core.results import Effect
from browser_agent.core.text import quote
from browser_agent.operators.browser.calls import TROUBLE
from browser_agent.operators.browser.page.frames import Surface
from browser_agent.operators.browser.tabs.settling import Activity
from browser_agent.operators.browser.tabs.tabs import Tabs

from .dispatch import Dispatch

LATE_ANSWER_SECONDS = 30.0


async def with_submission(effect: Effect, action: actions.Operation, dispatch: Dispatch, activity: Activity) -> Effect:
    if activity.invalid:
        why = quote(activity.invalid, 200)
        return effect.model_copy(update={"refusal": f"the browser did not send the form: {why}"})
    ledger = dispatch.tab.ledger
    if isinstance(action, actions.Wait) and action.check:
        ledger.late_writes.clear()
    is_typing = isinstance(action, actions.Type) and not action.text.endswith("\n")  # a site may check each key
    if is_typing or isinstance(action, actions.Browsing | actions.Wait | actions.Hover | actions.Scroll):
        return effect
    own = [each for each in ledger.requests(activity.unprompted) if not each.unprompted]
    sent = [each for each in own if each.writes or (each.is_page and ledger.form_sent)]
    if sent:
        ledger.note_late_writes(activity.unprompted)
    failures = [each.status for at, each in enumerate(sent) if _was_refused(each, sent[at + 1 :])]
    in_new_tab = await _status_in_new_tab(dispatch) if effect.tab == "opened" else None
    if in_new_tab and in_new_tab >= 400:
        failures.append(in_new_tab)
    if failures:
        return effect.model_copy(update={"refusal": _said_of(failures[0]), "sent_form": True})
    # After a dialog, the page still tells of the action that opened it.
    submitted = activity.submitted and not isinstance(action, actions.AnswerDialog)
    return effect.model_copy(
        update={"sent_form": bool(sent or ledger.form_sent or submitted or in_new_tab is not None)}
    )


async def late_refusal(tabs: Tabs) -> str:
    """Closing the browser on a write that is still under way might lose it."""
    tab = tabs.current
    statuses = tab.ledger.late_writes.values()
    await tabs.until(
        lambda: None not in statuses or tab.gone, tab.ledger.late_since + LATE_ANSWER_SECONDS - time.monotonic()
    )
    return next((_said_of(status) for status in statuses if not (status and status < 400)), "")


def _said_of(status: int | None) -> str:
    return f"the site answered the form with HTTP {status}" if status else "the form got no answer"


def _was_refused(request: Request, later: Sequence[Request]) -> bool:
    """Not if it was tried again, or was a look-up or a check on the way to a write that was accepted."""
    if request.status is None or request.accepted:
        return False
    return not any(
        each.accepted and each.writes and (each.url == request.url or each.is_page or request.status == 404)
        for each in later
    )


async def _status_in_new_tab(dispatch: Dispatch) -> int | None:
    """Of a form that opened a tab, whose answer came before that tab could be listened to."""
    status = None
    with contextlib.suppress(*TROUBLE):
        surface = dispatch.frames[0] if dispatch.frames else Surface.of(dispatch.tab)
        if dispatch.tab.ledger.form_sent or await surface.ask("hasSubmitted"):
            status = 0
            status = await Surface.of(dispatch.state.tabs.current).ask("status")
    return status
