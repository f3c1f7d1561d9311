"""A `PageReader` for a screen: the device's own views first, and OCR for the rest."""

from __future__ import annotations

import asyncio
import itertools
import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING

from PIL import Image

from browser_agent.core.capabilities import Scope
from browser_agent.core.errors import TargetError, missing_extra
from browser_agent.core.names import undecorated
from browser_agent.core.targets import Element, Target
from browser_agent.core.text import fold

from . import absence, targets
from .devices.device import Window
from .link import Link
from .pixels import Pixel, change_between, holds, in_pixels, middle
from .reading import DOUBTFUL, ENTERED, Reading
from .veiling import veiled
from .watch import Frame, Watch

if TYPE_CHECKING:
    from .echoes import Echoes
    from .ocr.scanner import Scanner

_RESTLESS_SECONDS = 0.5
"""How long a reading serves while only a clock or a video changes."""
_SAME_PLACE = 5
_A_STEP = re.compile(r"\b(wait (for|until)|expect|check that|verify)\b[^\"“]*[\"“]", re.IGNORECASE)


def has_ocr() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


@dataclass(frozen=True)
class TypedSecret:
    value: str = field(repr=False)
    stand_in: str
    before: Image.Image
    after: Image.Image


class ScreenReader:
    def __init__(self, link: Link, watch: Watch) -> None:
        self.scope = Scope()
        self.typed_secrets: list[TypedSecret] = []
        """Those whose pixels are yet to be picked out, which is done before the next reading."""
        self._link, self._watch = link, watch
        self._scanner: Scanner | None = None
        self._echoes: Echoes | None = None
        self._last: Reading | None = None
        self._read_before: set[str] = set()
        self._good_until = 0.0
        self._refs = map(str, itertools.count(1))

    def begin(self, scope: Scope) -> None:
        self.scope = scope
        self._read_before.clear()
        self.forget()

    def forget(self) -> None:
        """After an input, which may move the focus with no pixel to show for it."""
        self._good_until = 0

    async def read(self, frame: Frame | None = None) -> Reading:
        frame = frame or await self._link.call(self._watch.look)
        await self._note_echoes()
        if self._last and self._good_until and self._still_serves(self._last, frame):
            return self._last
        elements, is_by_ocr = await self._elements(frame.image)
        size = frame.image.size
        echoes = await asyncio.to_thread(list, self._echoes.places(frame.image)) if self._echoes else []
        elements = [self._with_ref(each, size) for each in veiled(elements, echoes, size, self.scope.redactor)]
        self._last = Reading(frame, tuple(elements), is_by_ocr)
        self._good_until = time.monotonic() + _RESTLESS_SECONDS
        self._read_before.update(self._last.lines)
        return self._last

    async def read_anew(self) -> Reading:
        self.forget()
        return await self.read()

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
            return "\n".join(line for line in reading.sentences if not _A_STEP.search(line))
        said = (each.value if each.editable else each.name for each in reading.sure if ENTERED not in each.looks)
        return "\n".join(filter(None, said))

    async def doubt_about(self, texts: Sequence[str]) -> str:
        return await absence.doubt_about(texts, self._last or await self.read(), self.read_anew, self._read_before)

    async def wait_for_change(self, seconds: float) -> bool:
        deadline, changes = time.monotonic() + seconds, self._watch.changes
        while self._watch.changes == changes and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
            await self._link.call(self._watch.look)
        return self._watch.changes != changes

    def _still_serves(self, last: Reading, frame: Frame) -> bool:
        change, restless = change_between(last.frame.image, frame.image), frame.restless | last.frame.restless
        is_still = not (restless or change.carets)  # a caret may have hidden a letter beside it
        return change.tiles <= restless and (is_still or time.monotonic() < self._good_until)

    async def _note_echoes(self) -> None:
        while self.typed_secrets:
            from .echoes import Echoes

            typed, self._echoes = self.typed_secrets[0], self._echoes or Echoes()
            elements = await asyncio.to_thread(self._by_ocr, typed.after, ())
            after = Reading(Frame(typed.after, frozenset()), tuple(elements))
            self._echoes.note(typed.value, typed.stand_in, typed.before, after)
            self.typed_secrets = [each for each in self.typed_secrets if each is not typed]
            self.forget()

    async def _elements(self, image: Image.Image) -> tuple[Sequence[Element], bool]:
        """And whether OCR had a part in them."""
        views, windows = await self._link.call(lambda device: (device.views(), device.windows()))
        if views and not (views.blind and has_ocr()):
            return views.elements, False
        if not has_ocr():
            raise TargetError(f"the device gave no view hierarchy. {missing_extra('Reading pixels', 'ocr')}")
        read = await asyncio.to_thread(self._by_ocr, image, windows)
        if views is None:
            return read, True
        known = [in_pixels(each.box, image.size) for each in views.elements if each.name or each.editable]
        places = {each: middle(in_pixels(each.box, image.size)) for each in read}
        unseen = [each for each, place in places.items() if any(holds(box, place) for box in views.blind)]
        more = [each for each in unseen if not any(holds(box, places[each]) for box in known)]
        return [*views.elements, *more], True

    def _by_ocr(self, image: Image.Image, windows: Sequence[Window]) -> list[Element]:
        from .ocr.elements import elements_of
        from .ocr.scanner import Scanner

        self._scanner = self._scanner or Scanner()
        return elements_of(*self._scanner.scan(image), windows, image.size)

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
