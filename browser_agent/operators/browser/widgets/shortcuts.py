"""The keys that belong to the browser rather than the page. Sent to a page, they would do nothing."""

import re
from collections.abc import Sequence

from browser_agent.core.actions import Back, CloseTab, Forward, NewTab, Operation, Reload, SwitchTab
from browser_agent.core.playwright_terms import PRIMARY

_ADDRESS_BAR = ({PRIMARY, "KeyL"}, {"Alt", "KeyD"}, {"F6"})
_SHORTCUTS: list[tuple[set[str], Operation]] = [
    *((keys, Back()) for keys in ({"Alt", "ArrowLeft"}, {PRIMARY, "["}, {"BrowserBack"})),
    *((keys, Forward()) for keys in ({"Alt", "ArrowRight"}, {PRIMARY, "]"}, {"BrowserForward"})),
    *((keys, Reload()) for keys in ({"F5"}, {PRIMARY, "F5"}, {PRIMARY, "KeyR"}, {PRIMARY, "Shift", "KeyR"})),
    *((keys, NewTab()) for keys in ({PRIMARY, "KeyT"}, {PRIMARY, "KeyN"})),
    *((keys, CloseTab()) for keys in ({PRIMARY, "KeyW"}, {PRIMARY, "F4"})),
]


def opens_address_bar(keys: Sequence[str]) -> bool:
    return set(keys) in _ADDRESS_BAR


def browser_shortcut(keys: Sequence[str], current: int, tabs: int) -> Operation | None:
    """What the browser would do with these keys, given the current tab's index and the number of tabs."""
    pressed = set(keys)
    if pressed in ({PRIMARY, "Tab"}, {PRIMARY, "PageDown"}, {PRIMARY, "Alt", "ArrowRight"}):
        return SwitchTab(number=(current + 1) % tabs + 1)
    if pressed in ({PRIMARY, "Shift", "Tab"}, {PRIMARY, "PageUp"}, {PRIMARY, "Alt", "ArrowLeft"}):
        return SwitchTab(number=(current - 1) % tabs + 1)
    if len(keys) == 2 and keys[0] == PRIMARY and tabs > 1 and re.fullmatch("Digit[1-9]", keys[1]):
        return SwitchTab(number=tabs if keys[1] == "Digit9" else int(keys[1][-1]))
    return next((action for shortcut, action in _SHORTCUTS if shortcut == pressed), None)
