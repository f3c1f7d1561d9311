"""From the calls that GUI models write to actions."""

from __future__ import annotations

import re

from browser_agent.core.actions import Action
from browser_agent.core.keys import split_keys
from browser_agent.core.targets import Point
from browser_agent.core.text import quote

from .calls import Call
from .family import Picture
from .replies import UnusableReply, build

_ALIASES = {
    "click": "left_click left_single",
    "double_click": "left_double left_double_click",
    "right_click": "right_single",
    "middle_click": "",
    "hover": "move_to mouse_move",
    "drag": "select left_drag left_click_drag",
    "scroll": "",
    "type": "",
    "hotkey": "key",
    "key_down": "press",
    "key_up": "release",
    "navigate": "open_url goto",
    "back": "navigate_back go_back",
    "forward": "navigate_forward",
    "reload": "refresh",
    "wait": "",
    "finished": "done",
    "call_user": "",
    "give_up": "fail error_env user_stop",
}
_KINDS = {alias: kind for kind, aliases in _ALIASES.items() for alias in (kind, *aliases.split())}
_ON_A_PHONE = {
    **{name: name for name in ("long_press", "open_app")},
    **dict.fromkeys(("swipe", "drag"), "swipe"),  # which is what these models mean by a drag there
    "press_home": "home",
    "press_back": "back",
}
_WRAPPING = re.compile(r"</?(?:point|bbox)>|<\|\w+\|>|[()\[\],]")


def to_action(call: Call, picture: Picture) -> Action:
    def argument(*names: str) -> str | None:
        return next((call.arguments[name] for name in names if name in call.arguments), None)

    def position(*names: str, optional: bool = False) -> Point | None:
        written = argument(*names)
        if written is None and not optional:
            raise UnusableReply(f"{call.name} needs {names[0]}")
        return None if written is None or (optional and not written.strip()) else _point(written, picture)

    start = ("start_box", "point", "start_point", "box")
    words = argument("content", "text")
    match kind := (_KINDS | _ON_A_PHONE if picture.screen == "phone" else _KINDS).get(call.name):
        case None:
            raise UnusableReply(f"there is no action called {quote(call.name)}")
        case "drag" | "swipe":
            return build(kind, at=position(*start), to=position("end_box", "end_point"))
        case "scroll":
            direction = (argument("direction") or "").strip().lower()
            return build(kind, direction=direction, at=position(*start, optional=True))
        case "type":
            return build(kind, text=words, at=position(*start, optional=True))
        case "hotkey" | "key_down" | "key_up":
            return build(kind, keys=split_keys(argument("key", "keys", "hotkey", "content") or ""))
        case "navigate":
            return build(kind, url=argument("content", "url"))
        case "finished":
            return build(kind, answer=words or None)
        case "call_user":
            return build(kind, question=words)
        case "give_up":
            return build(kind, reason=words)
        case "open_app":
            return build(kind, text=argument("app_name", "content"))
        case "home" | "back" | "forward" | "reload" | "wait":
            return build(kind)
    return build(kind, at=position(*start))


def _point(written: str, picture: Picture) -> Point:
    words = _WRAPPING.sub(" ", written).split()
    if len(words) not in (2, 4) or not all(re.fullmatch(r"-?[0-9]{1,6}(\.[0-9]*)?", word) for word in words):
        raise UnusableReply(f"{quote(written, 40)} is not a position of two or four numbers")
    numbers = [float(word) for word in words]
    return picture.point((numbers[0] + numbers[-2]) / 2, (numbers[1] + numbers[-1]) / 2)
