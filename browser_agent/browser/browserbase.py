"""A browser rented from Browserbase for the length of a task."""

from __future__ import annotations

import asyncio
import contextlib
import http.client
import json
import logging
import os
import urllib.error
import urllib.request
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from ..core.addresses import public_part
from ..core.errors import BrowserError, SettingsError

_API = "https://api.browserbase.com"
_FIXES = {
    401: "Check BROWSERBASE_API_KEY.",
    402: "The plan is used up.",
    429: "Use fewer --workers than the plan allows.",
}


@contextlib.asynccontextmanager
async def rented_browser(viewport: tuple[int, int] | None) -> AsyncIterator[str]:
    """Its CDP address, which is a secret. The session is released however the block ends."""
    if not os.environ.get("BROWSERBASE_API_KEY"):
        raise SettingsError("--browserbase needs the environment variable BROWSERBASE_API_KEY.")
    project = {"projectId": name} if (name := os.environ.get("BROWSERBASE_PROJECT_ID")) else {}
    size = {"browserSettings": {"viewport": {"width": viewport[0], "height": viewport[1]}}} if viewport else {}
    creating = asyncio.ensure_future(asyncio.to_thread(_post, "", {**project, **size}))
    try:
        session = await asyncio.shield(creating)  # one that is created after a Ctrl-C must still be released
        if not (isinstance(session.get("id"), str) and isinstance(session.get("connectUrl"), str)):
            raise BrowserError("Browserbase's answer has no session in it.")
        yield session["connectUrl"]
    finally:
        await asyncio.wait([creating])
        if not creating.exception() and (created := creating.result().get("id")):
            try:
                await asyncio.to_thread(
                    _post, f"/{quote(str(created), safe='')}", {**project, "status": "REQUEST_RELEASE"}
                )
            except BrowserError as error:
                logging.getLogger("browser_agent").warning("Session %s was not released. %s", created, error)


def _post(path: str, body: dict[str, Any]) -> dict[str, Any]:
    base = os.environ.get("BROWSERBASE_BASE_URL") or _API
    request = urllib.request.Request(
        f"{base.rstrip('/')}/v1/sessions{path}", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    request.add_unredirected_header("X-BB-API-Key", os.environ["BROWSERBASE_API_KEY"].strip())
    busy = retry_if_exception(lambda error: isinstance(error, urllib.error.HTTPError) and error.code == 429)
    retrying = Retrying(retry=busy, stop=stop_after_attempt(6), wait=wait_exponential(), reraise=True)
    try:
        with retrying(urllib.request.urlopen, request, timeout=30) as response:
            return dict(json.load(response))
    except urllib.error.HTTPError as error:
        raise BrowserError(
            f"Browserbase at {public_part(base)} answered {error.code}. {_FIXES.get(error.code, '')}".strip()
        ) from None
    except (OSError, ValueError, TypeError, http.client.HTTPException) as error:
        raise BrowserError(f"Browserbase at {public_part(base)} cannot be used: {type(error).__name__}.") from None
