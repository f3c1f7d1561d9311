"""Scripted sliders. They are moved with the keys, since many commit a value only when a key or a button is let go."""

from __future__ import annotations

import contextlib

from browser_agent.core.errors import ActionFailed
from browser_agent.core.names import reads_as
from browser_agent.core.values import same_value

from .control import Claim, Control, Reading
from .inputs import Inputs

_MOST_PRESSES = 2000
_CORRECTIONS = 3  # a slider's first step may be shorter than the others


async def slide(inputs: Inputs, control: Control, text: str) -> Claim:
    """It has the focus."""

    def is_there(held: Reading) -> bool:
        return same_value(text, held.text) or reads_as(held.spoken_value, text)

    try:
        wanted = float(text)
    except ValueError:
        await _step_to_words(inputs, control, text)
    else:
        await refuse_beyond_limits(control, text)
        await _step_to_number(inputs, control, wanted)
    return Claim(control, lambda held: "" if is_there(held) else f"it cannot be set to {text}; it is at {held.text}")


async def refuse_beyond_limits(control: Control, text: str) -> None:
    """Before the slider is moved, so that it stays where it was."""
    least, most = await control.ask("limits")
    with contextlib.suppress(ValueError):
        if least is not None and most is not None and not least <= float(text) <= most:
            raise ActionFailed(f"{control} goes from {least:g} to {most:g}, so it cannot be set to {text}")


async def _step_to_number(inputs: Inputs, control: Control, wanted: float) -> None:
    now = await _value(control)
    for forward, back in (("PageUp", "PageDown"), ("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown")):
        for _ in range(_CORRECTIONS):
            if now == wanted:
                return
            before, now = now, await _after(inputs, control, forward if wanted > now else back, 1)
            step = abs(now - before)
            if presses := min(_MOST_PRESSES, round(abs(wanted - now) / step)) if step else 0:
                now = await _after(inputs, control, forward if wanted > now else back, presses)
            if step and abs(wanted - now) < step * 0.99:
                break


async def _step_to_words(inputs: Inputs, control: Control, text: str) -> None:
    before, now = None, await _after(inputs, control, "Home", 1)
    while now != before and not reads_as((await control.read() or Reading()).spoken_value, text):
        before, now = now, await _after(inputs, control, "ArrowRight", 1)


async def _after(inputs: Inputs, control: Control, key: str, times: int) -> float:
    for _ in range(times):
        await inputs.press(key)
    await control.surface.ask("settle", 400, 1, True)  # a server may have the last word on the value
    return await _value(control)


async def _value(control: Control) -> float:
    with contextlib.suppress(ValueError):
        return float((await control.read() or Reading()).text)
    raise ActionFailed(f"{control} does not state its value", sent=True)
