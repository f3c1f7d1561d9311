"""What to remember of a step's effect, and whether a later effect is the same."""

from __future__ import annotations

import re

from browser_agent.core.actions import Click, Operation, Select, Type
from browser_agent.core.results import Effect
from browser_agent.core.targets import Target
from browser_agent.core.text import fold, quote

from .recording import Expectation
from .templates import Values, path_expression, path_of, same_value

_LINES = 2
_SPECIAL_FIELDS = {"password", "date", "time", "datetime-local", "month", "week", "color"}
_CLOSING = re.compile(
    r"(close|dismiss)( (this )?(banner|dialog|pop-?up|notice|message|notification|offer))?"
    r"|no,? thanks?( you)?|not now|(maybe )?later|got it!?|skip( tour)?|[x×✕✖]"
)
_AGREEING = re.compile(
    r"(i )?(accept|agree|allow|ok|okay|reject|decline|continue|understand)( (all|cookies|and close))*"
)
_CONSENT = re.compile(r"\b(uses?|using|accept|allow|all) cookies\b|cookie (policy|settings|consent|notice)|gdpr", re.I)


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
        error_page=effect.status >= 400,
    )
    if isinstance(action, Type) and not action.text.endswith("\n"):
        # The field itself is the effect. Suggestions depend on the text, and are checked by the step that uses one.
        verbatim = effect.value == values.fill(action.text)
        return expected.model_copy(
            update={"verbatim": verbatim, "field": effect.field if effect.field in _SPECIAL_FIELDS else ""}
        )
    if isinstance(action, Select) and effect.field:
        expected = expected.model_copy(update={"field": effect.field})
    appears = telling_lines(effect, values, varying=varying)
    gone = [pattern for line in effect.vanished if (pattern := values.line_pattern(line))]
    own_row = [line for line in gone if target and line in target.within]
    vanishes = () if effect.left_the_page else own_row[:1] or ([] if appears or varying else gone[:1])
    expected = expected.model_copy(update={"appears": appears, "vanishes": tuple(vanishes)})
    if expected == Expectation() or (expected.value is not None and not appears):
        # The step showed no message, so remember whether a request was accepted and the page changed.
        expected = expected.model_copy(
            update={"requests": effect.requested and not effect.refused, "changes": effect.mutated}
        )
    calm = expected != Expectation() and not (effect.left_the_page or effect.refused or _alerts(effect))
    return expected.model_copy(update={"calm": calm})


def _alerts(effect: Effect) -> list[str]:
    return [line for line, rank in zip(effect.appeared, effect.ranks, strict=True) if rank < 0]


def telling_lines(effect: Effect, values: Values, *, varying: bool) -> tuple[str, ...]:
    """Messages and headings say how a step went. The rest of a new page or a list is data, and may change."""
    ranked = [
        [line for line, rank in zip(effect.appeared, effect.ranks, strict=True) if max(rank, 0) == each]
        for each in range(4)
    ]
    messages, subheadings, plain, data = ranked
    lines = messages or ([] if varying and len(subheadings) > 1 else subheadings)
    if not (lines or effect.url or effect.tab):
        lines = plain if len(plain) <= (_LINES if varying else 2 * _LINES) else []
        lines = lines or [line for line in data if values.task_says(line)]
    patterns = dict.fromkeys(filter(None, map(values.line_pattern, lines)))
    return tuple(sorted(patterns, key=lambda pattern: not re.search(r"[^\W\d]", pattern))[:_LINES])


def dismisses_a_banner(action: Operation, effect: Effect) -> bool:
    """Such a step is skipped when its banner is absent, so a step that does real work must never pass for one."""
    if not (isinstance(action, Click) and isinstance(action.at, Target) and effect.vanished):
        return False
    if effect.left_the_page or effect.appeared or action.at.container in ("row", "listitem", "article"):
        return False
    name = fold(action.at.name)
    about_consent = any(map(_CONSENT.search, effect.vanished))
    if effect.in_overlay:
        return about_consent or bool(_CLOSING.fullmatch(name) or _AGREEING.fullmatch(name))
    return bool(
        (about_consent and _AGREEING.fullmatch(name))
        or (_CLOSING.fullmatch(name) and (about_consent or name != "close"))
    )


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
    if (expected.url or expected.reloaded) and effect.status >= 400 and not expected.error_page:
        return "a page, not an error"
    if expected.download and not effect.download:
        return "a download"
    if expected.value is not None and not (
        effect.value is not None and same_value(values.fill(expected.value), effect.value, expected.verbatim)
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
    if expected.requests and (effect.refused or not effect.requested):
        return "a request to be sent and accepted"
    news = [line for line in _alerts(effect) if not any(values.fits_line(each, line) for each in expected.appears)]
    if expected.calm and (effect.refused or news):
        return "no error and no alert"
    return "the page to change" if expected.changes and not effect.mutated else None


def account_of(effect: Effect) -> str:
    said = [f"now at {path_of(effect.url)}"] if effect.url else []
    said += [f"a dialog that says {quote(effect.dialog.message)}"] if effect.dialog else []
    said += ["the site answered with an error"] if effect.refused or effect.status >= 400 else []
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
