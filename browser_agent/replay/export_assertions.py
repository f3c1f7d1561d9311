"""A recorded step's outcome, or its check, as Playwright assertions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from browser_agent.core.actions import place_of
from browser_agent.core.errors import SettingsError
from browser_agent.core.placeholders import PLACEHOLDER
from browser_agent.core.targets import Target
from browser_agent.models.steps.model import StepModel
from browser_agent.models.steps.phrases import readings
from browser_agent.models.steps.regions import Place, place_in
from browser_agent.models.steps.statements import NUMBERS, Check
from browser_agent.models.steps.words import Words

from .export_code import Code, escaped, literal, regex_literal, within
from .recording import RecordedStep

_ROLES = {"navigation": "navigation", "header": "banner", "footer": "contentinfo", "sidebar": "complementary"}
_NAMED_ROLES = "button|link|checkbox|radio|switch|tab|heading|option|slider"
_LOOSE = re.compile(r"#[\w,.]*|\s(?=#)")


def around_requests(step: RecordedStep, lines: list[str]) -> list[str]:
    """Waits for the step's first request, and asserts how the site answered it."""
    if step.version_1 and step.version_1.requests:
        test = 'lambda response: response.request.resource_type in ("document", "fetch", "xhr")'
        return [*within(f"page.expect_response({test}) as sent", lines), "assert sent.value.status < 400"]
    if not step.expect.requests:
        return lines
    method, path, status = re.findall(r"^(\S+) (.*?)(?: (\d{3}))?$", step.expect.requests[0])[0]
    part = max(re.split(r"\*|<id>|[^!-~]", path), key=len)
    test = f"lambda response: response.request.method == {literal(method)} and {literal(part)} in response.url"
    verdict = f"== {status}" if status else "< 400"
    return [*within(f"page.expect_response({test}) as sent", lines), f"assert sent.value.status {verdict}"]


def outcome(step: RecordedStep, code: Code) -> Iterator[str]:
    expected, place = step.expect, place_of(step.action)
    if expected.url and expected.url != "blank":
        parts = [{"*": "[^/]*", "<id>": r"[^/]*\d[^/]*"}.get(part) or escaped(part) for part in expected.url.split("/")]
        yield f"expect(page).to_have_url(re.compile({regex_literal('//[^/]+' + '/'.join(parts) + '([?#;]|$)')}))"
    if isinstance(place, Target) and place.frame:  # the effect may show in the frame or in the page
        return
    if step.version_1:
        for pattern in (*step.version_1.appears, *step.version_1.shows):
            if words := max(_LOOSE.split(pattern), key=len).strip(" (:$€£"):
                exact = ", exact=True" * (words == pattern and pattern in step.version_1.appears and len(words) < 150)
                yield _seen(f"page.get_by_text({code.text(words)}{exact})")
    for pattern in (*expected.says, *expected.shows):
        if code.applies(pattern, step.only_with_recorded_values) and not pattern.startswith("<time>"):
            yield _seen(_by_text(pattern, code, whole=pattern not in expected.among_other_text))
    for name, texts in expected.rows.items():
        row = f'page.locator("tr, [role=row], li", has={_by_text(name, code, whole=False)})'
        entered = [text for text in texts if text not in step.only_with_recorded_values and text in expected.sends]
        typed_back = any(text in step.form.values() for name in step.form if " in row " in name for text in entered)
        shown = next((text for text in entered if not re.fullmatch(r"[\d.,]+", code.filled(text))), None)
        yield _seen(row if shown is None or typed_back else f"{row}.get_by_text({code.text(shown)})")
    if isinstance(place, Target) and set(expected.gone) & {place.name, *place.within}:
        yield f"expect({code.locator(place)}).to_be_hidden()"
    for name, value in expected.holds.items():
        if isinstance(value, bool) and name not in step.only_with_recorded_values:
            yield f"expect(page.get_by_label({code.text(name)}, exact=True)).to_be_checked(checked={value})"


def _by_text(pattern: str, code: Code, *, whole: bool) -> str:
    if code.is_literal(pattern):
        return f"page.get_by_text({code.text(pattern)}{', exact=True' * whole})"
    edges = (r"^\s*", r"\s*$") if whole else ("", "")
    return f"page.get_by_text({code.expression(pattern, *edges)})"


def _seen(locator: str) -> str:
    return f"expect({locator}.filter(visible=True).first).to_be_visible()"


def check(step: RecordedStep, code: Code) -> str:
    assert step.check
    wanted = StepModel.steps(step.check)[0].check
    assert wanted
    if line := _check(wanted, step.subject, code):
        return line
    raise SettingsError(f"The step {literal(step.check)} has no twin among Playwright's assertions. Take it out first.")


def _check(check: Check, subject: Target | None, code: Code) -> str | None:
    text, to = check.words.text if check.words else "", "not_to" if check.negated else "to"
    if check.about in ("url", "title"):
        start, end = {"": ("^", "$"), "start": ("^", ""), "end": ("", "$")}.get(check.how, ("", ""))
        edges = ("", r"([?#]|$)" if end else "") if check.about == "url" and text.startswith("/") else (start, end)
        return f"expect(page).{to}_have_{check.about}({code.expression(text, *edges)})"
    place = check.subject and place_in(check.subject)
    on = code.locator(subject) if subject else _region(place, code) if place else _element(check.subject, code)
    if on is None:
        return None
    if check.about == "text":
        ends_in_a_number = text[-1:].isdigit()
        words = (
            code.expression(text, "", r"(?![.,]?\d)")
            if ends_in_a_number and not PLACEHOLDER.search(text)
            else code.text(text)
        )
        if check.subject:
            return f"expect({on}).{to}_contain_text({words})"
        found = f"page.get_by_text({words})"
        return f"expect({found}.filter(visible=True)).to_have_count(0)" if check.negated else _seen(found)
    if check.about == "count":
        return _count(check, "page" if check.subject is None else on, code)
    if check.about in ("value", "entry"):
        if subject and subject.role in ("radio", "checkbox"):
            return f"expect({on}).{to}_be_checked()"
        if subject and subject.role in ("combobox", "listbox"):
            return f'expect({on}.locator("option:checked")).{to}_contain_text([{code.text(text)}])'
        return f"expect({on}).{to}_have_value({code.text(text)})"
    if check.state == "expanded":
        return f'expect({on}).{to}_have_attribute("aria-expanded", "true")'
    return f"expect({on}).{to}_be_{check.state}()"


def _count(check: Check, on: str, code: Code) -> str | None:
    assert check.things and check.words
    word, things = check.words.text.lower(), check.things.shape.lower()
    number = (
        str(NUMBERS.index(word))
        if word in NUMBERS
        else word
        if word.isdigit()
        else f"int({code.text(check.words.text)})"
    )
    if things in ("row", "rows"):
        counted: str | None = f'{on}.get_by_role("row").filter(has=page.locator("td, [role=cell], [role=gridcell]"))'
    elif things in ("item", "items"):
        counted = f'{on}.get_by_role("listitem")'
    else:
        counted = _element(check.things.part(re.sub("(?<=x)es$|s$", "", check.things.shape)), code)
        counted = counted and on + counted.removeprefix("page")
    if counted and check.how in ("", "exactly"):
        return f"expect({counted}).{'not_' * check.negated}to_have_count({number})"
    at = f"{number} - 1" if check.how in ("at least", "fewer than", "less than") else number
    is_there = (check.how in ("at least", "more than")) != check.negated
    return counted and f"expect({counted}.nth({at})).{'to' if is_there else 'not_to'}_be_visible()"


def _region(place: Place, code: Code) -> str | None:
    text = place.name and f"page.get_by_text({code.text(place.name.text)}{', exact=True' * (not place.containing)})"
    if place.kind == "row":
        found = f'page.locator("tr, [role=row], li, article", has={text})' if text else 'page.locator("tbody tr")'
    elif place.kind == "section":
        found = f'page.locator("section, fieldset, details, [role=region]", has={text}).last'
    else:
        found = f'page.get_by_role("{_ROLES.get(place.kind, place.kind)}")' + (f".filter(has={text})" if text else "")
    return found + (".last" if place.ordinal == -1 else f".nth({place.ordinal - 1})" if place.ordinal else "")


def _element(phrase: Words | None, code: Code) -> str | None:
    """One that was not there, so that only its words are known."""
    if phrase is None:
        return "page"
    name = min((reading.name for reading in readings(phrase) if not reading.where), key=len, default=None)
    if role := re.search(rf"(?i)\b({_NAMED_ROLES})$", phrase.shape):
        named = f", name={code.text(name)}, exact=True" if name else ""
        return f'page.get_by_role("{role[1].lower()}"{named})'
    is_placed = any(reading.where for reading in readings(phrase))
    return f"page.get_by_text({code.text(name)}, exact=True)" if name and not is_placed else None
