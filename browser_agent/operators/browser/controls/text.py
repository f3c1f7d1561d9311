"""Text fields, and editors of code and rich text."""

from __future__ import annotations

import re
from dataclasses import replace

from browser_agent.core.actions import Type
from browser_agent.core.field_formats import as_hinted, dates_in
from browser_agent.core.names import reads_as
from browser_agent.core.playwright_terms import PRIMARY
from browser_agent.core.text import quote
from browser_agent.core.values import holds_typed, same_value
from browser_agent.operators.browser.page.elements import Focus

from .control import Claim, Control, Reading
from .dates import confirm_in_calendar
from .inputs import Inputs

# Typed key by key, an editor would indent after these, or close them.
_EDITOR_WOULD_ADD = re.compile(r"""[\n\t(\[{"'`<]|^\s""")


async def enter_text(inputs: Inputs, control: Control, text: str, action: Type, focus: Focus) -> Claim | None:
    before = await control.read() or Reading()
    is_editor = control.element.holds == "editor"
    if not focus.multiline:
        text = as_hinted(text.replace("\n", " "), before.hint)  # as a paste does: Enter would submit half the text
    if action.replace and (before.text or before.remote):
        await inputs.press(PRIMARY, "KeyA")
        await control.surface.ask("ensureSelected")
        if not text:
            await inputs.press("Backspace")
    if is_editor and text and (before.remote or _EDITOR_WOULD_ADD.search(text)):
        await inputs.state.keyboard.check_origin(inputs.tab, action.origins)
        if not await control.surface.ask("paste", text):
            await inputs.state.keyboard.insert(inputs.tab, text)
    else:
        await inputs.state.keyboard.type(inputs.tab, text, focus, at_once=action.paste, origins=action.origins)
    if not (text or action.replace):
        return None
    was_empty = not (before.remote or re.search(r"[^\W_]", before.text))
    whole = action.replace or was_empty or (not before.remote and before.selected == before.text)
    private = focus.password or action.origins is not None

    def fault(held: Reading) -> str:
        if action.origins is not None:  # before Enter or a button can put that form into an address
            inputs.state.scope.redactor.hide_as_rewritten(text, held.text)
        if _holds_all(text, held, is_editor) if whole else _holds_part(text, held, before):
            return ""
        return "it does not hold what was typed" if private else f"it holds {held}, not {quote(text, 200)}"

    async def mend_date() -> None:
        """A picker that rewrites its field after each key accepts the whole date, or else its digits alone."""
        for digits_alone in (False, True):
            held = await control.read()
            if not (held and held.focused and fault(held)):
                await confirm_in_calendar(inputs, control, text)
                return
            await inputs.press(PRIMARY, "KeyA")
            for key in ("Backspace", "Home") if digits_alone else ():
                await inputs.press(key)
            again = re.sub(r"\D", "", text) if digits_alone else text
            await inputs.state.keyboard.type(inputs.tab, again, focus, at_once=not digits_alone, origins=action.origins)
            await control.commit()

    if action.replace and not is_editor and dates_in(text):
        return Claim(control, fault, finish=mend_date, typed=text)
    if is_editor and whole:
        return Claim(
            control, fault, read=lambda: _read_editor(inputs, control, text), typed="" if before.remote else text
        )
    return Claim(control, fault, typed="" if before.remote else text)


def _holds_all(text: str, held: Reading, is_editor: bool) -> bool:
    if same_value(text, held.text, decimal_mark=held.decimal_mark, keeps_indentation=is_editor):
        return True
    completed = held.selected and same_value(text, held.text.removesuffix(held.selected))
    return bool(completed) or (bool(held.code) and same_value(text, held.code)) or _became_tags(text, held)


def _became_tags(text: str, held: Reading) -> bool:
    tags = [tag for tag in re.split(r"\s*[,;]\s*", text.strip()) if tag]
    shown = [*held.entries, held.text]
    whole = any(reads_as(entry, text) for entry in held.entries) and not held.text
    return bool(tags and held.entries) and (whole or all(any(reads_as(each, tag) for each in shown) for tag in tags))


def _holds_part(text: str, held: Reading, before: Reading) -> bool:
    if held.remote:  # only the line at the caret is sure to be in view
        return "".join(text.strip().rpartition("\n")[2].split()) in "".join(held.text.split())
    changed = held.text != before.text or same_value(text, before.selected)
    return (changed and holds_typed(text, held.text)) or _became_tags(text, held)


async def _read_editor(inputs: Inputs, control: Control, text: str) -> Reading | None:
    """An editor may draw only the lines in view. It gives all of them when asked to copy."""
    held = await control.read()
    if held is None or not held.focused or not (held.remote or len(held.text) < len(text) > 500):
        return held
    await inputs.press(PRIMARY, "KeyA")
    copied = await control.surface.ask("copy")
    await inputs.press("ArrowRight")
    return replace(held, text=copied)
