"""Operators that are no browser: a form held in memory, with one capability added at a time."""

import io

from PIL import Image

from browser_agent import Aim, Effect, Element, Observation, Outcome, Screenshot, TargetError, actions

ORIGIN = "https://till.example"


class BareForm:
    """Only what every operator has."""

    actions = frozenset({actions.Click, actions.Type, actions.Hotkey, actions.Wait})

    def __init__(self):
        self.values = {"Name": "", "PIN": ""}
        self.saved = []
        self.done = []

    async def observe(self, view):
        file = io.BytesIO()
        Image.new("RGB", (640, 480), "white").save(file, "PNG")
        return Observation(screenshot=Screenshot(data=file.getvalue(), width=640, height=480))

    async def execute(self, action):
        self.done.append(action)
        target = getattr(action, "at", None)
        if isinstance(action, actions.Type):
            self.values[target.name] = action.text
            return Outcome(message=f"Typed {action.text}.", target=target, effect=Effect(value=action.text))
        if getattr(target, "name", "") == "Save":
            self.saved.append(dict(self.values))
        return Outcome(message="Done.")


class ReadableForm(BareForm):
    async def find(self, text="", role="", near=""):
        fields = [
            Element(ref=name, role="textbox", name=name, value=value, control=True, editable=True)
            for name, value in self.values.items()
        ]
        controls = [*fields, Element(ref="Save", role="button", name="Save", control=True)]
        return [each for each in controls if text.lower() in each.name.lower() and role in ("", each.role)]

    async def resolve(self, target):
        if not (found := await self.find(target.name, target.role)):
            raise TargetError(f"there is no {target}")
        return found[0]

    async def text(self, *, entries=True):
        return f"{len(self.saved)} saved"

    async def wait_for_change(self, seconds):
        return False


class AimingForm(ReadableForm):
    async def aim(self, action):
        target = getattr(action, "at", None)
        return Aim(element=target and await self.resolve(target), origin=ORIGIN)
