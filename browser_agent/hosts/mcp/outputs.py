"""The answers that also come as data, in the shapes of UI-TARS-desktop's browser server."""

from typing import Any, ClassVar

from pydantic import BaseModel


class Structured(BaseModel):
    text: str
    rows: list[dict[str, Any]]
    key: ClassVar[str]
    columns: ClassVar[dict[str, str]]

    @classmethod
    def schema_written_out(cls) -> dict[str, Any]:
        """With no $ref, which some clients cannot follow."""
        item = {"type": "object", "properties": {name: {"type": kind} for name, kind in cls.columns.items()}}
        return {"type": "object", "properties": {cls.key: {"type": "array", "items": item}}, "required": [cls.key]}


class TabList(Structured):
    key = "tabList"
    columns: ClassVar = {"index": "number", "active": "boolean", "title": "string", "url": "string"}


class Links(Structured):
    key = "links"
    columns: ClassVar = {"text": "string", "href": "string"}


class DownloadList(Structured):
    key = "list"
    columns: ClassVar = {"url": "string", "suggestedFilename": "string", "resourceUri": "string", "state": "string"}
