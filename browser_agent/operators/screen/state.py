"""What the parts of a screen operator share."""

from __future__ import annotations

from dataclasses import dataclass, field

from PIL import Image

from browser_agent.core.capabilities import Scope
from browser_agent.core.redactor import Redactor
from browser_agent.operators.pictures import cover

from .likeness import secret_in
from .link import Link
from .reader import ScreenReader
from .reading import UNREAD
from .watch import Frame, Watch


@dataclass
class ScreenState:
    link: Link
    watch: Watch
    reader: ScreenReader
    can_read: bool
    scope: Scope = field(default_factory=Scope)
    shown: Frame | None = None
    """The last screenshot that a model was given."""
    acted_since_shown: bool = False
    goes_by_words: bool = False
    """No model sees the screen, so the operator alone must tell whether an action worked."""
    has_had_secrets: bool = False

    @property
    def reads_effects(self) -> bool:
        return self.can_read and (self.goes_by_words or self.scope.recorded_task is not None)

    async def look(self) -> Frame:
        return await self.link.call(self.watch.look)

    async def masked(self, frame: Frame, redactor: Redactor) -> Image.Image:
        """A copy with the secrets covered. A provider's key alone is not worth reading each screenshot for."""
        image = frame.image.copy()
        if self.can_read and (self.has_had_secrets or redactor.has_passwords):
            if frame.restless:
                self.reader.forget()
            stand_ins = {*redactor.on_screen.values()}
            for element in (await self.reader.read(frame)).everything:
                text = (element.value or "") if element.editable else element.name
                is_an_echo = UNREAD in element.looks
                exact = next((stand_in for *_, stand_in in redactor.spans(text)), None)
                if (
                    words := exact
                    or secret_in(text, redactor.on_screen)
                    or (text if is_an_echo or text in stand_ins else None)
                ):
                    assert element.box
                    cover(image, element.box, words)
        return image
