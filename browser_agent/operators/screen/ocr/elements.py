"""Labels and fields as the elements that steps and recordings speak of."""

from __future__ import annotations

import math
from collections.abc import Sequence

from browser_agent.core.names import undecorated
from browser_agent.core.targets import Element
from browser_agent.operators.screen.devices.device import Window
from browser_agent.operators.screen.pixels import Box, Pixel, fractions, holds, middle, share_a_line
from browser_agent.operators.screen.reading import DOUBTFUL, ENTERED, OURS, RED, UNREAD

from .fields import Field
from .labels import Label

_GREYED_OUT, _PLAIN = 120, 160
_NEAR = 150
_ANY_KIND = ("button", "link", "tab", "menu", "cell")


def elements_of(
    labels: Sequence[Label], fields: Sequence[Field], windows: Sequence[Window], size: Pixel
) -> list[Element]:
    def window_of(box: Box) -> Window | None:
        return next((window for window in windows if holds(window.box, middle(box))), None)

    def is_behind(label: Label) -> bool:
        return bool((window := places[label]) and (window.is_behind or window.is_ours))

    places = {label: window_of(label.box) for label in labels}
    in_front = {undecorated(label.text) for label in labels if not is_behind(label)}
    entered = {label for field in fields for label in field.contents}
    hints = {field.name for field in fields if holds(field.box, middle(field.name.box))}
    elements = []
    for label in labels:
        row = [
            each
            for each in labels
            if each is not label and places[each] is places[label] and share_a_line(each.box, label.box)
        ]
        is_ours = bool((window := places[label]) and window.is_ours)
        marks = {DOUBTFUL: not label.is_sure, ENTERED: label in entered, OURS: is_ours}
        marks |= {RED: label.is_red, UNREAD: not label.text}
        elements.append(
            Element(
                ref="",
                role="text",
                name=label.text,
                looks=(*_ANY_KIND, *(mark for mark, applies in marks.items() if applies)),
                landmarks=("choices",),
                disabled=label not in hints and _is_greyed_out(label, labels),
                covered=is_behind(label) and undecorated(label.text) in in_front,  # the active window's is meant
                cells=tuple(
                    each.text for each in sorted(row, key=lambda each: abs(each.box[0] - label.box[0])) if each.is_sure
                ),
                box=fractions(label.box, size),
            )
        )
    for field in fields:
        name = elements[labels.index(field.name)]
        is_read = field.contents and all(each.is_sure for each in field.contents[:1])
        value = (
            ""
            if field.is_empty
            else " ".join(each.text for each in field.contents if each.is_sure)
            if is_read
            else None
        )
        looks = tuple(mark for mark in (DOUBTFUL, OURS) if mark in name.looks)
        own = {"role": "textbox", "kind": "text", "holds": "text", "editable": True, "value": value, "looks": looks}
        elements.append(
            name.model_copy(update={**own, "landmarks": (), "disabled": False, "box": fractions(field.box, size)})
        )
    return elements


def _is_greyed_out(label: Label, labels: Sequence[Label]) -> bool:
    """Paler than its neighbours. In a window that lacks the focus, all may be pale."""
    return label.contrast < _GREYED_OUT and any(
        each.contrast > _PLAIN and math.dist(middle(each.box), middle(label.box)) < _NEAR for each in labels
    )
