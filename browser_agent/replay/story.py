"""What the recorder knows of the run so far."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from browser_agent.core.seeing import shows
from browser_agent.core.text import fold
from browser_agent.core.values import same_value

from .templates import Values


@dataclass
class Story:
    values: Values
    entered: list[str] = field(default_factory=list)
    """All that was typed or chosen, as templates."""
    said: set[str] = field(default_factory=set)
    first_held: dict[str, bool | str] = field(default_factory=dict)
    """By a field's reference."""
    worked: set[str] = field(default_factory=set)
    """The references of the controls that steps have acted on."""
    has_used_a_variable: bool = False
    subject_varies: bool = False
    """Whether a variable has decided what the page is about, as by a search or a click on a name."""
    answers: tuple[str, ...] = ()
    """The texts of the run's answer."""

    def entry_for(self, held: str) -> str | None:
        """The entered value that `held` is, in whatever presentation."""
        return next((each for each in reversed(self.entered) if is_the_value(self.values.fill(each), held)), None)

    def echoes(self, text: str) -> bool:
        return any(len(filled := self.values.fill(each)) > 2 and shows(text, filled) for each in self.entered)


def is_the_value(entered: str, held: str) -> bool:
    return fold(entered) == fold(held) or same_value(entered, held)


def repeats(text: str, entered: str) -> bool:
    """As "45.50 (11.38 each)" does 45.5. A short value must be all of the text."""
    numbers = re.findall(r"-?\d+(?:[.,]\d+)*", text) if re.fullmatch(r"-?[\d.,]{3,}", entered) else []
    is_among = len(entered) > 2 and (shows(text, entered) or any(same_value(entered, each) for each in numbers))
    return is_among or is_the_value(entered, text) or _letters(text) == _letters(entered) != ""


def _letters(text: str) -> str:
    """What is left of Markdown once it is drawn."""
    return "" if re.search(r"\d", text) else re.sub(r"[\W_]", "", fold(text))
