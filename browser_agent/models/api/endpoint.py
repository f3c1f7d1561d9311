"""An OpenAI-compatible server, reached through the `openai` client, with our own rules for trying again."""

from __future__ import annotations

import asyncio
import contextlib
import json
import random
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from browser_agent.core import control
from browser_agent.core.addresses import credentials_in
from browser_agent.core.errors import ModelError
from browser_agent.core.redactor import Redactor

from .faults import Refusal

if TYPE_CHECKING:
    import openai

OPENAI_URL = "https://api.openai.com/v1"
CONNECT_SECONDS = 3.0
LONGEST_WAIT = 120


class Unreachable(Exception):
    """No answer came. Nothing was decided, so it is safe to ask again."""

    def __init__(self, cause: str, fix: str, attempts: int) -> None:
        super().__init__(cause)
        self.fix = fix
        self.attempts = attempts


@dataclass
class Endpoint:
    """Shared by all runs of a model, so that they back off together."""

    base_url: str = field(repr=False)
    api_key: str | None = field(default=None, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 120
    not_before: float = 0

    @property
    def address(self) -> str:
        parts = urlsplit(self.base_url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    @property
    def credentials(self) -> list[str]:
        return [*filter(None, [self.api_key]), *self.headers.values(), *credentials_in(self.base_url)]

    def error(self, path: str, cause: str, fix: str = "") -> ModelError:
        redactor = Redactor(*self.credentials)
        return ModelError(f"{self.address}{path} {redactor.for_output(cause)}.\n{fix}".strip())

    def back_off(self, seconds: float) -> None:
        self.not_before = max(self.not_before, time.monotonic() + seconds)

    async def await_turn(self) -> None:
        while (seconds := self.not_before - time.monotonic()) > 0:
            await asyncio.sleep(seconds + random.uniform(0, 0.1))


class Client:
    """One run's connection. An HTTP client belongs to the event loop that it was first used in."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._openai: openai.AsyncOpenAI | None = None

    async def request(self, method: str, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """One attempt. Raises `Refusal` or `Unreachable`."""
        import openai

        await self.endpoint.await_turn()
        client = self._client()
        # The typed methods walk every image's text on the way out, and do not validate what comes back.
        options: openai.RequestOptions = {} if self.endpoint.api_key else {"headers": {"Authorization": openai.omit}}
        try:
            async with control.timeout(self.endpoint.timeout):
                if method == "POST":
                    text = await client.post(path, cast_to=str, content=json.dumps(body).encode(), options=options)
                else:
                    text = await (client.get if method == "GET" else client.delete)(path, cast_to=str, options=options)
        except openai.APIStatusError as error:
            raise Refusal.of(error.status_code, error.response.text, error.response.headers) from None
        except TimeoutError:
            fix = "Raise the model's timeout (timeout=, --model-timeout) if it is that slow."
            raise Unreachable(f"did not answer in {self.endpoint.timeout:g} s", fix, attempts=2) from None
        except openai.APIConnectionError as error:
            kind = type(error.__cause__).__name__
            if kind.startswith("Connect"):
                cause = f"cannot be reached ({str(error.__cause__) or 'the connection timed out'})"
                raise Unreachable(cause, "Is the server running, and is the base URL right?", attempts=2) from None
            raise Unreachable(f"dropped the connection ({kind})", "See the server's log.", attempts=4) from None
        return _answer(text)

    async def close(self) -> None:
        if self._openai:
            await self._openai.close()
        self._openai = None

    def _client(self) -> openai.AsyncOpenAI:
        import openai

        if self._openai is None:
            parts = urlsplit(self.endpoint.base_url)
            self._openai = openai.AsyncOpenAI(
                base_url=parts._replace(query="").geturl(),
                api_key=self.endpoint.api_key or "none",
                default_query=dict(parse_qsl(parts.query)),
                default_headers=self.endpoint.headers,
                max_retries=0,
                timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            )
        return self._openai


def _answer(text: str) -> dict[str, Any]:
    body = None
    with contextlib.suppress(ValueError, RecursionError):
        body = json.loads(text)
    if not isinstance(body, dict):
        raise Refusal(
            200,
            "it is a web page or other text, not JSON. An API's base URL usually ends in /v1",
        )
    if body.get("error"):
        raise Refusal.of(200, text, {})
    return body
