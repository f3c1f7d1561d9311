"""The redactor knows a secret only as it is spelt, and OCR may spell it otherwise, find it on two lines, or miss it."""

from __future__ import annotations

from collections.abc import Sequence

from browser_agent.core.redactor import Redactor
from browser_agent.core.targets import Element

from .likeness import secret_in, wrapped_secrets
from .pixels import Box, Pixel, fractions, in_pixels, overlap
from .reading import DOUBTFUL, UNREAD


def veiled(
    elements: Sequence[Element], echoes: Sequence[tuple[Box, str]], size: Pixel, redactor: Redactor
) -> list[Element]:
    """With a stand-in for each text that shows a secret, and an element of that name for each of its `echoes`."""
    if not (redactor.has_secrets or echoes):
        return list(elements)
    pieces = {each.name: stand_in for each, stand_in in wrapped_secrets(elements, redactor.on_screen).items()}
    for box, stand_in in echoes:
        touched = [each for each in elements if overlap(box, in_pixels(each.box, size))]
        texts = [each.value if each.editable else each.name for each in touched]
        pieces |= {text: stand_in for text in texts if text and len(text) > 1 and not any(redactor.spans(text))}

    def veil(text: str) -> str:
        return pieces.get(text) or (text if any(redactor.spans(text)) else secret_in(text, redactor.on_screen) or text)

    return [
        *(
            each.model_copy(
                update={
                    "name": veil(each.name),
                    "value": each.value and veil(each.value),
                    "cells": tuple(map(veil, each.cells)),
                }
            )
            for each in elements
        ),
        *(
            Element(ref="", role="text", name=stand_in, looks=(DOUBTFUL, UNREAD), box=fractions(box, size))
            for box, stand_in in echoes
        ),
    ]
