"""What one server turned out to refuse. Learnt from its errors, and kept for the run."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from .faults import Refusal

_TOKEN_FIELDS = ("max_tokens", "max_completion_tokens")
_IMAGE_LIMIT = re.compile(
    r"at most (\d+) image|maximum number of images \((\d+)\)|image count \d+ exceeds limit (\d+)"
    r"|too many images|only (?:supports )?(?:one|1|a single) image"
)
_OVERFLOW = re.compile(
    r"context[_ ](size|length|window)|maximum (context|model) length|exceeds? max message tokens|prompt is too long"
    r"|prompt has \d+ tokens|input validation error.*tokens|too many tokens|input (is )?too long"
)
_TOO_LARGE = re.compile(r"(payload|entity|body|request)[_ ](is )?too[_ ]large|length limit exceeded")
_ESSENTIAL = {"model", "messages", "input", "tools", "instructions"}
_SMALLEST_REPLY = 256
_LOW_QUALITY = 50


@dataclass
class Quirks:
    images: int
    max_tokens: int
    token_field: str = "max_tokens"
    turns: int = 30
    """How many past steps are sent in full."""
    text_share: float = 1
    """How much of the usual page text and list of marks is sent."""
    image_share: float = 1
    quality: int | None = None
    refused: set[str] = field(default_factory=set)
    token_cap: int = 32768
    is_ollama: bool = False
    tools: list[dict[str, Any]] = field(default_factory=list)
    """For Ollama, whose parser gives an undeclared tool's arguments no types."""

    def adapt(self, refusal: Refusal, fields: Collection[str], images: int) -> bool:
        """Changes the next request so that it may pass, or returns False. `fields` and `images` were sent."""
        said = f"{refusal.message} {refusal.details}".lower()
        if limit := _IMAGE_LIMIT.search(said):
            self.images = min(
                int(limit[1] or limit[2] or limit[3] or (1 if "only" in limit[0] else images // 2)), images - 1
            )
            return self.images > 0
        if refusal.status == 413 or _TOO_LARGE.search(said):
            return self._fewer_images(images) or self._lower_quality() or self._smaller_images()
        names_tokens = re.search(r"max_(new_|completion_|output_)?tokens", said)
        if (
            names_tokens
            and not self._input_is_to_blame(said)
            and re.search("too large|at most|less than|<=|exceed|greater than", said)
            and self._shorter_replies()
        ):
            return True
        if _OVERFLOW.search(said):
            return self._fewer_images(images) or self._less_text() or self._shorter_replies() or self._smaller_images()
        if refusal.fix or refusal.status not in (400, 422, 500, 501):
            return False
        return self._drop_field(refusal, said, fields)

    def _input_is_to_blame(self, said: str) -> bool:
        """vLLM calls max_tokens too large whenever the input and the reply together exceed the context."""
        context = re.search(r"maximum context length is (\d+)", said)
        return context is not None and self.max_tokens <= int(context[1]) // 2

    def allow_longer_replies(self) -> None:
        self.max_tokens = min(2 * self.max_tokens, self.token_cap)

    def _drop_field(self, refusal: Refusal, said: str, fields: Collection[str]) -> bool:
        optional = [name for name in fields if name not in _ESSENTIAL]
        named = [name for name in optional if refusal.parameter.partition(".")[0] == name]
        named += [name for name in optional if name != "text" and re.search(rf"\b{name}\b", refusal.message.lower())]
        if "schema" in said or "text.format" in said:
            named += [name for name in optional if name in ("response_format", "text")]
        if not named:
            return False
        self.refused.add(named[0])
        if named[0] in _TOKEN_FIELDS:
            self.token_field = _TOKEN_FIELDS[1 - _TOKEN_FIELDS.index(named[0])]
        return True

    def _fewer_images(self, sent: int) -> bool:
        self.images = max(1, sent // 2)
        return sent > 1

    def _less_text(self) -> bool:
        before = self.turns, self.text_share
        self.turns, self.text_share = max(1, self.turns // 3), max(0.12, self.text_share / 2)
        return before != (self.turns, self.text_share)

    def _shorter_replies(self) -> bool:
        before = self.max_tokens
        self.max_tokens = self.token_cap = max(_SMALLEST_REPLY, before // 2)
        return self.max_tokens < before

    def _lower_quality(self) -> bool:
        before, self.quality = self.quality, _LOW_QUALITY
        return before is None

    def _smaller_images(self) -> bool:
        self.image_share *= 0.7
        return self.image_share > 0.3
