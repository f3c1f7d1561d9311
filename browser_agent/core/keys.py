"""From keys as models and people write them, to names that belong to no operator."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .errors import ActionFailed
from .text import quote

MODIFIERS = ("Control", "Command", "Super", "Primary", "Alt", "Shift")
"""Super is the Windows key. Primary is Command on a Mac, and Control elsewhere."""
SHORTCUT_MODIFIERS = ("Control", "Command", "Primary")
_NAMES = {
    "Control": "ctrl control ctl controlleft",
    "Command": "cmd command meta ⌘",
    "Super": "win windows super metaleft",
    "Primary": "primary controlormeta",
    "Alt": "alt option opt ⌥ altleft",
    "Shift": "shift ⇧ shiftleft",
    "Enter": "enter return kpenter",
    "Escape": "esc escape",
    "Tab": "tab",
    "Space": "space spacebar",
    "Backspace": "backspace",
    "Delete": "delete del",
    "Insert": "insert ins",
    "Home": "home",
    "End": "end",
    "PageUp": "pageup pgup prior",
    "PageDown": "pagedown pgdn pgdown next",
    "ArrowUp": "up arrowup uparrow ↑",
    "ArrowDown": "down arrowdown downarrow ↓",
    "ArrowLeft": "left arrowleft leftarrow ←",
    "ArrowRight": "right arrowright rightarrow →",
    **{key: key.lower() for key in ("ShiftRight", "ControlRight", "AltRight", "MetaRight", "ScrollLock", "Pause")},
    "PrintScreen": "printscreen prtsc",
    "CapsLock": "capslock",
    "ContextMenu": "contextmenu menu apps",
    "BrowserBack": "browserback",
    "BrowserForward": "browserforward",
    "+": "plus add",
    "-": "minus subtract",
    "=": "equal equals",
    ",": "comma",
    ".": "period dot",
    "/": "slash",
}
_KEYS = {alias: key for key, aliases in _NAMES.items() for alias in aliases.split()}


PHONE_KEYS = ("back", "home", "menu", "power", "lock", "mute", "volumeup", "volumedown")


def phone_key(words: Sequence[str]) -> str | None:
    """The one of `PHONE_KEYS` that "Back", "volume up" or "volume_up" names."""
    name = re.sub("[ _-]", "", "".join(words)).lower()
    return name if name in PHONE_KEYS else None


def split_keys(combination: str) -> tuple[str, ...]:
    """The words of "ctrl a", "Ctrl+Shift+Z", "ctrl-a" or "ctrl++"."""
    combination = re.sub(r"(?i)\b(ctrl|control|cmd|alt|shift|meta|win|super)-(?=.)", r"\1+", combination)
    words = re.findall(r"[^\s+]+|(?:^|(?<=\+))\+$|(?<=\s)\+$", combination.strip())
    return tuple(words) or ((" ",) if combination == " " else ())


def key_names(words: Sequence[str]) -> list[str]:
    """Modifiers first. A letter is in lower case unless it stands alone as a capital."""
    spelled = "\n".join(words)
    # "page down" and "arrow left" arrive as two words.
    spelled = re.sub(
        r"(?i)\b(page|arrow|caps)\n(up|down|left|right|lock)\b|\b(up|down|left|right)\n(arrow)\b", _joined, spelled
    )
    keys = [_key_name(word, alone=len(words) == 1) for word in spelled.split("\n")]
    return sorted(keys, key=lambda key: key not in MODIFIERS)


def selects_all(words: Sequence[str]) -> bool:
    return not phone_key(words) and key_names(words) in ([modifier, "a"] for modifier in SHORTCUT_MODIFIERS)


def is_enter(words: Sequence[str]) -> bool:
    return not phone_key(words) and key_names(words) == ["Enter"]


def _joined(found: re.Match[str]) -> str:
    return found[0].replace("\n", "")


def _key_name(word: str, *, alone: bool) -> str:
    plain = re.sub(r"(?<=\w)[ _-](?=\w)", "", word).lower()
    if word == " ":
        return "Space"
    if plain in _KEYS:
        return _KEYS[plain]
    if alone and re.fullmatch("[A-Z]", word):
        return word
    if re.fullmatch("(key)?[a-z]|(digit)?[0-9]", plain):
        return plain[-1]
    if re.fullmatch("f([1-9]|1[0-2])|[!-~]", plain):
        return plain.upper()
    raise ActionFailed(f"there is no key called {quote(word)}")
