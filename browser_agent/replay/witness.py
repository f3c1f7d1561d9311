"""What a recording asks of the operator, with secrets as their placeholders."""

from __future__ import annotations

from browser_agent.core.capabilities import Attention, LendsAReader, Replayable, Witnessing
from browser_agent.core.errors import SettingsError, missing_extra
from browser_agent.core.evidence import FieldValue, Passage
from browser_agent.core.gate import Gate
from browser_agent.core.results import Effect
from browser_agent.core.targets import Element


class Witness:
    """An operator that is not `Witnessing` has no forms, and lines for passages."""

    def __init__(self, gate: Gate) -> None:
        if isinstance(gate.operator, LendsAReader) and not gate.reader:
            raise missing_extra("A recording of this screen", "ocr")
        if not (isinstance(gate.operator, Replayable) and gate.reader):
            raise SettingsError(
                "A recording needs an operator that can read its screen, and has `effect` and `appearance`."
            )
        self.appearance = gate.operator.appearance
        self._operator, self._reader, self._hide = gate.operator, gate.reader, gate.redactor.for_model
        self._closer = gate.operator if isinstance(gate.operator, Witnessing) else None

    def attend(self, attention: Attention) -> None:
        if self._closer:
            self._closer.attend(attention)

    async def effect(self) -> Effect:
        return self._hide(await self._operator.effect())

    async def fields(self, element: Element | None) -> list[FieldValue]:
        return self._hide(await self._closer.fields(element)) if self._closer else []

    async def all_fields(self) -> list[FieldValue]:
        return self._hide(await self._closer.all_fields()) if self._closer else []

    async def passages(self, *, verbatim: bool = False) -> list[Passage]:
        if self._closer:
            return self._hide(await self._closer.passages(verbatim=verbatim))
        return [Passage(text=line) for line in (await self._reader.text(entries=False)).splitlines()]
