"""Native date, time and colour fields, fields of sections, and read-only fields with a calendar."""

from __future__ import annotations

import re
import time
from datetime import date
from typing import Any

from browser_agent.core.errors import ActionFailed
from browser_agent.core.field_formats import FORMATS, as_value, dates_in
from browser_agent.core.text import quote
from browser_agent.core.values import same_value

from .control import Claim, Control, Reading
from .inputs import Inputs

_MOST_TURNS = 240
_OPENING_SECONDS = 1.5


async def set_native(control: Control, text: str) -> Claim:
    """Keys would go into the parts of a date in the locale's order, and a colour takes none."""
    kind = control.element.kind
    value = as_value(kind, text)
    await control.read()
    if not await control.ask("setValue", value):
        raise ActionFailed(f"this field does not take {quote(text)}; type it like {FORMATS[kind]}")
    return _holding(control, value)


async def set_sections(inputs: Inputs, control: Control, text: str) -> Claim:
    sections = await control.ask("sections")
    parts = [section["part"] for section in sections]
    values = re.findall(r"\d+|[^\W\d]+", text)
    days = dates_in(text)
    # A date that can be read two ways is typed in the order that the field shows.
    if len(days) == 1 and sorted(parts) == ["day", "month", "year"]:
        values = [f"{getattr(next(iter(days)), part):02}" for part in parts]
    elif text.isdigit() and len(text) == 8 and "year" in parts:
        values = list(re.findall("".join("(....)" if part == "year" else "(..)" for part in parts), text)[0])
    if text and len(values) != len(sections):
        raise ActionFailed(f"this field has {len(sections)} parts, and {quote(text)} has {len(values)}", sent=True)
    await control.read()
    for section, value in zip(sections, values or [""] * len(sections), strict=True):
        await control.surface.ask("focusOn", section["ref"])
        await control.commit()
        if value:
            await inputs.type(value.zfill(2) if value.isdigit() else value[0])
        else:
            for _ in range(4):
                await inputs.press("Backspace")
    if not text:
        return Claim(control, lambda held: f"it still holds {held}" if re.search(r"\d", held.text) else "")
    return _holding(control, "/".join(values), shown=text)


async def pick_from_calendar(inputs: Inputs, control: Control, text: str) -> Claim:
    """The field has been clicked."""
    days = dates_in(text)
    calendar = await _opened(control) if days else None
    if calendar is None or calendar["month"] is None:
        if "calendar" in control.element.looks:
            raise ActionFailed(
                f"the calendar of {control} cannot be read. Type the date as the field shows it", sent=True
            )
        raise ActionFailed(f"{control} is read-only", sent=True)
    if len(days) > 1:
        raise ActionFailed(f"{quote(text)} can be read two ways. Write it like {FORMATS['date']}", sent=True)
    day = days.pop()
    calendar = await _turn_to(inputs, control, calendar, day)
    await inputs.mouse.click_on(inputs.part_of(control, calendar["days"][day.day - 1]["element"]))
    return _holding(control, day.isoformat())


async def confirm_in_calendar(inputs: Inputs, control: Control, text: str) -> None:
    """Some pickers only preview a typed date in their calendar. Enter would confirm it too, but may send the form."""
    days, calendar = dates_in(text), await control.ask("calendar")
    if len(days) == 1 and calendar and calendar["month"] == (day := days.pop()).year * 12 + day.month - 1:
        cell = calendar["days"][day.day - 1]
        if not cell["selected"]:
            await inputs.mouse.click_on(inputs.part_of(control, cell["element"]))
            await control.commit()


async def _opened(control: Control) -> dict[str, Any] | None:
    deadline = time.monotonic() + _OPENING_SECONDS
    while not (calendar := await control.ask("calendar")) and time.monotonic() < deadline:
        await control.surface.ask("nextFrame")
    return dict(calendar) if calendar else None


async def _turn_to(inputs: Inputs, control: Control, calendar: dict[str, Any], day: date) -> dict[str, Any]:
    """Learns what each arrow does by trying it: from the left to go back, and from the right to go on."""
    months_moved: dict[int, int] = {}
    for _ in range(_MOST_TURNS):
        distance = day.year * 12 + day.month - 1 - calendar["month"]
        if distance == 0:
            return calendar
        arrows = calendar["arrows"]
        helpful = [at for at, moved in months_moved.items() if abs(distance - moved) < abs(distance)]
        untried = [at for at in range(len(arrows)) if at not in months_moved][:: -1 if distance > 0 else 1]
        untried.sort(key=lambda at: not re.search("next" if distance > 0 else "prev", arrows[at].get("name", ""), re.I))
        if not (helpful or untried):
            break
        at = max(helpful, key=lambda at: abs(months_moved[at])) if helpful else untried[0]
        await inputs.mouse.click_on(inputs.part_of(control, arrows[at]))
        await control.surface.ask("settle", 1000, 1, True)
        turned = await _opened(control)
        if turned is None or turned["month"] is None or len(turned["arrows"]) != len(arrows):
            break
        months_moved[at], calendar = turned["month"] - calendar["month"], turned
    raise ActionFailed(f"{control} is read-only, and its calendar could not be turned to {day:%Y-%m}", sent=True)


def _holding(control: Control, value: str, shown: str = "") -> Claim:
    def fault(held: Reading) -> str:
        return "" if same_value(value, held.text) else f"it holds {held}, not {quote(shown or value)}"

    return Claim(control, fault, typed=value)
