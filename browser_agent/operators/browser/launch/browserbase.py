"""A browser rented from Browserbase for the length of a task."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import os
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from browser_agent.core.addresses import public_part
from browser_agent.core.errors import BrowserError, SettingsError
from browser_agent.core.http import HttpError, fetch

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
        rental = await asyncio.shield(creating)  # one that is created after a Ctrl-C must still be released
        if not (isinstance(rental.get("id"), str) and isinstance(rental.get("connectUrl"), str)):
            raise BrowserError("Browserbase's answer has no session in it.")
        yield rental["connectUrl"]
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
    busy = retry_if_exception(lambda error: isinstance(error, HttpError) and error.status == 429)
    retrying = Retrying(retry=busy, stop=stop_after_attempt(6), wait=wait_exponential(), reraise=True)
    url, key = f"{base.rstrip('/')}/v1/sessions{path}", {"X-BB-API-Key": os.environ["BROWSERBASE_API_KEY"].strip()}
    where = f"Browserbase at {public_part(base)}"
    try:
        answer = retrying(fetch, "POST", url, json=body, headers=key, redirects=False, seconds=30, most_bytes=1_000_000)
        return dict(json.loads(answer))
    except HttpError as error:
        if error.status is None:
            raise BrowserError(f"{where} cannot be used: {error}.") from None
        raise BrowserError(f"{where} answered {error.status}. {_FIXES.get(error.status, '')}".strip()) from None
    except (ValueError, TypeError):
        raise BrowserError(f"{where} did not answer with a JSON object.") from None
