"""Asks a model for JSON of a type."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model

from browser_agent.core.errors import ModelError
from browser_agent.core.results import Usage
from browser_agent.core.text import quote, shorten

from .api.channel import Channel
from .api.messages import Message
from .families.replies import UnusableReply, explain, json_in

T = TypeVar("T")
ATTEMPTS = 3


class Verdict(BaseModel):
    reason: str
    verdict: Literal["true", "false", "unclear"]


class NoValidAnswer(ModelError):
    """The model's answers did not fit the schema."""


class CutOff(NoValidAnswer):
    """The answer is longer than the model can write."""


def adapter_for(schema: Any) -> tuple[TypeAdapter[Any], bool]:
    """Servers that enforce a schema want an object at the top. True if the answer is put under "value" for that."""
    bare = not (isinstance(schema, type) and issubclass(schema, BaseModel)) or "root" in schema.model_fields
    config = ConfigDict(coerce_numbers_to_str=True)
    return TypeAdapter(create_model("Answer", __config__=config, value=(schema, ...)) if bare else schema), bare


async def ask_typed(
    channel: Channel, opening: Callable[[], Awaitable[list[Message]]], schema: type[T], count: Callable[[Usage], None]
) -> T:
    """Asks for JSON of a type, and tells the model what was wrong until it fits."""
    adapter, bare = adapter_for(schema)
    json_schema = adapter.json_schema()
    request = _format_request(json_schema)
    corrections: list[Message] = []

    async def compose() -> list[Message]:
        *start, last = await opening()
        return [*start, replace(last, parts=(*last.parts[:-1], f"{last.parts[-1]}\n{request}")), *corrections]

    for _ in range(ATTEMPTS):
        reply = await channel.ask(compose, json_schema)
        count(reply.usage)
        try:
            if reply.cut_off:
                raise UnusableReply("it was cut off")
            found = json_in(reply.text)
            if "value" in json_schema.get("properties", ()) and (
                isinstance(found, list) or (bare and not (isinstance(found, dict) and "value" in found))
            ):
                found = {"value": found}
            if isinstance(found, dict) and isinstance(found.get("verdict"), bool) and schema is Verdict:
                found["verdict"] = json.dumps(found["verdict"])
            answer = adapter.validate_json(json.dumps(found))
            return answer.value if bare else answer  # type: ignore[no-any-return]
        except (UnusableReply, ValidationError) as error:
            problem = explain(error) if isinstance(error, ValidationError) else str(error)
        said = Message("assistant", (shorten(reply.text, 2000) or "(no reply)",))
        corrections += [said, Message("user", (f"That answer cannot be used: {problem}. {request}",))]
    raise (CutOff if reply.cut_off else NoValidAnswer)(
        f"The model gave no valid answer in {ATTEMPTS} tries. The last was {quote(reply.text, 120)}: {problem}."
    )


def _format_request(schema: dict[str, Any]) -> str:
    """Small models copy a schema that they are shown, so it is left out where the keys say it all."""
    fields = schema.get("properties", {})
    request = f"Answer in JSON with the {'keys' if len(fields) > 1 else 'key'} {', '.join(map(json.dumps, fields))}."
    only_text = all(field.keys() == {"title", "type"} and field["type"] == "string" for field in fields.values())
    return (
        request
        if only_text and "description" not in schema
        else f"The answer must fit this JSON Schema: {json.dumps(schema)}\n{request}"
    )
