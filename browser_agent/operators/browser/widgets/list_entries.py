"""The entries of a native list, and which one some words mean."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from browser_agent.core.errors import TargetError
from browser_agent.core.names import Fit, fit_of_texts
from browser_agent.core.text import fold, mentions, quote


@dataclass(frozen=True)
class Option:
    label: str
    value: str = ""
    group: str = ""
    disabled: bool = False
    hidden: bool = False

    def unique_name(self, among: Sequence[Option]) -> str:
        shared = self.group and sum(other.label == self.label for other in among) > 1
        return f"{self.group}: {self.label}" if shared else self.label


def pick(options: Sequence[Option], words: str, *, by_prefix: bool = False, containing: bool = False) -> int:
    """The index of the one entry that `words` name. A typed beginning is enough only `by_prefix`."""
    wanted = fold(words)
    tests: list[Callable[[Option], bool]] = [
        lambda option: option.label == words,
        lambda option: wanted in (fold(option.label), fold(f"{option.group}: {option.label}")),
        lambda option: fit_of_texts([option.label], words) is Fit.NAME,
        lambda option: fit_of_texts([option.label], words) is Fit.SEGMENT,
    ]
    if not by_prefix:
        tests.append(lambda option: option.value == words)
    elif wanted:  # as the browser's own list does with typed keys
        tests.append(lambda option: fold(option.label).startswith(wanted))
    if containing:
        tests.append(lambda option: mentions(option.label, wanted))
    for test in tests:
        found = [index for index, option in enumerate(options) if not option.hidden and test(option)]
        if len({(options[index].label, options[index].value) for index in found}) > 1:
            raise TargetError(
                f"{quote(words)} fits several entries: {_listing([options[at] for at in found], options)}"
            )
        if found:
            return found[0]
    raise no_such_entry(words, [option.unique_name(options) for option in options if not option.hidden])


def no_such_entry(words: str, names: Sequence[str]) -> TargetError:
    def likeness(name: str) -> float:
        return mentions(name, words) + difflib.SequenceMatcher(None, fold(words), fold(name)).ratio()

    alike = sorted(filter(None, names), key=likeness, reverse=True)
    listing = ", ".join(quote(name) for name in alike[:8]) + (", …" if len(alike) > 8 else "")
    return TargetError(f"the list has no entry {quote(words)}; it has {listing or 'none'}")


def _listing(some: Sequence[Option], among: Sequence[Option]) -> str:
    return ", ".join(quote(option.unique_name(among), 40) for option in some[:8]) + (", …" if len(some) > 8 else "")
