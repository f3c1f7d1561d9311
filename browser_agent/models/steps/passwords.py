"""The passwords that a task states. A printed line cannot be taken back, so they are hidden before they are typed."""

from __future__ import annotations

import re
from collections.abc import Mapping

from browser_agent.core.addresses import SIGN_IN
from browser_agent.core.placeholders import fill, names_in
from browser_agent.core.text import PASSWORD_WORD

from .grammar import NotSteps, parse
from .words import OPEN, QUOTED, lift_quotes

_FIELD = re.compile(
    rf"{PASSWORD_WORD}(?: (?:again|confirmation))?[\s\"*:：]*(?:\(.*\)\"? ?)?(?:field|box|input)?"
    r"(?:$| (?:in|of|under) )",
    re.I,
)
_IN_PROSE = re.compile(
    rf"{PASSWORD_WORD}(?:\s+(?:is|of|to|as|with)\b)?(?:\s*[:=：是为]\s*|\s+|(?={OPEN})|(?<=密码))"
    rf"({QUOTED}|\{{\{{[^{{}}]+\}}\}}|(?=[^\s;]*[\d@#$%^&*_+-])[^\s{OPEN}]{{3,}}[^\s{OPEN}.,;)])"
    rf"|({QUOTED}) (?:into|in|as|for) (?:the |your |my )?(?:new )?{PASSWORD_WORD}",
    re.IGNORECASE,
)


def stated_passwords(task: str, variables: Mapping[str, str]) -> list[str]:
    try:
        typing = [step for step in parse(task) if step.verb in ("type", "set") and step.target]
        stated = [step.text for step in typing if _FIELD.search(str(step.target))]
    except NotSteps:
        words = lift_quotes(task)
        stated = [words.part(after or before).text for after, before in _IN_PROSE.findall(words.shape)]
    in_addresses = [f":{password}@" for password in SIGN_IN.findall(fill(task, variables))]
    return [fill(text, variables) for text in stated if set(names_in(text)) <= set(variables)] + in_addresses
