"""A recording as a plain Playwright test."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator, Mapping

from browser_agent.core import actions
from browser_agent.core.errors import SettingsError
from browser_agent.core.field_formats import FORMATS, as_value, dates_in
from browser_agent.core.placeholders import names_in, placeholder
from browser_agent.core.playwright_terms import playwright_keys
from browser_agent.core.targets import Target

from . import export_assertions as assertions
from .export_code import Code, literal, within
from .recording import RecordedStep, Recording
from .templates import Values

_CALLS = {
    "click": "click(",
    "double_click": "dblclick(",
    "hover": "hover(",
    "right_click": 'click(button="right", ',
    "middle_click": 'click(button="middle", ',
}
_HISTORY = {"back": "go_back", "forward": "go_forward", "reload": "reload"}


def export(recording: Recording, name: str, url: str | None, values: Mapping[str, str]) -> str:
    """Addresses are relative to `url`, or else to pytest's --base-url. Values not given come from the environment."""
    if recording.screen:
        raise SettingsError(f"This recording was made on a {recording.screen}, and Playwright drives only browsers.")
    _check_tied_values(recording, values)
    given = {name: value for name, value in values.items() if name in names_in(recording.task)}
    as_recorded = recording.made_with in ("", Values(recording.task, given).fingerprint)
    writer = _Writer(url, values, as_recorded=as_recorded)
    body = [f"page.goto({writer.address(recording.start)})"] if recording.start else []
    for index, step in enumerate(recording.steps):
        body += writer.step(step, recording.steps[index + 1 :])
    code = "".join(f"    {line}\n" for line in [literal(recording.task), *body])
    function = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_").removeprefix("test_") or "recording"
    return f"{_imports(body)}\n\ndef test_{function}(page: Page) -> None:\n{code}"


def _check_tied_values(recording: Recording, values: Mapping[str, str]) -> None:
    steps = "".join(step.model_dump_json() for step in recording.steps)
    for name in recording.unmet_ties(values):
        if name in values or placeholder(name) in steps:
            raise SettingsError(
                f"This recording holds only for the {name} that it was made with. Give that with --var."
            )


def _imports(body: list[str]) -> str:
    names = {node.id for node in ast.walk(ast.parse("\n".join(body))) if isinstance(node, ast.Name)}
    modules = "".join(f"import {name}\n" for name in ("os", "re") if name in names)
    return f"{modules}{modules and chr(10)}from playwright.sync_api import Page{', expect' * ('expect' in names)}\n"


class _Writer(Code):
    def step(self, step: RecordedStep, later: tuple[RecordedStep, ...]) -> list[str]:
        if step.check:
            return [assertions.check(step, self)]
        lines = list(self._action(step))
        expected = step.expect
        if expected.tab == "opened" and not isinstance(step.action, actions.NewTab):
            lines = [*within("page.context.expect_page() as opened", lines), "page = opened.value"]
        elif expected.tab == "closed":
            waiting = [] if isinstance(step.action, actions.CloseTab) else within('page.expect_event("close")', lines)
            lines = [*(waiting or lines), "page = page.context.pages[-1]"]
        if expected.download:
            lines = within("page.expect_download()", lines)
        if expected.dialog is not None and lines:
            answers = list(itertools.takewhile(lambda each: isinstance(each.action, actions.AnswerDialog), later))
            lines = self._answering(step, answers, lines)
            for answer in answers:
                lines = assertions.around_requests(answer, lines)
        lines = lines and assertions.around_requests(step, lines)
        if step.optional and isinstance(target := actions.place_of(step.action), Target):
            return [f"if {self.locator(target)}.is_visible():", *(f"    {line}" for line in lines)]
        return [*lines, *assertions.outcome(step, self)]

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
            case actions.Select(remove=True) | actions.CallTool():
                raise SettingsError(f"The step ({action}) has no twin among Playwright's actions. Take it out first.")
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
                        *within("page.expect_file_chooser() as chooser", [f"{on}.click()"]),
                        f"chooser.value.set_files({files})",
                    )
            case actions.Hotkey():
                yield f"{on or 'page.keyboard'}.press({literal('+'.join(playwright_keys(action.keys)))})"
            case actions.KeyDown() | actions.KeyUp():
                yield from (
                    f"page.keyboard.{action.kind.removeprefix('key_')}({literal(key)})"
                    for key in playwright_keys(action.keys)
                )
            case actions.Find():
                yield f"page.get_by_text({self.text(action.text)}).first.scroll_into_view_if_needed()"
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
            # Only the recorded value says which way 03/04/2024 was read.
            written = step.expect.value if len(dates_in(action.text.split(" ")[0])) > 1 else None
            yield f"{on}.fill({self.text(written or as_value(step.expect.field, action.text))})"
        elif action.replace and (step.expect.verbatim or step.expect.field == "password"):
            yield f"{on}.fill({text})"
        else:
            if action.replace:
                yield f"{on}.clear()"
            yield f"{on}.press_sequentially({text})"
        if action.text.endswith("\n"):
            yield 'page.keyboard.press("Enter")'

    def _answering(self, step: RecordedStep, answers: list[RecordedStep], lines: list[str]) -> list[str]:
        """A dialog that says something else is dismissed, and so fails the test."""
        branches, tests = [], []
        for asking, answering in zip([step, *answers], answers, strict=False):
            answer = answering.action
            assert isinstance(answer, actions.AnswerDialog)
            message = asking.expect.dialog or "<any>"
            message = message.replace("#", "<any>") if asking.version_1 else message
            is_plain = self.is_literal(message)
            test = (
                f"dialog.message == {self.text(message)}"
                if is_plain
                else f"{self.expression(message)}.match(dialog.message)"
            )
            tests.append(test)
            if answer.accept:
                branches.append(
                    f"dialog.accept({'' if answer.text is None else self.text(answer.text)}) if {test} else "
                )
        if not answers:
            return lines
        handler = f"lambda dialog: {''.join(branches)}dialog.dismiss()"
        last = ["dialog = asked.value", f"assert {tests[0]}"]
        if len(answers) == 1:
            return [f'page.once("dialog", {handler})', *within('page.expect_event("dialog") as asked', lines), *last]
        waiting = within(f'page.expect_event("dialog", lambda dialog: bool({tests[-1]}))', lines)
        return [f'page.on("dialog", answer := {handler})', *waiting, 'page.remove_listener("dialog", answer)']


def _measured(locator: str, target: Target, name: str) -> list[str]:
    return [f"{name} = {locator}.bounding_box()"] if target.offset else []


def _position(target: Target, keyword: str, box: str) -> str:
    if not target.offset:
        return ""
    return (
        f'{keyword}={{"x": {box}["width"] * {target.offset[0]:.4f}, "y": {box}["height"] * {target.offset[1]:.4f}}}, '
    )
