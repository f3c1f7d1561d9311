"""Steps that mean something else on a phone."""

from __future__ import annotations

import re
from dataclasses import replace

from browser_agent.core.keys import phone_key

from .grammar import Instruction

_KEY = re.compile(r"(?:press|hit|push)(?: the)? (.+?)(?: key| button)?", re.IGNORECASE)
_APP = re.compile(r"open(?: the)? (?:app (.+)|(.+) app)", re.IGNORECASE)


def on_a_phone(step: Instruction) -> Instruction:
    """In a browser, "press Back" and "open the Mail app" are clicks on those words."""
    source = step.source
    if (key := _KEY.fullmatch(source.shape)) and phone_key([key[1]]):
        return replace(step, verb="press", words=source.part(key[1]), target=None)
    if app := _APP.fullmatch(source.shape):
        return replace(step, verb="open_app", words=source.part(app[1] or app[2]), target=None)
    return step
