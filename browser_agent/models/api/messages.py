"""Requests and replies, whichever API carries them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from browser_agent.core.results import Usage
from browser_agent.models.images import SentImage


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    parts: tuple[str | SentImage, ...]
    reasoning: str = ""

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self) -> list[SentImage]:
        return [part for part in self.parts if isinstance(part, SentImage)]


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    cut_off: bool = False
    reasoning: str = ""
