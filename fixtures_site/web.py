"""Requests, responses and rendering: what the routes need from HTTP."""

import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from jinja2 import Environment, PackageLoader, StrictUndefined

from .state import Visitor


class HttpError(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, str]
    body: bytes
    visitor: Visitor

    def form(self) -> dict[str, str]:
        return parse_fields(self.body.decode(errors="replace"))


@dataclass
class Response:
    body: bytes = b""
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def parse_fields(encoded: str) -> dict[str, str]:
    try:
        return dict(parse_qsl(encoded, keep_blank_values=True, max_num_fields=50))
    except ValueError:
        raise HttpError(400, "The request has too many fields.") from None


def money(cents: int) -> str:
    return f"${cents / 100:,.2f}"


_templates = Environment(
    loader=PackageLoader("fixtures_site"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters["money"] = money


def page(visitor: Visitor, template: str, status: int = 200, **context: object) -> Response:
    notice, visitor.notice = visitor.notice, ""
    html = _templates.get_template(template).render(visitor=visitor, notice=notice, **context)
    return Response(html.encode(errors="replace"), status=status)


def json_response(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value).encode(), "application/json", status)


def redirect(location: str) -> Response:
    return Response(status=303, headers={"Location": location})


def download(filename: str, content_type: str, text: str) -> Response:
    disposition = f'attachment; filename="{filename}"'
    return Response(text.encode(), f"{content_type}; charset=utf-8", headers={"Content-Disposition": disposition})
