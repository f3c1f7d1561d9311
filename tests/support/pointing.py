"""Stands in for a vision model: it follows steps, but acts by points and keys alone."""

from browser_agent import Decision, Point, StepModel, actions
from browser_agent.core.placeholders import fill
from browser_agent.core.results import View
from browser_agent.core.targets import Target
from browser_agent.models.scripted import Program


class PointingModel:
    name = "pointing"

    def __init__(self, operator):
        self.operator = operator.core

    def begin(self, brief):
        return _Pointing(self.operator, brief)


class _Pointing(Program):
    view = View()

    def __init__(self, operator, brief):
        super().__init__()
        self.operator, self.brief, self.steps = operator, brief, StepModel().begin(brief)

    async def decisions(self):
        while True:
            [action] = (await self.steps.decide(self.observation, self.outcomes)).actions
            async for move in self.moves(action):
                yield Decision(actions=(move,) if move else ())
                if move and not self.outcomes[0].ok:
                    break

    async def moves(self, action):
        if not isinstance(target := actions.place_of(action), Target):
            yield action
            return
        element, point = await self.sight(target)
        yield None  # for a screenshot of where that has scrolled to
        if isinstance(action, actions.Type) and element.holds == "text":
            yield actions.Click(at=point)
            yield actions.Hotkey(keys=("ctrl", "a"))
            yield actions.Type(text=fill(action.text, self.brief.variables))
        elif isinstance(action, actions.Select) and element.role == "combobox" and element.kind != "select":
            yield actions.Click(at=point)
            wanted = fill(action.option, self.brief.variables)
            if not await self.entries(wanted):
                yield actions.Type(text=wanted)
            yield actions.Click(at=(await self.sight((await self.entries(wanted))[0].target))[1])
        else:
            yield action.model_copy(update={"at": point})

    async def entries(self, name):
        return [each for each in await self.operator.find(name, "option") if each.name == name]

    async def sight(self, target):
        element = await self.operator.resolve(target)
        spot = self.operator._state.resolved[0]
        return element, Point(x=spot.x / spot.viewport[2], y=spot.y / spot.viewport[3])
