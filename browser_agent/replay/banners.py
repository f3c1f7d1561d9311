"""Steps that only dismiss a banner, which need not be shown again."""

import re

from browser_agent.core.actions import Click, Operation
from browser_agent.core.results import Effect
from browser_agent.core.targets import Target
from browser_agent.core.text import fold

_CLOSING = re.compile(
    r"(close|dismiss)( (this )?(banner|dialog|pop-?up|notice|message|notification|offer))?"
    r"|no,? thanks?( you)?|not now|(maybe )?later|got it!?|skip( tour)?|[x×✕✖]"
)
_AGREEING = re.compile(
    r"(i )?(accept|agree|allow|ok|okay|reject|decline|continue|understand)( (all|cookies|and close))*"
)
_CONSENT = re.compile(r"\b(uses?|using|accept|allow|all) cookies\b|cookie (policy|settings|consent|notice)|gdpr", re.I)


def dismisses_a_banner(action: Operation, effect: Effect) -> bool:
    """Such a step is skipped when its banner is absent, so a step that does real work must never pass for one."""
    if not (isinstance(action, Click) and isinstance(action.at, Target) and effect.vanished):
        return False
    if effect.left_the_page or effect.appeared or action.at.container in ("row", "listitem", "article"):
        return False
    name = fold(action.at.name)
    about_consent = any(map(_CONSENT.search, effect.vanished))
    if effect.in_overlay:
        return about_consent or bool(_CLOSING.fullmatch(name) or _AGREEING.fullmatch(name))
    return bool(
        (about_consent and _AGREEING.fullmatch(name))
        or (_CLOSING.fullmatch(name) and (about_consent or name != "close"))
    )
