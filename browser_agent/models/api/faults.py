"""What a server's refusal means, and what to do about it."""

from __future__ import annotations

import contextlib
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from browser_agent.core.text import shorten

_EMPTY_ACCOUNT = re.compile(
    r"insufficient[_ ](quota|credits?|balance|funds)|exceeded your current quota|credit balance|billing_hard_limit"
    r"|SetLimitExceeded|QuotaExceeded|AccountOverdue",
    re.IGNORECASE,
)
# Gemini and DashScope word their per-minute limits as OpenAI words an empty account.
_PASSING_QUOTA = re.compile("RESOURCE_EXHAUSTED|#token-limit|Allocated quota")
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|ModelNotOpen|InvalidEndpointOrModel|pinned to|(unknown|invalid|not a valid) model"
    r"|model\b.{0,80}(does not exist|not found)",
    re.IGNORECASE,
)
_WRONG_KEY = re.compile(r"(invalid|incorrect)[_ ]api[_ ]key|api key not valid|valid api key", re.IGNORECASE)


@dataclass
class Refusal(Exception):
    """The server answered with an error, in its status or inside a 200."""

    status: int
    message: str
    details: str = ""
    """The whole body, for recognising it."""
    parameter: str = ""
    retry_after: float | None = None

    @classmethod
    def of(cls, status: int, body: str, headers: Mapping[str, str]) -> Refusal:
        error: Any = body
        with contextlib.suppress(ValueError):
            error = json.loads(body)
        error = error[0] if isinstance(error, list) and error else error
        error = error.get("error") or error.get("detail") or error if isinstance(error, dict) else error
        fields = error if isinstance(error, dict) else {}
        message = str(fields.get("message") or error)
        if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
            message += f" {metadata['raw']}"
        if status == 200:
            code = str(fields.get("code") or "")
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else 200
        message = "an HTML page" if "<html" in message[:300].lower() else re.sub(r"[A-Za-z0-9+/=]{100,}", "…", message)
        return cls(
            status, " ".join(message.split()), body[:4000], str(fields.get("param") or ""), _retry_after(headers, body)
        )

    @property
    def fix(self) -> str | None:
        """What the user must change, if trying again cannot help."""
        if self.status == 401 or _WRONG_KEY.search(self.details):
            return "Check the key (api_key=, or OPENAI_API_KEY)."
        if "RESOURCE_EXHAUSTED" in self.details and re.search(r"limit: 0\b", self.details):
            return "The account's plan does not include this model."
        if "RESOURCE_EXHAUSTED" in self.details and "PerDay" in self.details:
            return "The account's quota for today is used up."
        if self.status == 429 and _PASSING_QUOTA.search(self.details):
            return None
        if self.status == 402 or _EMPTY_ACCOUNT.search(self.details):
            return "The account has no credit or quota left."
        if _UNKNOWN_MODEL.search(self.details):
            return "Check the model's name; `browser-agent doctor` lists what the server has."
        if self.status == 403:
            return "The key may not use this model."
        if self.status in (404, 405):
            return "Check the model's name and the base URL, which usually ends in /v1."
        return None

    @property
    def passing(self) -> bool:
        return self.fix is None and (self.status in (200, 408, 409, 424, 429) or self.status >= 500)

    def __str__(self) -> str:
        return f"{self.status}: {shorten(self.message, 300)}".rstrip(":. ")


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    if delay := re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", body):  # Gemini's, which is rounded down
        return float(delay[1]) + 1
    with contextlib.suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with contextlib.suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with contextlib.suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
