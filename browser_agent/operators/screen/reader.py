"""A `PageReader` for a screen: the device's own views first, and OCR for the rest."""

from __future__ import annotations

import asyncio
import itertools
import math
import re
import time
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from PIL import Image

from browser_agent.core.capabilities import Scope
from browser_agent.core.errors import TargetError, missing_extra
from browser_agent.core.names import undecorated
from browser_agent.core.targets import Element, Target
from browser_agent.core.text import fold

from . import targets
from .devices.device import Window
from .likeness import secret_in, wrapped_secrets
from .link import Link
from .pixels import Pixel, change_between, holds, in_pixels, middle
from .reading import DOUBTFUL, ENTERED, Reading
from .watch import Frame, Watch

if TYPE_CHECKING:
    from .ocr.scanner import Scanner

_RESTLESS_SECONDS = 0.5
"""How long a reading serves while only a clock or a video changes."""
_SAME_PLACE = 5
_A_STEP = re.compile(r"\b(wait (for|until)|expect|check that|verify)\b[^\"“]*[\"“]", re.IGNORECASE)


def has_ocr() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


class ScreenReader:
    def __init__(self, link: Link, watch: Watch) -> None:
        self.scope = Scope()
        self._link, self._watch = link, watch
        self._scanner: Scanner | None = None
        self._last: Reading | None = None
        self._good_until = 0.0
        self._refs = map(str, itertools.count(1))

    def forget(self) -> None:
        """After an input, which may move the focus with no pixel to show for it."""
        self._good_until = 0

    async def read(self, frame: Frame | None = None) -> Reading:
        frame = frame or await self._link.call(self._watch.look)
        last = self._last
        if last and self._good_until and last.frame.looks_like(frame):
            # A caret may have hidden a letter beside it.
            is_still = not (
                frame.restless or last.frame.restless or change_between(last.frame.image, frame.image).carets
            )
            if is_still or time.monotonic() < self._good_until:
                return last
        elements = await self._elements(frame.image)
        self._last = Reading(frame, tuple(self._with_ref(each, frame.image.size) for each in self._veiled(elements)))
        self._good_until = time.monotonic() + _RESTLESS_SECONDS
        return self._last

    async def find(self, text: str = "", role: str = "", near: str = "") -> list[Element]:
        return [
            each
            for each in (await self.read()).elements
            if role in ("", each.role)
            and (
                any(
                    fold(text) in form
                    for name in (each.name, *each.aliases)
                    for form in (fold(name), undecorated(name))
                )
                if text
                else DOUBTFUL not in each.looks
            )
        ]

    async def resolve(self, target: Target) -> Element:
        return targets.resolve(target, await self.read(), self.scope.redactor)

    async def text(self, *, entries: bool = True) -> str:
        """A line that quotes a check, as a terminal's command line does, is no evidence for that check."""
        reading = await self.read()
        if not entries:
            return "\n".join(line for line in reading.lines if not _A_STEP.search(line))
        said = (each.value if each.editable else each.name for each in reading.sure if ENTERED not in each.looks)
        return "\n".join(filter(None, said))

    async def doubtful_text(self) -> str:
        return "\n".join((await self.read()).doubtful_lines)

    async def wait_for_change(self, seconds: float) -> bool:
        deadline, changes = time.monotonic() + seconds, self._watch.changes
        while self._watch.changes == changes and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
            await self._link.call(self._watch.look)
        return self._watch.changes != changes

    async def _elements(self, image: Image.Image) -> Sequence[Element]:
        views, windows = await self._link.call(lambda device: (device.views(), device.windows()))
        if views and not (views.blind and has_ocr()):
            return views.elements
        if not has_ocr():
            raise TargetError(f"the device gave no view hierarchy. {missing_extra('Reading pixels', 'ocr')}")
        read = await asyncio.to_thread(self._by_ocr, image, windows)
        if views is None:
            return read
        known = [in_pixels(each.box, image.size) for each in views.elements if each.name or each.editable]
        places = {each: middle(in_pixels(each.box, image.size)) for each in read}
        unseen = [each for each, place in places.items() if any(holds(box, place) for box in views.blind)]
        return [*views.elements, *(each for each in unseen if not any(holds(box, places[each]) for box in known))]

    def _by_ocr(self, image: Image.Image, windows: Sequence[Window]) -> list[Element]:
        from .ocr.elements import elements_of
        from .ocr.scanner import Scanner

        self._scanner = self._scanner or Scanner()
        return elements_of(*self._scanner.scan(image), windows, image.size)

    def _veiled(self, elements: Sequence[Element]) -> Sequence[Element]:
        """The redactor knows a secret only as it is spelt, and OCR may spell it otherwise or find it on two lines."""
        redactor = self.scope.redactor
        if not redactor.has_secrets:
            return elements
        pieces = {each.name: stand_in for each, stand_in in wrapped_secrets(elements, redactor.on_screen).items()}

        def veiled(text: str) -> str:
            return pieces.get(text) or (
                text if any(redactor.spans(text)) else secret_in(text, redactor.on_screen) or text
            )

        return [
            each.model_copy(
                update={
                    "name": veiled(each.name),
                    "value": each.value and veiled(each.value),
                    "cells": tuple(map(veiled, each.cells)),
                }
            )
            for each in elements
        ]

    def _with_ref(self, element: Element, size: Pixel) -> Element:
        """An element stays the same one while it has the same words in the same place."""
        place = middle(in_pixels(element.box, size))
        earlier = (
            each.ref
            for each in (self._last.everything if self._last else ())
            if (each.role, each.name) == (element.role, element.name)
            and math.dist(place, middle(in_pixels(each.box, size))) <= _SAME_PLACE
        )
        return element.model_copy(update={"ref": next(earlier, None) or next(self._refs)})
