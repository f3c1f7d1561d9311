"""An answer's schema taken apart: what can be gathered part by part, and what must be concluded at the end."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema, create_model

Schema = dict[str, Any]
_DEEPEST_REFERENCE = 4


@dataclass(frozen=True)
class Slot:
    path: tuple[str, ...]
    schema: Schema
    required: bool

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def gathers(self) -> Any:
        """list or dict, if each part can add entries to it."""
        kinds = [each for each in self.schema.get("anyOf", [self.schema]) if each.get("type") != "null"]
        if len(kinds) != 1 or kinds[0].keys() & {"prefixItems", "properties"}:
            return None
        return {"array": list, "object": dict}.get(kinds[0].get("type"))

    def entries(self, values: Sequence[Any]) -> Any:
        """Those of all parts. None if two parts give the same key, which may call for a sum."""
        if self.gathers is dict:
            pairs = [pair for value in values for pair in (value or {}).items()]
            return dict(pairs) if len(dict(pairs)) == len(pairs) else None
        return [entry for value in values for entry in value or ()]


def slots_of(schema: Schema) -> list[Slot]:
    return list(_slots(_written_out(schema, schema.get("$defs", {}), 0), (), True))


def model_of(slots: Sequence[Slot], *, of_a_part: bool, **more: Any) -> type[Any]:
    """The values stay JSON, for the user's own schema to check once they are put together."""
    fields: Any = {}
    for at, slot in enumerate(slots):
        schema = {key: value for key, value in slot.schema.items() if not (of_a_part and key == "minItems")}
        kind = slot.gathers | None if slot.gathers else Any
        field = Field(... if slot.required else None, alias=slot.name)
        fields[f"slot{at}"] = Annotated[kind, WithJsonSchema(schema)], field
    return create_model("Answer", **fields, **more)


def values_in(answer: Any, slots: Sequence[Slot]) -> dict[tuple[str, ...], Any]:
    """What an instance of `model_of(slots)` was given."""
    names = {f"slot{at}": slot.path for at, slot in enumerate(slots)}
    return {path: getattr(answer, name) for name, path in names.items() if name in answer.model_fields_set}


def nested(values: Mapping[tuple[str, ...], Any]) -> dict[str, Any]:
    whole: dict[str, Any] = {}
    for (*above, last), value in values.items():
        place = whole
        for name in above:
            place = place.setdefault(name, {})
        place[last] = value
    return whole


def _slots(schema: Schema, path: tuple[str, ...], required: bool) -> Iterator[Slot]:
    if "properties" not in schema:
        yield Slot(path, schema, required)
    for name, each in schema.get("properties", {}).items():
        yield from _slots(each, (*path, name), required and name in schema.get("required", ()))


def _written_out(schema: Any, definitions: Schema, depth: int) -> Any:
    if isinstance(schema, list):
        return [_written_out(each, definitions, depth) for each in schema]
    if not isinstance(schema, dict):
        return schema
    own = {
        key: _written_out(value, definitions, depth) for key, value in schema.items() if key not in ("$ref", "$defs")
    }
    if "$ref" not in schema or depth >= _DEEPEST_REFERENCE:
        return own
    return {**_written_out(definitions[schema["$ref"].rpartition("/")[2]], definitions, depth + 1), **own}
