"""What to remember of a step's effect, and whether a later effect is the same."""

from __future__ import annotations

import re

from ..core.actions import Click, Operation, Select, Type
from ..core.results import Effect
from ..core.targets import Target
from ..core.text import fold, quote
from .recording import Expectation
from .templates import Values, path_expression, path_of, same_value

_LINES = 2
_SPECIAL_FIELDS = {"password", "date", "time", "datetime-local", "month", "week", "color"}
_CLOSING = re.compile(r"(close|dismiss|no,? thanks?( you)?|not now|(maybe )?later|got it|skip|[x×✕✖])\b.{0,20}|[×✕✖]")
_AGREEING = re.compile(r"(i )?(accept|agree|allow|ok|okay|reject|decline|continue|understand|only necessary)\b.{0,25}")
_CONSENT = re.compile(r"cookie|consent|gdpr", re.IGNORECASE)


def expectation_of(
    action: Operation, target: Target | None, effect: Effect, values: Values, *, varying: bool
) -> Expectation:
    """`action` is already a template. `varying` says that a variable has been used by now."""
    aimed_by_value = bool(target and values.varies(f"{target.name} {' '.join(target.within)}"))
    expected = Expectation(
        url=effect.url and values.path_pattern(effect.url, last_varies=aimed_by_value),
        tab=effect.tab,
        reloaded=effect.reloaded,
        dialog=effect.dialog and values.line_pattern(effect.dialog.message),
        download=effect.download is not None,
        value=_value(action, effect, values),
        checked=effect.checked,
    )
    if isinstance(action, Type) and not action.text.endswith("\n"):
        # The field itself is the effect. Suggestions depend on the text, and are checked by the step that uses one.
        verbatim = effect.value == values.fill(action.text)
        return expected.model_copy(
            update={"verbatim": verbatim, "field": effect.field if effect.field in _SPECIAL_FIELDS else ""}
        )
    if expected.value is not None:
        return expected
    appears = telling_lines(effect, values, varying=varying)
    gone = [pattern for line in effect.vanished if (pattern := values.line_pattern(line))]
    own_row = [line for line in gone if target and line in target.within]
    vanishes = () if effect.left_the_page else own_row[:1] or ([] if appears or varying else gone[:1])
    expected = expected.model_copy(update={"appears": appears, "vanishes": tuple(vanishes)})
    if expected == Expectation():
        return Expectation(requests=effect.requested, changes=effect.mutated)
    return expected


def telling_lines(effect: Effect, values: Values, *, varying: bool) -> tuple[str, ...]:
    """Messages and main headings say how a step went. The rest of a new page or a list is data, and may change."""
    lines = effect.appeared[: effect.prominent]
    if not lines and not effect.left_the_page and (len(effect.appeared) <= _LINES or not varying):
        lines = effect.appeared
    if not lines and effect.reloaded and len(effect.appeared) <= _LINES:
        lines = effect.appeared
    patterns = dict.fromkeys(filter(None, map(values.line_pattern, lines)))
    return tuple(sorted(patterns, key=lambda pattern: not re.search(r"[^\W\d]", pattern))[:_LINES])


def dismisses_a_banner(action: Operation, effect: Effect) -> bool:
    if not (isinstance(action, Click) and isinstance(action.at, Target) and effect.vanished):
        return False
    if effect.left_the_page or effect.appeared or action.at.container in ("row", "listitem", "article"):
        return False
    name = fold(action.at.name)
    about_consent = any(map(_CONSENT.search, effect.vanished)) and len(effect.vanished) < 20
    return about_consent or bool(_CLOSING.fullmatch(name) or (effect.in_overlay and _AGREEING.fullmatch(name)))


def shortfall(expected: Expectation, effect: Effect, url: str, values: Values) -> str | None:
    """What was expected and did not happen, if anything."""
    if expected.tab != effect.tab:
        return f"a tab to be {expected.tab}" if expected.tab else "to stay in the tab"
    if expected.dialog is None and effect.dialog:
        return "no dialog"
    if expected.dialog is not None and not (
        effect.dialog and (not expected.dialog or values.fits_line(expected.dialog, effect.dialog.message))
    ):
        return f"a dialog that says {quote(values.fill(expected.dialog))}"
    if expected.url and not (
        effect.left_the_page and re.fullmatch(path_expression(expected.url), path_of(effect.url or url))
    ):
        return f"to arrive at {expected.url}"
    if not expected.url and effect.url and path_of(effect.url) != path_of(url):
        return "to stay on the page"
    if expected.reloaded and not (effect.reloaded or effect.url or effect.appeared):
        return "the page to load again"
    if expected.download and not effect.download:
        return "a download"
    if expected.value is not None and not (
        effect.value is not None and same_value(values.fill(expected.value), effect.value)
    ):
        return f"the value {quote(values.fill(expected.value))}"
    if expected.checked is not None and effect.checked != expected.checked:
        return "it to be checked" if expected.checked else "it to be unchecked"
    for patterns, lines, verb in (
        (expected.appears, effect.appeared, "appear"),
        (expected.vanishes, effect.vanished, "go"),
    ):
        for pattern in patterns:
            if not any(values.fits_line(pattern, line) for line in lines):
                return f"{quote(values.fill(pattern))} to {verb}"
    if expected.requests and not effect.requested:
        return "a request to be sent"
    return "the page to change" if expected.changes and not effect.mutated else None


def account_of(effect: Effect) -> str:
    said = [f"now at {path_of(effect.url)}"] if effect.url else []
    said += [f"a dialog that says {quote(effect.dialog.message)}"] if effect.dialog else []
    said += [f"the value {quote(effect.value)}"] if effect.value is not None else []
    said += [f"{quote(line)} appeared" for line in effect.appeared[:3]]
    return ", ".join(said) or ("some other change" if effect.changed else "nothing happened")


def _value(action: Operation, effect: Effect, values: Values) -> str | None:
    entered = action.text if isinstance(action, Type) else action.option if isinstance(action, Select) else None
    if entered is None or effect.value is None or entered.endswith("\n"):
        return None
    if same_value(values.fill(entered), effect.value):
        return entered
    return None if values.varies(entered) else values.lift(effect.value)
