"""Reads 03/04/2024 one way, or refuses it."""

from __future__ import annotations

import contextlib
import re
from datetime import date

from browser_agent.core.actions import Type
from browser_agent.core.errors import ActionFailed
from browser_agent.core.field_formats import DATE_HINT
from browser_agent.core.text import quote

from .control import Control, Reading

_NUMERIC = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4})( .+)?|(\d\d)()(\d\d)((?:19|20)\d\d)()")


async def in_iso(control: Control, text: str, action: Type, locale: str | None) -> str:
    """Text that is no such date, or that goes into a field which takes any text, is left as it is."""
    if not (found := _NUMERIC.fullmatch(text.replace(",", "").strip())):
        return text
    first, separator, second, year, time = found.groups()[:5] if found[1] else found.groups()[5:]
    field = control.element
    is_native = field.kind in ("date", "datetime-local")
    hint = "" if is_native else (await control.read() or Reading()).hint
    if not is_native and (time or not (field.holds == "date" or not field.editable or DATE_HINT.fullmatch(hint))):
        return text
    readings = {True: _day(year, second, first), False: _day(year, first, second)}
    days = set(filter(None, readings.values()))
    day_first = await control.surface.ask("dayComesFirst", locale) if locale and action.dates != "field" else None
    if day_first is None and separator == "." and readings[True] and not hint.lower().startswith("m"):
        day_first = True
    if day_first is None and len(days) > 1:
        if action.dates == "locale":
            ways = " or ".join(sorted(map(str, days)))
            raise ActionFailed(f"{quote(text)} can be read two ways. Write {ways}, or set a locale", sent=True)
        if not is_native:
            return text
        day_first = await control.surface.ask("fieldsShowDayFirst")
    if not days:
        return text
    if (day := days.pop() if day_first is None else readings[day_first]) is None:
        raise ActionFailed(f"{quote(text)} is no date in {locale}. Write it like {days.pop()}", sent=True)
    return f"{day}{time or ''}"


def _day(year: str, month: str, day: str) -> date | None:
    with contextlib.suppress(ValueError):
        return date(int(year), int(month), int(day))
    return None
