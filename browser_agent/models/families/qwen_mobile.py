"""Qwen-VL's `mobile_use` tool, which takes the place of `computer_use` on a phone."""

from __future__ import annotations

from typing import Any

from browser_agent.core.actions import Action

from .family import Picture
from .replies import build

ACTIONS = {
    "click": "tap `coordinate`",
    "long_press": "hold `coordinate` for `time` seconds",
    "swipe": "from `coordinate` to `coordinate2`",
    "type": "type `text` into the focused field",
    "key": "press the key in `text`, such as volume_up or power",
    "system_button": "press `button`",
    "open": "open the app named in `text`",
}
ARGUMENTS = {
    "coordinate2": {"type": "array", "description": "(x, y) where a swipe ends"},
    "button": {"type": "string", "enum": ["Back", "Home", "Menu", "Enter"]},
}


def action_of(arguments: dict[str, Any], picture: Picture) -> Action | None:
    """None for an action that a computer has too."""
    match arguments.get("action"):
        case "long_press":
            seconds = arguments.get("time")
            held = min(seconds, 10) if isinstance(seconds, int | float) and seconds >= 1 else None
            return build("long_press", at=picture.pair(arguments.get("coordinate")), seconds=held)
        case "swipe":
            start, end = (picture.pair(arguments.get(name)) for name in ("coordinate", "coordinate2"))
            return build("swipe", at=start, to=end)
        case "system_button":
            button = str(arguments.get("button")).lower()
            return build(button) if button in ("back", "home") else build("hotkey", keys=[button])
        case "open":
            return build("open_app", text=arguments.get("text"))
    return None
