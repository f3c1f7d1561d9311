"""A recording as a plain Playwright test. Every text from a page or a task is written as a string literal."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any

from browser_agent.core import actions
from browser_agent.core.errors import SettingsError
from browser_agent.core.field_formats import FORMATS, as_value
from browser_agent.core.placeholders import PLACEHOLDER, placeholder
from browser_agent.core.playwright_terms import Wording, playwright_keys, recipe
from browser_agent.core.targets import Target

from . import export_helpers
from .recording import RecordedStep, Recording
from .templates import path_expression

_CALLS = {
    "click": "click(",
    "double_click": "dblclick(",
    "hover": "hover(",
    "right_click": 'click(button="right", ',
    "middle_click": 'click(button="middle", ',
}
_HISTORY = {"back": "go_back", "forward": "go_forward", "reload": "reload"}
_HELPERS = {
    "as_words": (),
    "as_line": (),
    "expect_line": ("as_words", "as_line", "re", "expect"),
    "answering": ("as_words", "as_line", "re", "contextlib", "Dialog"),
    "accepted": ("contextlib", "Response"),
}
_SURELY_WHOLE = 150  # a recording keeps only the start of a long line


def export(recording: Recording, name: str, url: str | None, values: Mapping[str, str]) -> str:
    """Addresses are relative to `url`, or else to pytest's --base-url. Values not given come from the environment."""
    _check_tied_values(recording, values)
    writer = _Writer(url, values)
    body = [f"page.goto({writer.address(recording.start)})"] if recording.start else []
    for index, step in enumerate(recording.steps):
        body += writer.step(step, recording.steps[index + 1 :])
    code = "".join(f"    {line}\n" for line in [literal(recording.task), *body])
    function = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_").removeprefix("test_") or "recording"
    return f"{_preamble(writer.needs)}\n\ndef test_{function}(page: Page) -> None:\n{code}"


def _check_tied_values(recording: Recording, values: Mapping[str, str]) -> None:
    steps = "".join(step.model_dump_json() for step in recording.steps)
    for name in recording.unmet_ties(values):
        if name in values or placeholder(name) in steps:
            raise SettingsError(
                f"This recording holds only for the {name} that it was made with. Give that with --var."
            )


def _preamble(needs: set[str]) -> str:
    """The imports and the helpers for the names that the test uses."""
    needs = needs.union(*(_HELPERS.get(name, ()) for name in needs))
    modules = [f"import {name}" for name in ("contextlib", "os", "re") if name in needs]
    if "contextlib" in needs:
        modules.append("from collections.abc import Iterator")
    names = [name for name in ("Dialog", "Page", "Response", "expect") if name in {"Page", *needs}]
    playwright = [f"from playwright.sync_api import {', '.join(names)}"]
    if "accepted" in needs:
        playwright.append("from playwright.sync_api import TimeoutError as PlaywrightTimeout")
    constants = [f"NUMBER = {literal(export_helpers.NUMBER)}"] if "as_words" in needs else []
    head = "\n\n".join("\n".join(block) for block in (modules, playwright, constants) if block) + "\n"
    return "\n\n".join(
        [head, *(inspect.getsource(getattr(export_helpers, name)) for name in _HELPERS if name in needs)]
    )


def literal(value: Any) -> str:
    if isinstance(value, str):
        return (
            '"'
            + "".join(
                f"\\{char}" if char in '"\\' else char if char.isprintable() else ascii(char)[1:-1] for char in value
            )
            + '"'
        )
    return repr(value)


class _Writer:
    def __init__(self, url: str | None, values: Mapping[str, str]) -> None:
        self.needs: set[str] = set()
        self._url = url
        self._values = values

    def step(self, step: RecordedStep, later: tuple[RecordedStep, ...]) -> list[str]:
        lines = list(self._action(step))
        expected = step.expect
        if expected.tab == "opened" and not isinstance(step.action, actions.NewTab):
            lines = [*_within("page.context.expect_page() as opened", lines), "page = opened.value"]
        elif expected.tab == "closed":
            waiting = [] if isinstance(step.action, actions.CloseTab) else _within('page.expect_event("close")', lines)
            lines = [*(waiting or lines), "page = page.context.pages[-1]"]
        if expected.download:
            lines = _within("page.expect_download()", lines)
        if expected.dialog is not None and lines and (answers := self._dialog_answers(expected.dialog, later)):
            self.needs.add("answering")
            lines = _within(f"answering(page, {', '.join(answers)})", lines)
        loads = (expected.url or expected.reloaded) and not (expected.tab or expected.error_page)
        if lines and not expected.appears and (expected.requests or loads):
            self.needs.add("accepted")
            lines = _within("accepted(page)", lines)
        if step.optional and isinstance(target := actions.place_of(step.action), Target):
            return [f"if {self.locator(target)}.is_visible():", *(f"    {line}" for line in lines)]
        return [*lines, *self._checks(step)]

    def _action(self, step: RecordedStep) -> Iterator[str]:
        action, place = step.action, actions.place_of(step.action)
        target = place if isinstance(place, Target) else step.focus
        on = self.locator(target) if target else ""
        match action:
            case actions.Click() if step.expect.checked is not None and target and target.role != "button":
                yield f"{on}.{'check' if step.expect.checked else 'uncheck'}()"
            case (
                actions.Click() | actions.DoubleClick() | actions.RightClick() | actions.MiddleClick() | actions.Hover()
            ):
                assert target
                if isinstance(action, actions.Hover):  # a menu that opens on hover closes if the page scrolls later
                    yield f"""{on}.evaluate("element => element.scrollIntoView({{block: 'center'}})")"""
                yield from _measured(on, target, "box")
                yield f"{on}.{(_CALLS[action.kind] + _position(target, 'position', 'box')).removesuffix(', ')})"
            case actions.Drag(at=Target() as start, to=Target() as end):
                yield from (*_measured(on, start, "box"), *_measured(self.locator(end), end, "end"))
                positions = _position(start, "source_position", "box") + _position(end, "target_position", "end")
                yield f"{on}.drag_to({self.locator(end)}, {positions}steps=10)"
            case actions.Type():
                yield from self._typing(action, step, on)
            case actions.Select() if step.expect.field:
                yield f"{on}.click()"
                if step.expect.field == "searchable list":
                    yield f"{on}.press_sequentially({self.text(action.option)})"
                yield f'page.get_by_role("option", name={self.text(action.option)}, exact=True).click()'
            case actions.Select():
                yield f"{on}.select_option(label={self.text(action.option)})"
            case actions.Upload():
                files = f"[{', '.join(map(self.text, action.files))}]"
                if on:
                    yield from (
                        *_within("page.expect_file_chooser() as chooser", [f"{on}.click()"]),
                        f"chooser.value.set_files({files})",
                    )
            case actions.Hotkey():
                yield f"{on or 'page.keyboard'}.press({literal('+'.join(playwright_keys(action.keys)))})"
            case actions.KeyDown() | actions.KeyUp():
                yield from (
                    f"page.keyboard.{action.kind.removeprefix('key_')}({literal(key)})"
                    for key in playwright_keys(action.keys)
                )
            case actions.Scroll():
                distance = (action.pixels or 500) * (1 if action.direction in ("down", "right") else -1)
                if on:
                    yield f"{on}.hover()"
                yield f"page.mouse.wheel{(0, distance) if action.direction in ('up', 'down') else (distance, 0)}"
            case actions.Navigate() | actions.NewTab():
                if isinstance(action, actions.NewTab):
                    yield "page = page.context.new_page()"
                if action.url:
                    yield f"page.goto({self.address(action.url)})"
            case actions.SwitchTab():
                yield f"page = page.context.pages[{action.number - 1}]"
            case actions.CloseTab():
                yield "page.close()"
            case actions.Back() | actions.Forward() | actions.Reload():
                yield f"page.{_HISTORY[action.kind]}()"

    def _typing(self, action: actions.Type, step: RecordedStep, on: str) -> Iterator[str]:
        text = self.text(action.text.removesuffix("\n"))
        if not on:
            yield f"page.keyboard.type({text})"
        elif step.expect.field in FORMATS or getattr(action.at, "role", "") == "slider":
            yield f"{on}.fill({self.text(as_value(step.expect.field, action.text))})"
        elif action.replace and (step.expect.verbatim or step.expect.field == "password"):
            yield f"{on}.fill({text})"
        else:
            if action.replace:
                yield f"{on}.clear()"
            yield f"{on}.press_sequentially({text})"
        if action.text.endswith("\n"):
            yield 'page.keyboard.press("Enter")'

    def _dialog_answers(self, message: str, later: tuple[RecordedStep, ...]) -> list[str]:
        answers = []
        for step in later:
            if not isinstance(answer := step.action, actions.AnswerDialog):
                break
            reply = self.text(answer.text) if answer.accept and answer.text is not None else answer.accept
            answers.append(f"({self.text(message)}, {reply})")
            message = step.expect.dialog or ""
        return answers

    def _checks(self, step: RecordedStep) -> Iterator[str]:
        expected = step.expect
        place = actions.place_of(step.action)
        if expected.url and expected.url != "blank":
            self.needs |= {"re", "expect"}
            yield f"expect(page).to_have_url(re.compile({literal(path_expression(expected.url) + '([?#;].*)?$')}))"
        # A step in a frame may show its effect in the frame or in the page, and a locator looks in one only.
        framed = isinstance(place, Target) and place.frame
        for pattern in () if framed else (*expected.appears, *expected.shows):
            if pattern in expected.appears and len(pattern) < _SURELY_WHOLE:
                self.needs.add("expect_line")
                yield f"expect_line(page, {self.text(pattern)})"
            elif words := max(re.split(r"#[\w,.]*|\s(?=#)", pattern), key=len).strip(" (:$€£"):
                self.needs.add("expect")
                yield f"expect(page.get_by_text({self.text(words)}).filter(visible=True).first).to_be_visible()"

    def locator(self, target: Target) -> str:
        return recipe(target).code(lambda value: self.text(value) if isinstance(value, Wording) else literal(value))

    def address(self, url: str) -> str:
        path = re.sub(r"^<site \d+>", "", url) or "/"
        return self.text(self._url.rstrip("/") + path if self._url and path.startswith("/") else path)

    def text(self, template: str) -> str:
        parts: list[str] = []
        plain, position = "", 0
        for found in PLACEHOLDER.finditer(template):
            plain, position = plain + template[position : found.start()], found.end()
            if found[1] is None or found[1] in self._values:
                plain += self._values[found[1]] if found[1] else "{{"
            else:
                self.needs.add("os")
                if plain:
                    parts.append(literal(plain))
                parts.append(f"os.environ[{literal(found[1])}]")
                plain = ""
        plain += template[position:]
        if plain or not parts:
            parts.append(literal(plain))
        return " + ".join(parts)


def _within(context: str, lines: list[str]) -> list[str]:
    return [f"with {context}:", *(f"    {line}" for line in lines)]


def _measured(locator: str, target: Target, name: str) -> list[str]:
    return [f"{name} = {locator}.bounding_box()"] if target.offset else []


def _position(target: Target, keyword: str, box: str) -> str:
    if not target.offset:
        return ""
    return (
        f'{keyword}={{"x": {box}["width"] * {target.offset[0]:.4f}, "y": {box}["height"] * {target.offset[1]:.4f}}}, '
    )
