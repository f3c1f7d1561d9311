"""Notices a model that repeats itself to no effect."""

from collections.abc import Sequence

from .actions import Action, Wait, place_of
from .errors import EndRun
from .results import Observation, Outcome
from .targets import Point

WARN_AFTER_REPEATS = 2
END_AFTER_REPEATS = 4
WAITS_PER_REPEAT = 4  # patience with a slow job is not yet being stuck
WARNING = "Warning: you are repeating actions that have no effect. Do something different, or the run will end."


class Progress:
    def __init__(self) -> None:
        self._before: Observation | None = None
        self._tried: list[Sequence[Action]] = []
        self._repeats = 0.0
        self._warned = False

    def review(self, actions: Sequence[Action], outcomes: Sequence[Outcome], now: Observation) -> list[Outcome]:
        """Returns the last step's outcomes, with a warning if one is due. Raises `EndRun` if that did not help."""
        before, self._before = self._before, now
        if not (before and before.screenshot and now.screenshot and outcomes and outcomes[-1].ok):
            return list(outcomes)
        same_picture = now.looks_the_same or before.screenshot.data == now.screenshot.data
        only_its_own_motion = now.restless and all(outcome.effect.changed is False for outcome in outcomes)
        if not (same_picture or only_its_own_motion) or any(outcome.effect.download for outcome in outcomes):
            self._tried, self._repeats, self._warned = [], 0, False
            return list(outcomes)
        if any(len(tried) == len(actions) and all(map(_alike, tried, actions)) for tried in self._tried):
            self._repeats += 1 / WAITS_PER_REPEAT if all(isinstance(action, Wait) for action in actions) else 1
        self._tried = [*self._tried[-9:], actions]
        if self._repeats >= END_AFTER_REPEATS:
            raise EndRun("stuck", f"The model kept repeating actions that had no effect, last of all: {actions[-1]}.")
        if self._repeats >= WARN_AFTER_REPEATS and not self._warned:
            self._warned = True
            return [*outcomes[:-1], outcomes[-1].model_copy(update={"warning": WARNING})]
        return list(outcomes)


def _alike(one: Action, other: Action) -> bool:
    here, there = place_of(one), place_of(other)
    if isinstance(here, Point) and isinstance(there, Point):
        near = abs(here.x - there.x) < 0.02 and abs(here.y - there.y) < 0.02
        return near and one.model_dump(exclude={"at"}) == other.model_dump(exclude={"at"})
    return one.model_dump() == other.model_dump()
