"""UI-TARS-desktop's report server and UTIO events. Neither has a default address."""

from __future__ import annotations

import contextlib
import json
import platform
import sys
import time
from pathlib import Path
from typing import Any

from browser_agent.core.addresses import origin_of, public_part
from browser_agent.core.errors import BrowserAgentError
from browser_agent.core.http import HttpError, fetch

LARGEST_REPORT = 30_000_000
_LARGEST_ANSWER = 1_000_000


def upload_report(report: Path, server: str) -> str:
    """Returns the address at which the server shows it."""
    html = report.read_bytes()
    if len(html) > LARGEST_REPORT:
        raise BrowserAgentError(f"The report is {len(html) / 1e6:.0f} MB, and a report server takes 30 MB at most.")
    file = (f"report-{int(time.time() * 1000)}.html", html, "text/html")
    try:
        answer = json.loads(fetch("POST", server, files={"file": file}, seconds=120, most_bytes=_LARGEST_ANSWER))
    except (HttpError, ValueError) as error:
        raise BrowserAgentError(
            f"The report server at {public_part(server)} did not take the report: {error}"
        ) from None
    if not (isinstance(answer, dict) and origin_of(str(answer.get("url")))):
        raise BrowserAgentError(f"The report server at {public_part(server)} answered without the report's address.")
    return str(answer["url"])


def send_utio(address: str, kind: str, **fields: Any) -> None:
    """Failures are ignored, as UI-TARS-desktop ignores them."""
    with contextlib.suppress(HttpError):
        fetch("POST", address, json={"type": kind, **fields}, seconds=3, most_bytes=1)


def send_launch(address: str, screen: tuple[int, int]) -> None:
    system = {"platform": sys.platform, "osVersion": platform.release()}
    send_utio(address, "appLaunched", **system, screenWidth=screen[0], screenHeight=screen[1])
