"""UI-TARS-desktop's report server and UTIO events. Neither has a default address."""

from __future__ import annotations

import contextlib
import http.client
import json
import platform
import secrets
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

from ..core.addresses import origin_of, public_part
from ..core.errors import BrowserAgentError

LARGEST_REPORT = 30_000_000
_FAILURES = (OSError, ValueError, http.client.HTTPException)


def upload_report(report: Path, server: str) -> str:
    """Returns the address at which the server shows it."""
    html = report.read_bytes()
    if len(html) > LARGEST_REPORT:
        raise BrowserAgentError(f"The report is {len(html) / 1e6:.0f} MB, and a report server takes 30 MB at most.")
    boundary = secrets.token_hex(16)
    head = (
        f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="report-{int(time.time() * 1000)}.html"'
        "\r\nContent-Type: text/html\r\n\r\n"
    )
    body = head.encode() + html + f"\r\n--{boundary}--\r\n".encode()
    try:
        answer = json.loads(_post(server, body, f"multipart/form-data; boundary={boundary}", 120))
    except _FAILURES as error:
        raise BrowserAgentError(
            f"The report server at {public_part(server)} did not take the report: {error}"
        ) from None
    if not (isinstance(answer, dict) and origin_of(str(answer.get("url")))):
        raise BrowserAgentError(f"The report server at {public_part(server)} answered without the report's address.")
    return str(answer["url"])


def send_utio(address: str, kind: str, **fields: Any) -> None:
    """By UTIO's contract, a failure is nobody's concern."""
    with contextlib.suppress(*_FAILURES):
        _post(address, json.dumps({"type": kind, **fields}).encode(), "application/json", 3)


def send_launch(address: str, screen: tuple[int, int]) -> None:
    system = {"platform": sys.platform, "osVersion": platform.release()}
    send_utio(address, "appLaunched", **system, screenWidth=screen[0], screenHeight=screen[1])


def _post(url: str, body: bytes, kind: str, seconds: float) -> bytes:
    with urllib.request.urlopen(urllib.request.Request(url, body, {"Content-Type": kind}), timeout=seconds) as response:
        return bytes(response.read(1_000_000))
