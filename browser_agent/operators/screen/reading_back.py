"""Whether a field or a box on a screen took what it was given. Raises `ActionFailed` if it is seen not to have."""

from __future__ import annotations

import re

from browser_agent.core.actions import Type
from browser_agent.core.errors import ActionFailed
from browser_agent.core.results import Effect
from browser_agent.core.targets import Element
from browser_agent.core.text import quote

from .aiming import Aimed, Spot
from .effects import Baseline
from .likeness import can_be_read, is_reading_of, shows_typed, skeleton
from .pixels import Box, change_between, holds, ink_in, middle, size_of, tiles_of, union
from .reading import DOUBTFUL, Reading

_LINES_OF_A_WINDOW = 3
_NARROWEST_LETTER = 3
"""In pixels."""
_A_WORD = re.compile(r"[^\W\d_]{3}")


def after_typing(
    action: Type, aimed: Aimed, before: Baseline, effect: Effect, reading: Reading | None
) -> tuple[Effect, str]:
    """Returns the effect, and what to tell of it."""
    if reading is None:
        return effect, ""
    text, is_hidden = action.text, action.origins or aimed.is_password
    field = aimed.at.field if aimed.at and action.replace and is_one_line(text) else None
    if aimed.at and field and not is_hidden and (held := _held(text, aimed.at, field, reading)):
        value, is_right = held
        if not is_right:
            raise ActionFailed(f"{field.target} now holds {quote(value)}", sent=True)
        return effect.model_copy(update={"value": text}), "it holds that text"
    if text.strip() and (effect.changed is False or (effect.changed is None and len(text) > 1)):
        raise ActionFailed("nothing changed on the screen, so no field is seen to have taken it", sent=True)
    if field and is_hidden and reading.is_by_ocr and _has_lost_letters(text, field, reading):
        raise ActionFailed(f"{field.target} holds fewer characters than were typed", sent=True)
    if is_hidden or not (is_one_line(text) and skeleton(text)):
        return effect, ""
    return effect, _seen_anywhere(text, before, reading)


def is_one_line(text: str) -> bool:
    """A line break or a tab may take the focus elsewhere, so that the text cannot be read back."""
    return not set(text) & set("\n\t")


def _seen_anywhere(text: str, before: Baseline, reading: Reading) -> str:
    changed = change_between(before.frame.image, reading.frame.image).tiles
    touched = [each.value or each.name for each in reading.elements if tiles_of(reading.box_of(each)) & changed]
    if skeleton(text) in skeleton("".join(touched)):
        return "the screen shows it"
    may_be_there = any(shows_typed(line, text) for line in touched) or _is_written(text, before.reading, reading)
    if before.is_unseen and reading.is_by_ocr and not may_be_there:
        raise ActionFailed("the screen changed, but the text is not seen on it", sent=True)
    return "the screen changed, but the text cannot be read there"


def after_ticking(at: Spot, wanted: bool | None, effect: Effect, reading: Reading) -> Effect:
    now = _now_at(at, reading)
    if wanted is not None and now and now.checked != wanted:
        raise ActionFailed(f"{at.target} is still {'off' if wanted else 'on'}", sent=True)
    return effect.model_copy(update={"checked": now and now.checked})


def _held(text: str, at: Spot, field: Element, reading: Reading) -> tuple[str, bool] | None:
    """What the field shows, and whether that is `text`. None if it cannot be told."""
    now = _now_at(at, reading)
    if now and now.control:  # the device's own word
        return now.value or "", now.value == text or (not text and now.value in now.aliases)
    if now and now.value == "":
        return "", not skeleton(text)
    box = reading.box_of(field)
    inside = [each for each in reading.elements if not each.editable and holds(box, middle(reading.box_of(each)))]
    words = inside[:1] + [each for each in inside[1:] if DOUBTFUL not in each.looks and len(each.name) > 1]  # no icons
    read = " ".join(each.name for each in words)
    if not words and skeleton(text) and ink_in(reading.frame.image.crop(box)) is None:
        return "", False
    if not (words and can_be_read(text)) or _is_dots(read) or (text and not skeleton(text)):
        return None
    is_cut = _fills(union(map(reading.box_of, words)), box) and 2 < len(read) < len(text)
    return read, is_reading_of(text, read, only_its_end=is_cut)


def _fills(ink: Box, field: Box) -> bool:
    """As a text does that is too long for it. Some toolkits scroll by a few letters at once."""
    return size_of(field)[0] - size_of(ink)[0] < min(2.5 * size_of(field)[1], size_of(field)[0] / 3)


def _has_lost_letters(text: str, field: Element, reading: Reading) -> bool:
    """For a secret, which is not read back. Its letters or dots take room."""
    box = reading.box_of(field)
    ink = ink_in(reading.frame.image.crop(box))
    return bool(ink and not _fills(ink, box) and size_of(ink)[0] < _NARROWEST_LETTER * len(text))


def _is_written(text: str, before: Reading | None, now: Reading) -> bool:
    """Whether something new may stand for it: dots, a sum or another script. A window that is drawn brings more."""
    earlier = {each.ref for each in before.everything} if before else set()
    fresh = [each for each in (*now.elements, *now.unread) if each.ref not in earlier and not each.editable]
    if not can_be_read(text):
        return bool(fresh)
    words = [each for each in fresh if _A_WORD.search(each.name) and DOUBTFUL not in each.looks]
    return len(words) < min(len(fresh), _LINES_OF_A_WINDOW)


def _is_dots(text: str) -> bool:
    return len(text) > 1 and len(set(text)) <= 2 and not any(map(str.isalnum, text))


def _now_at(spot: Spot, reading: Reading) -> Element | None:
    """The same control, whose name may have gone with its hint, and which a keyboard may have pushed up."""
    alike = [each for each in reading.sure if spot.element and each.role == spot.element.role]
    focused = [each for each in alike if each.focused and each.editable]
    return next(iter(focused or [each for each in alike if holds(reading.box_of(each), spot.pixel)]), None)
