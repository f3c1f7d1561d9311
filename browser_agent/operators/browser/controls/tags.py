"""Taking a tag, or one of several choices, out again."""

from __future__ import annotations

from browser_agent.core.actions import Select
from browser_agent.core.errors import ActionFailed
from browser_agent.core.names import reads_as
from browser_agent.core.text import quote

from .choices import Choosing, shows
from .control import Claim, Control, Reading
from .inputs import Inputs


async def remove(inputs: Inputs, control: Control, action: Select) -> Claim:
    """By its cross, or else by a second click on it in the list."""
    before, choosing = await control.read() or Reading(), Choosing(inputs, control, action)
    shown = before.entries[0].split(", ") if len(before.entries) == 1 else before.entries
    entry = next((each for each in (*before.entries, *shown) if reads_as(each, action.option)), None)
    is_native = control.element.kind == "select"
    if entry and is_native:
        labels = [option["label"] for option in await control.ask("options")]
        await control.ask("choose", labels.index(entry), entry, False)
    elif entry and (cross := await control.ask("removerOf", entry)):
        await inputs.mouse.click_on(inputs.part_of(control, cross))
    elif control.element.holds == "choice" and not is_native and (listed := await choosing.marked_entry()):
        await inputs.mouse.click_on(listed)
        await control.commit()
        if entry is None and await choosing.marked_entry():  # only the list says what is chosen
            raise ActionFailed(f"{quote(listed.name)} is still chosen", sent=True)
    else:
        await choosing.close()
        why = "no way to take it out" if entry else f"no entry {quote(action.option)}"
        raise ActionFailed(f"{control} holds {before}, and has {why}")

    def fault(held: Reading) -> str:
        if shows(held.entries, action.option):
            return f"it still holds {quote(action.option)}"
        others = [each for each in shown if entry in shown and each != entry]
        return next((f"it has lost {quote(each)} too" for each in others if not shows(held.entries, each)), "")

    return Claim(control, fault, finish=choosing.close)
