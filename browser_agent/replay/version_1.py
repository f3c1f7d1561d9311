"""The checks of a step that was recorded in format version 1. In its texts, `#` is any number or date."""

from __future__ import annotations

import re
from typing import Any

from browser_agent.core.placeholders import PLACEHOLDER
from browser_agent.core.results import Effect
from browser_agent.core.targets import Data
from browser_agent.core.text import MOMENT, fold, mentions, quote

from .templates import Values

_NUMBER = re.compile(r"#?[A-Za-z\d_-]*\d(?:[A-Za-z\d_-]|[.,](?=\d))*")


class LineChecks(Data):
    appears: tuple[str, ...] = ()
    vanishes: tuple[str, ...] = ()
    shows: tuple[str, ...] = ()
    """Waited for, whether or not it is new."""
    requests: bool = False
    changes: bool = False
    calm: bool = False
    """No alert appeared, and the site refused no request."""

    def shortfall(self, effect: Effect, values: Values) -> str | None:
        for patterns, lines, verb in (
            (self.appears, effect.appeared, "appear"),
            (self.vanishes, effect.vanished, "go"),
        ):
            for pattern in patterns:
                if not any(fits_line(pattern, line, values) for line in lines):
                    return f"{quote(values.fill(pattern))} to {verb}"
        if self.requests and (effect.refused or not effect.requested):
            return "a request to be sent and accepted"
        alerts = [line for line, rank in zip(effect.appeared, effect.ranks, strict=False) if rank < 0]
        news = [line for line in alerts if not any(fits_line(each, line, values) for each in self.appears)]
        if self.calm and (effect.refused or news):
            return "no error and no alert"
        return "the page to change" if self.changes and not effect.mutated else None


def migrate(recording: dict[str, Any]) -> None:
    """Moves what version 2 no longer has under each step's `version_1`."""
    steps = recording.get("steps")
    for step in steps if isinstance(steps, list) else ():
        if isinstance(step, dict) and isinstance(expect := step.get("expect", {}), dict):
            step["version_1"] = {name: expect.pop(name) for name in LineChecks.model_fields if name in expect}


def fits_line(pattern: str, line: str, values: Values) -> bool:
    wanted, found = (_comparable(text) for text in (values.fill(pattern), line[:200]))
    return wanted == found or (values.varies(pattern) and mentions(found, wanted))


def shows(pattern: str, text: str, values: Values) -> bool:
    if "#" not in pattern or re.search(r"\d", PLACEHOLDER.sub("", pattern)):  # the user's own words are exact
        return mentions(text, values.fill(pattern))
    return mentions(_comparable(text), _comparable(values.fill(pattern)))


def _comparable(text: str) -> str:
    text = re.sub(r"#(?:[\s,:/-]*#)+", "#", _NUMBER.sub("#", MOMENT.sub("#", fold(text))))
    return re.sub(r"(# \w+?)s\b", r"\1", text)  # "1 item", "2 items"
