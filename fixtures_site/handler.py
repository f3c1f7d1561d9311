"""Turns one HTTP request into a response: body limits, static files, the visitor cookie and error pages."""

import re
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from .routes import resolve
from .state import Store, Visitor
from .web import HttpError, Request, Response, json_response, page, parse_fields

MAX_BODY_BYTES = 1024 * 1024
_MAX_DISCARDED_BYTES = 16 * MAX_BODY_BYTES
_CONTENT_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@cache
def _static_files() -> dict[str, tuple[bytes, str]]:
    """Read up front, so that no request path ever reaches the file system."""
    found = {
        f"/static/{file.name}": (file.read_bytes(), f"{content_type}; charset=utf-8")
        for file in (files("fixtures_site") / "static").iterdir()
        if (content_type := _CONTENT_TYPES.get(PurePath(file.name).suffix))
    }
    return {**found, "/favicon.ico": found["/static/favicon.svg"]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def __init__(self, *args: Any, store: Store, cookie_name: str) -> None:
        self._store = store
        self._cookie_name = cookie_name
        super().__init__(*args)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        # The base class answers an unknown method or HTTP version with a 5xx, though the fault is the client's.
        super().send_error(400 if code >= 500 else code, message, explain)

    def do_GET(self) -> None:
        try:
            response = self._respond(self._read_body())
        except HttpError as error:
            response = self._error_response(error, Visitor())
        self._send(response)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def _respond(self, body: bytes) -> Response:
        method = "GET" if self.command == "HEAD" else self.command
        path, _, query = self.path.partition("?")
        if method == "GET" and path in _static_files():
            return Response(*_static_files()[path])

        with self._store.lock:
            known = self._store.visitors.get(self._token())
            visitor = known or Visitor()
            headers = {}
            try:
                handle = resolve(Request(method, path, parse_fields(query), body, visitor))
                # Stray requests and looks at the state must not count as visitors.
                if known is None and path != "/state":
                    token = self._store.add(visitor)
                    headers["Set-Cookie"] = f"{self._cookie_name}={token}; Path=/; HttpOnly; SameSite=Lax"
                response = handle()
            except HttpError as error:
                response = self._error_response(error, visitor)
        response.headers.update(headers)
        return response

    def _token(self) -> str:
        # http.cookies drops the whole header when another local site has set a cookie that it dislikes.
        match = re.search(rf"(?:^|;)\s*{self._cookie_name}=([\w-]+)", self.headers.get("Cookie", ""))
        return match[1] if match else ""

    def _read_body(self) -> bytes:
        declared = self.headers.get("Content-Length", "0").strip()
        if "Transfer-Encoding" in self.headers:
            error = HttpError(411, "Send the body with a Content-Length.")
        elif not re.fullmatch(r"[0-9]{1,18}", declared):
            error = HttpError(400, "The Content-Length is not valid.")
        elif (length := int(declared)) > MAX_BODY_BYTES:
            # Closing on unread data resets the connection, and the client would never see the answer.
            self._discard(min(length, _MAX_DISCARDED_BYTES))
            error = HttpError(413, "The request is larger than 1 MiB.")
        elif len(body := self.rfile.read(length)) < length:
            error = HttpError(400, "The body is shorter than its Content-Length.")
        else:
            return body
        error.headers["Connection"] = "close"
        raise error

    def _discard(self, length: int) -> None:
        while length > 0 and (chunk := self.rfile.read(min(length, 65536))):
            length -= len(chunk)

    def _error_response(self, error: HttpError, visitor: Visitor) -> Response:
        if "application/json" in self.headers.get("Accept", ""):
            response = json_response({"error": str(error)}, error.status)
        else:
            response = page(visitor, "error.html", error.status, heading=HTTPStatus(error.status).phrase, error=error)
        response.headers.update(error.headers)
        return response

    def _send(self, response: Response) -> None:
        self.send_response(response.status)
        headers = {
            "Content-Type": response.content_type,
            "Content-Length": str(len(response.body)),
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
            **response.headers,
        }
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(response.body)
