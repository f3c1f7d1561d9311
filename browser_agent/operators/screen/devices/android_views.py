"""The view hierarchy that `uiautomator dump` writes, as elements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from browser_agent.core.targets import Element
from browser_agent.operators.screen.pixels import Box, Pixel, area, fractions

from .device import Views

Node = ElementTree.Element
_ROLES = {
    "EditText": "textbox", "AutoCompleteTextView": "textbox", "CheckBox": "checkbox", "RadioButton": "radio",
    "Switch": "switch", "ToggleButton": "switch", "Button": "button",
}  # fmt: skip
_BLIND_SHARE = 0.05


def read_views(dump: str, size: Pixel) -> Views | None:
    """None if the dump failed, as it does while the screen moves."""
    try:
        root = ElementTree.fromstring(dump[max(0, dump.find("<hierarchy")) :])
    except ElementTree.ParseError:
        return None
    elements = [each for node in root for each in _elements(node, size, root, None)]
    mute_leaves = (_box(node) for node in root.iter("node") if not (len(node) or _words(node) or _is_field(node)))
    return Views(elements, [box for box in mute_leaves if area(box) > _BLIND_SHARE * size[0] * size[1]])


def _elements(node: Node, size: Pixel, parent: Node, clickable: Node | None) -> Iterator[Element]:
    """`clickable` is the nearest ancestor that takes taps, as a list's row does for its texts."""
    role, text, described = _role(node), node.get("text", ""), node.get("content-desc", "")
    is_field, is_tick = role == "textbox", _is(node, "checkable")
    if area(_box(node)) > 0 and (text or described or is_field or is_tick or _is(node, "clickable")):
        beside = [
            words
            for other in (parent if clickable is None else clickable).iter("node")
            if other is not node and (words := _words(other))
        ]
        hint = node.get("hint", "")
        names = [hint, described, _label_before(node, parent)] if is_field else [text, described]
        if is_tick and not any(names):
            names = [*beside[:1]]
        name, *aliases = list(dict.fromkeys(filter(None, names))) or [""]
        key = node.get("resource-id", "").rpartition("/")[2]
        if name or not any(map(_words, node.iter("node"))) or is_field:
            yield Element(
                ref=f"{role} {name} {_box(node)}",
                role=role,
                name=name,
                found_by="beside" if is_tick and not (text or described) else "",
                # Before Android 14, the hint of an empty field is given as its text.
                aliases=(*aliases, *([text] if is_field and text and not name else ())),
                key=key,
                kind="password" if _is(node, "password") else "text" if is_field else "",
                holds="text" if is_field else "tick" if is_tick else "",
                control=is_field or is_tick or _is(node, "clickable"),
                editable=is_field,
                disabled=node.get("enabled") == "false",
                focused=_is(node, "focused"),
                checked=_is(node, "checked") if is_tick else None,
                value=("" if text == hint else text) if is_field else None,
                cells=tuple(beside) if len(beside) <= 6 else (),
                box=fractions(_box(node), size),
            )
    for child in node:
        yield from _elements(child, size, node, node if _is(node, "clickable") else clickable)


def _label_before(field: Node, parent: Node) -> str:
    siblings = list(parent)
    before = siblings[: siblings.index(field)][-1:]
    return next((_words(each) for each in before if _role(each) == "generic"), "")


def _role(node: Node) -> str:
    kind = node.get("class", "")
    known = next((role for ending, role in _ROLES.items() if kind.endswith(ending)), None)
    return known or ("checkbox" if _is(node, "checkable") else "button" if _is(node, "clickable") else "generic")


def _is_field(node: Node) -> bool:
    return _role(node) == "textbox"


def _words(node: Node) -> str:
    return "" if _is_field(node) else node.get("text") or node.get("content-desc", "")


def _is(node: Node, state: str) -> bool:
    return node.get(state) == "true"


def _box(node: Node) -> Box:
    left, top, right, bottom = map(int, re.findall(r"-?\d+", node.get("bounds") or "0 0 0 0"))
    return left, top, right, bottom
