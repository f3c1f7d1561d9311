"""What a run reads and notes. None of it acts on the page."""

from __future__ import annotations

from dataclasses import dataclass

from .actions import Note, Read
from .capabilities import Outlining, PageReader, reader_of
from .errors import ActionFailed
from .outline import MOST_CHARACTERS, Line, Outline
from .protocols import Operator
from .redactor import Redactor
from .results import Outcome
from .targets import Element, Target
from .text import quote

PART_CHARACTERS = 8000
NOTES_CHARACTERS = 20_000


class Study:
    def __init__(self, operator: Operator, redactor: Redactor) -> None:
        self.operator = operator
        self.redactor = redactor
        self.reader = RedactedReader(reader, redactor) if (reader := reader_of(operator)) else None
        self.notes: list[str] = []

    async def outline(self) -> Outline:
        if isinstance(self.operator, Outlining):
            return (await self.operator.outline()).redacted(self.redactor.for_model)
        return Outline([Line(text) for text in (await self.reader.text() if self.reader else "").splitlines()])

    def note(self, action: Note) -> Outcome:
        if sum(map(len, (*self.notes, action.text))) > NOTES_CHARACTERS:
            raise ActionFailed(f"notes may hold {NOTES_CHARACTERS} characters in all")
        self.notes.append(action.text)
        return Outcome(message=f"Noted {quote(action.text)}.", sent=False)

    async def read(self, action: Read) -> Outcome:
        outline = await self.outline()
        parts = outline.parts(PART_CHARACTERS)
        if action.part > len(parts):
            raise ActionFailed(f"the page's last part is {len(parts)}")
        said = f"Read part {action.part} of {len(parts)}."
        said += " The page goes on beyond what can be read." * (outline.size > MOST_CHARACTERS)
        said += " A list holds only the rows near its view; scroll it for more." * outline.has_undrawn_rows
        return Outcome(message=said, sent=False, page_text=parts[action.part - 1].text)


@dataclass
class RedactedReader:
    reader: PageReader
    redactor: Redactor

    async def find(self, text: str = "", role: str = "", near: str = "") -> list[Element]:
        return self.redactor.for_model(await self.reader.find(text, role, near))

    async def resolve(self, target: Target) -> Element:
        return self.redactor.for_model(await self.reader.resolve(target))

    async def text(self, *, entries: bool = True) -> str:
        return self.redactor.for_model(await self.reader.text(entries=entries))

    async def wait_for_change(self, seconds: float) -> bool:
        return await self.reader.wait_for_change(seconds)
