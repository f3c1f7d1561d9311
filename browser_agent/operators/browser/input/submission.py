"""Whether an action sent a form, and whether the browser or the site refused it."""

from __future__ import annotations

from browser_agent.core import actions
from browser_agent.core.results import Effect
from browser_agent.core.text import quote
from browser_agent.operators.browser.tabs.settling import Activity
from browser_agent.operators.browser.tabs.tab import Tab


def with_submission(effect: Effect, action: actions.Operation, tab: Tab, activity: Activity) -> Effect:
    if activity.invalid:
        return effect.model_copy(
            update={"refusal": f"the browser did not send the form: {quote(activity.invalid, 200)}"}
        )
    is_typing = isinstance(action, actions.Type) and not action.text.endswith("\n")  # a site may check each key
    if is_typing or isinstance(action, actions.Browsing | actions.Wait | actions.Hover | actions.Scroll):
        return effect
    writes = [each for each in tab.ledger.requests(activity.unprompted) if each.writes and not each.unprompted]
    # What follows an accepted write is often optional, so only an error of the server counts there.
    failures = [
        each.status
        for at, each in enumerate(writes)
        if each.status is not None
        and not each.accepted
        and (at == 0 or not 400 <= each.status < 500)
        and not any(later.accepted and later.url == each.url for later in writes[at:])  # it was tried again
    ]
    if tab.ledger.form_sent and effect.left_the_page and effect.status >= 400:
        failures.append(effect.status)
    if failures:
        said = f"the site answered the form with HTTP {failures[0]}" if failures[0] else "the form got no answer"
        return effect.model_copy(update={"refusal": said, "sent_form": True})
    return effect.model_copy(update={"sent_form": bool(writes or tab.ledger.form_sent or activity.submitted)})
