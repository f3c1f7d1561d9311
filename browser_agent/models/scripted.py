"""Models that are programs: the base of the step model and of replay, and a scripted one for tests."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Iterable, Sequence

from browser_agent.core.actions import Action, BaseAction, Finished
from browser_agent.core.protocols import Brief
from browser_agent.core.results import Decision, Observation, Outcome, View

Move = Action | Sequence[Action] | Decision


class Program:
    """A conversation written as a generator of decisions. After each yield, `observation` and `outcomes` are new."""

    view = View(screenshot=False)

    def __init__(self) -> None:
        self.observation = Observation()
        self.outcomes: Sequence[Outcome] = ()
        self._decisions = self.decisions()

    def decisions(self) -> AsyncGenerator[Decision, None]:
        raise NotImplementedError

    async def decide(self, observation: Observation, outcomes: Sequence[Outcome]) -> Decision:
        self.observation, self.outcomes = observation, outcomes
        return await anext(self._decisions)

    async def close(self) -> None:
        await self._decisions.aclose()


class ScriptedModel:
    """Makes the given moves in order, then claims to be finished. A move may be a function of the observation."""

    name = "scripted"

    def __init__(self, moves: Iterable[Move | Callable[[Observation], Move]], *, marks: bool = False) -> None:
        self.view = View(marks=marks)
        self.briefs: list[Brief] = []
        self.seen: list[Observation] = []
        self.heard: list[Outcome] = []
        self._moves = iter(moves)

    def begin(self, brief: Brief) -> ScriptedModel:
        self.briefs.append(brief)
        return self

    async def decide(self, observation: Observation, outcomes: Sequence[Outcome]) -> Decision:
        self.seen.append(observation)
        self.heard += outcomes
        move = next(self._moves, Finished())
        move = move(observation) if callable(move) else move
        if isinstance(move, Decision):
            return move
        return Decision(actions=(move,) if isinstance(move, BaseAction) else tuple(move))

    async def close(self) -> None:
        """Holds nothing open."""
