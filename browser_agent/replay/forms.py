"""What a form holds when it is sent, and what a step does to other fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

from browser_agent.core.evidence import FieldValue
from browser_agent.core.field_formats import dates_in
from browser_agent.core.results import Effect
from browser_agent.core.text import fold, quote

from .patterns import LONGEST, fits, pattern_of
from .story import Story, is_the_value
from .templates import Values

Held = dict[str, bool | str]
TODAY = "<today>"
_MOST_CHANGES = 6
_IN_ROW = " in row "


def by_key(fields: Sequence[FieldValue]) -> dict[str, FieldValue]:
    """A radio button that is not chosen says nothing."""
    keyed, seen = {}, Counter[str]()
    for field in fields:
        key = f"{field.name}{_IN_ROW}{field.row}" if field.row else field.name
        seen[key] += 1
        if field.role != "radio" or field.value:
            keyed[key if seen[key] == 1 else f"{key} ({seen[key]})"] = field
    return keyed


def form_of(effect: Effect, story: Story) -> tuple[Held, list[str]]:
    """The fields that the step sent, and the names of those that other values may change."""
    fields = by_key([field for field in effect.fields_before if field.is_sent])
    ticks_rows = any(field.row and field.value is True and field.ref in story.worked for field in fields.values())
    kept = {
        key: field
        for key, field in fields.items()
        if not field.row or (ticks_rows if field.holds == "tick" and field.value else field.ref in story.worked)
    }
    return _written(kept, story)


def changes_of(effect: Effect, story: Story, *, sent: bool) -> tuple[Held, list[str]]:
    """After a form was sent, only fields that still show an entered value count."""
    before = {field.ref: field.value for field in effect.fields_before}
    filled = {field.name for field in effect.fields_before if field.ref in story.worked and field.is_sent}
    kept = {}
    for key, field in by_key(effect.fields_after).items():
        if field.ref in before:
            counts = before[field.ref] != field.value and field.ref != effect.ref and not (sent or field.row)
        else:
            counts = sent and field.name in filled and not field.row and bool(field.value)
        if counts:
            kept[key] = field
    return _written(kept if len(kept) <= _MOST_CHANGES else {}, story, shown_again=sent)


def _written(fields: Mapping[str, FieldValue], story: Story, *, shown_again: bool = False) -> tuple[Held, list[str]]:
    held: Held = {}
    varying = []
    for key, field in fields.items():
        # A label that nobody has aimed at is the same for any value, even if it reads like one.
        was_set = shown_again or field.ref in story.worked
        if not (name := pattern_of(key, story.values if was_set else story.values.without(story.values.used))):
            continue
        held[name] = value = _value_of(field, story, was_set=was_set)
        is_own = isinstance(value, str) and (value in story.entered or story.values.varies(value))
        has_changed = story.first_held.get(field.ref, field.value) != field.value
        follows = story.subject_varies or (has_changed and story.has_used_a_variable)
        if follows and not is_own and not (field.ref in story.worked and field.holds == "tick"):
            varying.append(name)
    return held, varying


def _value_of(field: FieldValue, story: Story, *, was_set: bool) -> bool | str:
    if isinstance(field.value, bool) or not field.value:
        return field.value
    has_changed = story.first_held.get(field.ref) != field.value
    if (was_set or has_changed) and (entered := story.entry_for(field.value)):
        return entered
    if was_set and len(field.value) <= LONGEST:  # a date that was picked is no passing time
        return story.values.lift(field.value)
    if _is_today(field.value):
        return TODAY
    values = story.values if has_changed or story.subject_varies else story.values.without(story.values.used)
    return pattern_of(field.value, values) or "<any>"


def _is_today(text: str) -> bool:
    """In some time zone."""
    return any(abs((day - date.today()).days) <= 1 for day in dates_in(text))


def difference(wanted: Held, fields: Sequence[FieldValue], values: Values) -> str | None:
    now = by_key(fields)
    matched = set()
    for name, value in wanted.items():
        key = next((key for key in now if fits(name, key, values)), None)
        matched.add(key)
        if key is None and value:
            return f"{quote(values.fill(name))} to be {_said(value, values)}; it is not, or it is missing"
        if key and not _holds(now[key].value, value, values):
            return f"{quote(key)} to be {_said(value, values)}; it is {_said(now[key].value, None)}"
    if any(_IN_ROW in name and value is True for name, value in wanted.items()):
        extra = [key for key, field in now.items() if field.row and field.value is True and key not in matched]
        return f"{quote(extra[0])} to be unticked; it is ticked" if extra else None
    return None


def _holds(held: bool | str, wanted: bool | str, values: Values) -> bool:
    if isinstance(held, bool) or isinstance(wanted, bool):
        return held == wanted
    if wanted == TODAY:
        return _is_today(held)
    exact = values.without(())
    exact.as_recorded = True  # a field's number is never left open
    return is_the_value(values.fill(wanted), held) or (bool(fold(wanted)) and fits(wanted, held, exact))


def _said(value: bool | str, values: Values | None) -> str:
    if isinstance(value, bool):
        return "ticked" if value else "unticked"
    return quote(values.fill(value) if values else value, 200) if value else "empty"
