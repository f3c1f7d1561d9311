"""Browser widgets that a screenshot does not show or the mouse cannot work: dialogs, lists and the bars.

Each is drawn on the screenshot, and turns the clicks and keys that it receives into a plain action. They hold no
reference to the page and never change, so an action can be interpreted, refused, and leave nothing behind.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from browser_agent.core.actions import (
    AnswerDialog,
    Click,
    DoubleClick,
    Find,
    Hotkey,
    Hover,
    Navigate,
    Operation,
    Scroll,
    Select,
    Type,
    Upload,
    Wait,
    place_of,
)
from browser_agent.core.errors import ActionFailed
from browser_agent.core.playwright_terms import PRIMARY, playwright_keys
from browser_agent.core.results import Dialog
from browser_agent.core.targets import Target
from browser_agent.core.text import fold, quote
from browser_agent.operators.browser.page.frames import Box

from .drawing import ACCENT, BORDER, FAINT, INK, DialogLayout, ListLayout, Painter, inside
from .list_entries import Option, pick

Position = tuple[float, float] | None


@dataclass(frozen=True)
class Response:
    widget: Widget | None = None
    """What stays open."""
    action: Operation | None = None
    """What to do in the page, if anything."""
    message: str = ""


def _keys(action: Operation) -> list[str]:
    return playwright_keys(action.keys) if isinstance(action, Hotkey) else []


@dataclass(frozen=True)
class TextEntry:
    """A one-line field whose content starts out selected."""

    text: str = ""
    selected: bool = True

    def after(self, action: Operation) -> TextEntry | None:
        if isinstance(action, Type):
            return TextEntry(("" if self.selected or action.replace else self.text) + action.text.rstrip("\n"), False)
        if (keys := _keys(action)) == [PRIMARY, "KeyA"]:
            return replace(self, selected=True)
        if keys in (["Backspace"], ["Delete"]):
            return TextEntry("" if self.selected else self.text[:-1], False)
        return None

    def draw(self, painter: Painter, box: Box) -> None:
        painter.box(box, "#dbeafe" if self.selected and self.text else "white", ACCENT)
        painter.text(box, self.text)


def _submits(action: Operation) -> bool:
    return _keys(action) == ["Enter"] or (isinstance(action, Type) and action.text.endswith("\n"))


@dataclass(frozen=True)
class DialogBox:
    dialog: Dialog
    entry: TextEntry
    screen: tuple[float, float]

    @property
    def note(self) -> str:
        answers = {"alert": "Click OK or press Enter", "prompt": "Type the answer and press Enter, or press Escape"}
        how = answers.get(self.dialog.kind, "Press Enter to accept or Escape to cancel, or click a button")
        return f"A browser dialog is open and says {quote(self.dialog.message, 600)}. {how}."

    @property
    def layout(self) -> DialogLayout:
        return DialogLayout.centred(self.dialog.message, self.screen, with_field=self.dialog.kind == "prompt")

    def respond(self, action: Operation, at: Position) -> Response:
        layout, asks = self.layout, self.dialog.kind == "prompt"
        clicked = at if isinstance(action, Click | DoubleClick) else None
        edited = self.entry.after(action) if asks else None
        if isinstance(action, AnswerDialog):
            return Response(action=action if action.text is not None else self._answer(action.accept, self.entry))
        if isinstance(action, Type) and not asks and action.text.strip():
            raise ActionFailed(f"this dialog takes no text. {self.note.rstrip('.')}")
        if _submits(action) or inside(layout.accept, clicked):
            return Response(action=self._answer(True, edited or self.entry))
        if _keys(action) == ["Escape"] or (self.dialog.kind != "alert" and inside(layout.dismiss, clicked)):
            return Response(action=AnswerDialog(accept=False))
        if edited or inside(layout.box, clicked) or isinstance(action, Wait):
            return Response(replace(self, entry=edited or self.entry), message="The dialog is still open.")
        raise ActionFailed(f"the page is blocked. {self.note.rstrip('.')}")

    def _answer(self, accept: bool, entry: TextEntry) -> AnswerDialog:
        return AnswerDialog(accept=accept, text=entry.text if accept and self.dialog.kind == "prompt" else None)

    def draw(self, painter: Painter) -> None:
        layout = self.layout
        painter.dim()
        painter.box(layout.box, "white", BORDER)
        for box, line in layout.lines:
            painter.text(box, line)
        if self.dialog.kind == "prompt":
            self.entry.draw(painter, layout.field)
        painter.box(layout.accept, ACCENT)
        painter.text(layout.accept, "Leave" if self.dialog.kind == "beforeunload" else "OK", "white", centred=True)
        if self.dialog.kind != "alert":
            painter.box(layout.dismiss, "#f3f4f6", BORDER)
            painter.text(layout.dismiss, "Cancel", centred=True)


@dataclass(frozen=True)
class AddressBar:
    entry: TextEntry
    width: float
    note = "The address bar has the focus. Type an address and press Enter."

    @property
    def box(self) -> Box:
        return 8, 6, self.width - 8, 40

    def respond(self, action: Operation, at: Position) -> Response:
        edited = self.entry.after(action)
        if _submits(action):
            return Response(action=Navigate(url=(edited or self.entry).text))
        if edited or inside(self.box, at):
            return Response(replace(self, entry=edited or self.entry), message="The address bar has the focus.")
        return Response(message="Left the address bar.") if _keys(action) == ["Escape"] else Response(action=action)

    def draw(self, painter: Painter) -> None:
        painter.box((0, 0, self.width, 46), "#e5e7eb")
        self.entry.draw(painter, self.box)


@dataclass(frozen=True)
class FindBar:
    entry: TextEntry
    width: float
    note = "The find bar has the focus. Type the text; Enter goes to the next match, and Escape closes the bar."

    @property
    def box(self) -> Box:
        return max(0, self.width - 320), 6, self.width - 20, 38

    def respond(self, action: Operation, at: Position) -> Response:
        keys, is_for_the_bar = _keys(action), place_of(action) is None or inside(self.box, at)
        if is_for_the_bar and (edited := self.entry.after(action)):
            searches = edited.text and edited.text != self.entry.text
            if searches or (edited.text and _submits(action)):
                return Response(replace(self, entry=edited), Find(text=edited.text[:1000]))
            return Response(replace(self, entry=edited), message="The find bar has the focus.")
        if keys in (["Enter"], ["Shift", "Enter"], ["F3"], [PRIMARY, "KeyG"]) and self.entry.text:
            return Response(self, Find(text=self.entry.text[:1000], backwards="Shift" in keys))
        if inside(self.box, at) or keys == ["Enter"]:
            return Response(self, message="The find bar has the focus.")
        return Response(message="Closed the find bar.") if keys == ["Escape"] else Response(action=action)

    def draw(self, painter: Painter) -> None:
        self.entry.draw(painter, self.box)


@dataclass(frozen=True)
class OptionList:
    """The open list of a select or a datalist, or the permitted files of a file chooser."""

    kind: Literal["select", "datalist", "files"]
    options: Sequence[Option]
    layout: ListLayout
    owner: Target | None = None
    current: int = -1
    first: int = 0
    typed: str = ""

    @property
    def note(self) -> str:
        if self.kind == "datalist":
            return "Suggestions are shown under the field. Click one, or keep typing."
        what = "A list is open" if self.kind == "select" else "The file chooser is open"
        more = (
            f" It has {len(self.options)} entries; scroll it for more." if len(self.options) > self.layout.shown else ""
        )
        return f"{what}. Click an entry, or type its name.{more}"

    def showing(self, index: int) -> OptionList:
        index = max(0, min(index, len(self.options) - 1))
        return replace(self, current=index, first=max(min(self.first, index), index - self.layout.shown + 1))

    def typed_ahead(self, text: str) -> OptionList:
        """A person's keys come one by one. They move the highlight, and start anew once no entry begins so."""
        for typed in (self.typed + text, text):
            for index, option in enumerate(self.options):
                if not option.disabled and fold(option.label).startswith(fold(typed)):
                    return replace(self.showing(index), typed=typed)
        return self

    def respond(self, action: Operation, at: Position) -> Response:
        keys, over = _keys(action), inside(self.layout.box, at)
        steps = {"ArrowDown": 1, "ArrowUp": -1, "PageDown": self.layout.shown, "PageUp": -self.layout.shown}
        if self.kind != "datalist":
            steps |= {"End": len(self.options), "Home": -len(self.options)}
        if at and over and isinstance(action, Click | DoubleClick):
            return self._choose(self.first + self.layout.row_at(at[1]))
        if isinstance(action, Scroll) and (over or self.kind != "datalist"):
            step = max(1, self.layout.shown - 2) * {"down": 1, "up": -1}.get(action.direction, 0)
            first = max(0, min(self.first + step, len(self.options) - self.layout.shown))
            return Response(replace(self, first=first), message="Scrolled the list.")
        if len(keys) == 1 and keys[0] in steps:
            moved = self.showing(self.current + steps[keys[0]])
            return Response(moved, message=f"Highlighted {quote(self.options[moved.current].label)}.")
        if keys in (["Enter"], ["Tab"]) and self.current >= 0:
            return self._choose(self.current)
        if keys == ["Escape"]:
            return Response(message="Closed the list.")
        return Response(action=action) if self.kind == "datalist" else self._capture(action, keys, at)

    def _capture(self, action: Operation, keys: list[str], at: Position) -> Response:
        """An open list takes all typing, and a click outside it only closes it."""
        if isinstance(action, Type) and (action.at is None or at):
            return self._choose(pick(self.options, action.text, by_prefix=True))
        if len(keys) == 1 and keys[0].startswith(("Key", "Digit")):
            order = [*range(self.current + 1, len(self.options)), *range(self.current + 1)]
            found = (index for index in order if fold(self.options[index].label).startswith(keys[0][-1].lower()))
            moved = self.showing(next(found, self.current))
            return Response(moved, message=f"Highlighted {quote(self.options[moved.current].label)}.")
        if isinstance(action, Hover | Wait) and (at or isinstance(action, Wait)):
            return Response(self, message="The list is still open.")
        return Response(message="Closed the list without choosing.") if at else Response(action=action)

    def _choose(self, index: int) -> Response:
        option = self.options[index]
        if option.disabled:
            raise ActionFailed(f"{quote(option.label)} cannot be chosen")
        if self.owner is None:
            return Response(action=Upload(files=(option.label,)))
        if self.kind == "datalist":
            return Response(action=Type(at=self.owner, text=option.label, replace=True))
        return Response(action=Select(at=self.owner, option=option.unique_name(self.options)))

    def draw(self, painter: Painter) -> None:
        _, top, right, bottom = self.layout.box
        painter.box(self.layout.box, "white", BORDER)
        for row, option in enumerate(self.options[self.first : self.first + self.layout.shown]):
            highlighted = self.first + row == self.current
            if highlighted:
                painter.box(self.layout.row(row), ACCENT)
            colour = "white" if highlighted else FAINT if option.disabled else INK
            painter.text(self.layout.row(row), option.unique_name(self.options), colour)
        if len(self.options) > self.layout.shown:
            unit = (bottom - top) / len(self.options)
            painter.box(
                (right - 7, top + unit * self.first, right - 2, top + unit * (self.first + self.layout.shown)), FAINT
            )


Widget = DialogBox | AddressBar | FindBar | OptionList
