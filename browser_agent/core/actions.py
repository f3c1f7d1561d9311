"""Everything an agent can do, each defined once. Prompts, validation, recordings and tool schemas derive from here."""

from __future__ import annotations

import json
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from .keys import key_names
from .targets import Data, Place, Target
from .text import quote, shorten

Keys = Annotated[tuple[str, ...], Field(min_length=1)]
Direction = Literal["up", "down", "left", "right"]
REVEALS: dict[str, Direction] = {"up": "down", "down": "up", "left": "right", "right": "left"}
"""The side that a swipe in each direction brings into view."""


class BaseAction(Data):
    kind: str

    def __str__(self) -> str:
        words = [self.kind.replace("_", " ")]
        for name, value in self:
            if name in ("at", "to") and value is not None:
                words.append(f"{name} {value}")
            elif name in ("text", "url", "option", "answer", "question", "reason") and value:
                words.append(quote(value))
            elif name in ("keys", "files"):
                words.append("+".join(value))
            elif name in ("direction", "number") and value:
                words.append(str(value))
        return " ".join(words)

    def aimed_at(self, target: Target | None) -> str:
        """For a person who is asked to allow it."""
        return f"{self} on {target}" if target and str(target) not in str(self) else str(self)


class Click(BaseAction):
    """Click."""

    kind: Literal["click"] = "click"
    at: Place
    to_be_checked: bool | None = Field(default=None, exclude=True)
    """For a checkbox: click only if it is not like this already."""


class DoubleClick(BaseAction):
    """Double-click."""

    kind: Literal["double_click"] = "double_click"
    at: Place


class RightClick(BaseAction):
    """Open the context menu."""

    kind: Literal["right_click"] = "right_click"
    at: Place


class MiddleClick(BaseAction):
    """Click with the middle button."""

    kind: Literal["middle_click"] = "middle_click"
    at: Place


class Hover(BaseAction):
    """Rest the pointer there."""

    kind: Literal["hover"] = "hover"
    at: Place


class Drag(BaseAction):
    """Press, move and release the mouse."""

    kind: Literal["drag"] = "drag"
    at: Place
    to: Place
    side: Literal["before", "after"] | None = None
    """In a list: on which side of `to` it must end up."""


class Type(BaseAction):
    """Type into the given field, or else the focused one. A final newline presses Enter."""

    kind: Literal["type"] = "type"
    text: str = Field(max_length=1_000_000)
    at: Place | None = None
    replace: bool = False
    paste: bool = Field(default=False, exclude=True)
    """Insert all but the last character at once. For a field that is known to need no key events."""
    is_last: bool = Field(default=False, exclude=True)
    """No action follows that would take the focus away, so do that for a moment, to see the value that stays."""
    dates: Literal["field", "locale", "locale if set"] = Field(default="field", exclude=True)
    """What says whether 03/04/2024 is in March: the field's own order for a model, and the locale for a user."""
    origins: tuple[str, ...] | None = Field(default=None, exclude=True)
    """Set by the gate for a secret: the only origins whose fields may receive it."""


class Select(BaseAction):
    """Choose an entry of a list by its text. It opens, searches and scrolls the list itself."""

    kind: Literal["select"] = "select"
    at: Place
    option: str
    remove: bool = False
    """Takes the entry out of a list of several choices, or a tag out of its field."""
    containing: bool = Field(default=False, exclude=True)
    """Whether `option` may be a part of the entry's text."""
    keeps: tuple[str, ...] = Field(default=(), exclude=True)
    """Entries that must still be chosen afterwards."""
    or_type: bool = Field(default=False, exclude=True)
    """Whether a field that takes free text may be left with `option` as that."""

    def __str__(self) -> str:
        return f"remove {quote(self.option)} from {self.at}" if self.remove else super().__str__()


class Upload(BaseAction):
    """Give permitted files to the file chooser that a click there opens."""

    kind: Literal["upload"] = "upload"
    files: Annotated[tuple[str, ...], Field(min_length=1)]
    at: Place | None = None


class KeyAction(BaseAction):
    keys: Keys

    @property
    def names(self) -> list[str]:
        """One name for each key, however it was spelt: ["Control", "a"]."""
        return key_names(self.keys)


class Hotkey(KeyAction):
    """Press a key or a combination."""

    kind: Literal["hotkey"] = "hotkey"


class KeyDown(KeyAction):
    """Hold keys down."""

    kind: Literal["key_down"] = "key_down"


class KeyUp(KeyAction):
    """Let held keys go."""

    kind: Literal["key_up"] = "key_up"


class Scroll(BaseAction):
    """Turn the wheel to reveal that side, over the given place or the middle of the page."""

    kind: Literal["scroll"] = "scroll"
    direction: Direction
    at: Place | None = None
    pixels: int | None = Field(default=None, gt=0)


class Navigate(BaseAction):
    """Open an http or https address in this tab."""

    kind: Literal["navigate"] = "navigate"
    url: str


class Back(BaseAction):
    """Go back."""

    kind: Literal["back"] = "back"


class Forward(BaseAction):
    """Go forward."""

    kind: Literal["forward"] = "forward"


class Reload(BaseAction):
    """Reload the page."""

    kind: Literal["reload"] = "reload"


class NewTab(BaseAction):
    """Open a tab."""

    kind: Literal["new_tab"] = "new_tab"
    url: str | None = None


class SwitchTab(BaseAction):
    """Show the tab with that number, counted from 1."""

    kind: Literal["switch_tab"] = "switch_tab"
    number: int = Field(ge=1)


class CloseTab(BaseAction):
    """Close this tab."""

    kind: Literal["close_tab"] = "close_tab"


class AnswerDialog(BaseAction):
    """Accept or dismiss the browser's open alert, confirm or prompt."""

    kind: Literal["answer_dialog"] = "answer_dialog"
    accept: bool
    text: str | None = None

    def __str__(self) -> str:
        return f"{'accept' if self.accept else 'dismiss'} the dialog"


class LongPress(BaseAction):
    """Touch and hold."""

    kind: Literal["long_press"] = "long_press"
    at: Place
    seconds: float = Field(default=1, gt=0, le=10)


class Swipe(BaseAction):
    """Slide a finger from one place to another."""

    kind: Literal["swipe"] = "swipe"
    at: Place
    to: Place


class Home(BaseAction):
    """Go to the home screen."""

    kind: Literal["home"] = "home"


class OpenApp(BaseAction):
    """Open an app, by its name or its package."""

    kind: Literal["open_app"] = "open_app"
    text: str = Field(min_length=1, max_length=255)


class Wait(BaseAction):
    """Wait until the page changes."""

    kind: Literal["wait"] = "wait"
    seconds: float = Field(default=5, ge=0, le=60)
    until: str | None = Field(default=None, exclude=True)
    """Text that the built-in model has seen appear."""
    check: str | None = Field(default=None, exclude=True)
    """The step that waited or checked, for a recording to repeat."""
    subject: Target | None = Field(default=None, exclude=True)
    """The element that it was about."""


class Read(BaseAction):
    """Get the text of the whole page, which saves scrolling through it. A long page has several parts."""

    kind: Literal["read"] = "read"
    part: int = Field(default=1, ge=1)


class Find(BaseAction):
    """Scroll to the next place that shows this text."""

    kind: Literal["find"] = "find"
    text: str = Field(min_length=1, max_length=1000)
    backwards: bool = Field(default=False, exclude=True)


class Note(BaseAction):
    """Keep a fact that you will need later. Old screenshots and page texts are dropped, and notes are not."""

    kind: Literal["note"] = "note"
    text: str = Field(min_length=1)


class CallTool(BaseAction):
    """Call one of the tools that the user has listed, with an object of arguments."""

    kind: Literal["call_tool"] = "call_tool"
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    keep_as: str | None = Field(default=None, pattern=r"^\w+$")
    """The variable that holds the result. Default: result1, result2 and so on."""

    def __str__(self) -> str:
        return f"call {self.name}({shorten(json.dumps(self.arguments, ensure_ascii=False)[1:-1], 300)})"


class Finished(BaseAction):
    """The task is done. Give the answer if it asked for one."""

    kind: Literal["finished"] = "finished"
    answer: str | None = None


class CallUser(BaseAction):
    """Ask the user for what only they can supply."""

    kind: Literal["call_user"] = "call_user"
    question: str = ""


class GiveUp(BaseAction):
    """The task cannot be done. Say why."""

    kind: Literal["give_up"] = "give_up"
    reason: str = ""


Pointing = Click | DoubleClick | RightClick | MiddleClick | Hover
Browsing = Navigate | Back | Forward | Reload | NewTab | SwitchTab | CloseTab
OnAPhone = LongPress | Swipe | Home | OpenApp
Studying = Read | Find | Note
Operation = (
    Pointing
    | Drag
    | Type
    | Select
    | Upload
    | Hotkey
    | KeyDown
    | KeyUp
    | Scroll
    | Browsing
    | AnswerDialog
    | OnAPhone
    | Wait
    | Studying
    | CallTool
)
Terminal = Finished | CallUser | GiveUp
Action = Annotated[Operation | Terminal, Field(discriminator="kind")]

OPERATIONS: frozenset[type[BaseAction]] = frozenset(get_args(Operation)) - {*get_args(OnAPhone | Studying), CallTool}
"""What a browser does."""
BY_KIND: dict[str, type[BaseAction]] = {
    action.model_fields["kind"].default: action for action in get_args(Operation | Terminal)
}


def place_of(action: BaseAction, field: str = "at") -> Place | None:
    place: Place | None = getattr(action, field, None)
    return place
