"""The requests that a tab has made to its own site since an action began, and how each was answered."""

from __future__ import annotations

import contextlib
import email
import json
import re
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from playwright import async_api as playwright

from browser_agent.core.evidence import Request
from browser_agent.operators.browser.calls import was_aborted

_MOST = 200
ANALYTICS = re.compile(
    r"(?<![a-z])(analytics?|telemetry|beacon|collect|track(ing)?|metrics|rum|matomo|piwik|sentry|pageviews?|heartbeat|ping)"
    r"(?![a-z])|/socket\.io/",
    re.IGNORECASE,
)


class Ledger:
    def __init__(self, page: playwright.Page) -> None:
        self._page = page
        self._entries: dict[playwright.Request, Request] = {}
        self._on_next_page = False
        self._bodies: dict[str, list[str | Sequence[object]]] = {}
        self.late_writes: dict[playwright.Request, int | None] = {}
        """Those of the last form that had no answer when the page settled, each with its status since."""
        self.late_since = 0.0
        self.form_sent = False
        """Whether the browser itself has sent a form, by any method."""

    def begin_action(self) -> None:
        self._entries, self._bodies, self._on_next_page, self.form_sent = {}, {}, False, False

    def note_late_writes(self, unprompted: Collection[str]) -> None:
        self.late_since = time.monotonic()
        entries = zip(self._entries, self.requests(unprompted), strict=True)
        self.late_writes = {
            request: None for request, each in entries if each.writes and each.status is None and not each.unprompted
        }

    def body_sent(self, url: str, body: str | Sequence[object]) -> None:
        if len(self._bodies) < _MOST:
            self._bodies[url] = [*self._bodies.get(url, ())[-_MOST:], body]

    def document_loaded(self) -> None:
        self._on_next_page = True

    def started(self, request: playwright.Request) -> None:
        kind = request.resource_type
        if kind not in ("document", "fetch", "xhr") or not _same_site(request.url, self._page.url):
            return
        is_page = kind == "document"
        entry = Request(method=request.method, url=request.url, is_page=is_page, unprompted=self._on_next_page)
        if (entry.writes or len(self._entries) < _MOST) and len(self._entries) < 2 * _MOST:
            if not is_page and ANALYTICS.search(urlsplit(request.url).path):
                return
            self._entries[request] = entry

    def answered(self, response: playwright.Response) -> None:
        self._close(response.request, response.status)

    def failed(self, request: playwright.Request) -> None:
        if was_aborted(request.failure) and request in self._entries and not self._entries[request].status:
            del self._entries[request]  # the page itself gave it up
        if was_aborted(request.failure):
            self.late_writes.pop(request, None)
        self._close(request, 0)

    def requests(self, unprompted: Collection[str] = (), *, with_values: bool = False) -> list[Request]:
        """`unprompted` are the addresses that the page knows to have asked for by itself."""
        return [
            entry.model_copy(
                update={
                    "unprompted": entry.unprompted or entry.url.partition("?")[0] in unprompted,
                    "values": tuple(_values_of(request, self._bodies.get(request.url, ()))) if with_values else (),
                }
            )
            for request, entry in self._entries.items()
        ]

    def _close(self, request: playwright.Request, status: int) -> None:
        if request in self.late_writes and self.late_writes[request] is None:
            self.late_writes[request] = status
        if request in self._entries and self._entries[request].status is None:
            self._entries[request] = self._entries[request].model_copy(update={"status": status})


def _same_site(one: str, other: str) -> bool:
    """An application's API is often on another port, or on a host beside its own."""
    hosts = [urlsplit(url).hostname or "" for url in (one, other)]
    sites = [host if host[-1:].isdigit() else ".".join(host.split(".")[-2:]) for host in hosts]
    return sites[0] == sites[1]


def _values_of(request: playwright.Request, told: Sequence[str | Sequence[object]]) -> Iterator[str]:
    """`told` is what the page says it sent to that address, for a browser that keeps bodies to itself."""
    yield from (value for _, value in parse_qsl(urlsplit(request.url).query))
    kind = request.headers.get("content-type", "")
    if request.post_data_buffer or not told:
        yield from _values_in(request.post_data_buffer or b"", kind)
        return
    for body in told:
        yield from _values_in(body.encode(errors="replace"), kind) if isinstance(body, str) else map(str, body)


def _values_in(body: bytes, kind: str) -> Iterator[str]:
    if "multipart/" in kind:
        parts = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).walk()
        payloads = (part.get_payload(decode=True) for part in parts if not part.get_filename())
        yield from (payload.decode(errors="replace") for payload in payloads if isinstance(payload, bytes))
    elif "urlencoded" in kind:
        yield from (value for _, value in parse_qsl(body.decode(errors="replace")))
    else:
        leaves = [body.decode(errors="replace")]
        with contextlib.suppress(ValueError, RecursionError):
            leaves = list(_leaves(json.loads(body)))
        yield from leaves


def _leaves(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _leaves(item)
    else:
        yield str(data)
