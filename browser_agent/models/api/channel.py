"""Asks a server until it answers: adapts to what it refuses, and tries again after what may pass."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from browser_agent.core.results import Usage

from .chat import ChatApi
from .endpoint import LONGEST_WAIT, Client, Unreachable
from .faults import Refusal
from .messages import Message, Reply
from .prices import priced
from .quirks import Quirks
from .responses import ResponsesApi

SERVER_ERROR_ATTEMPTS = 5
RATE_LIMIT_ATTEMPTS = 8
Compose = Callable[[], Awaitable[Sequence[Message]]]


@dataclass
class Channel:
    """One run's exchanges with a model."""

    client: Client
    api: ChatApi | ResponsesApi
    quirks: Quirks
    fields: Mapping[str, Any]
    """What every request holds: the model's name, sampling, a vendor's extras."""

    async def ask(self, compose: Compose, schema: dict[str, Any] | None = None) -> Reply:
        """`compose` is called again whenever `quirks` change. Raises `ModelError`."""
        retrying = AsyncRetrying(retry=retry_if_exception(_may_pass), stop=_spent, wait=self._pause, reraise=True)
        try:
            reply: Reply = await retrying(self._ask_adapting, compose, schema)
        except Refusal as refusal:
            fix = refusal.fix or ""
            if self.quirks.images < 1:
                fix = "This model takes no images, and the agent needs a vision model."
            elif refusal.retry_after:
                fix = fix or f"It asks to be left alone for {refusal.retry_after:.0f} s."
            raise self.client.endpoint.error(self.api.path, f"answered {refusal}", fix or _ADVICE) from None
        except Unreachable as error:
            raise self.client.endpoint.error(self.api.path, str(error), error.fix) from None
        if reply.cut_off:
            self.quirks.allow_longer_replies()
        return reply

    async def aclose(self) -> None:
        await self.api.close()
        await self.client.close()

    async def _ask_adapting(self, compose: Compose, schema: dict[str, Any] | None) -> Reply:
        while True:
            messages = await compose()
            wanted = {**self.api.body(messages, schema), **self.fields}
            body = {name: value for name, value in wanted.items() if name not in self.quirks.refused}
            started = time.monotonic()
            try:
                reply = await self.api.send(body, messages)
            except Refusal as refusal:
                if not self.quirks.adapt(refusal, body, sum(len(message.images) for message in messages)):
                    raise
            else:
                text = reply.text.encode(errors="replace").decode()
                usage = priced(reply.usage, self.fields["model"], self.client.endpoint.address)
                return replace(reply, text=text, usage=usage + Usage(seconds=time.monotonic() - started))

    def _pause(self, state: RetryCallState) -> float:
        error = _error(state)
        seconds = min(0.25 * 2.0**state.attempt_number, 20)
        if isinstance(error, Refusal) and (error.status == 429 or error.retry_after is not None) and not _spent(state):
            self.client.endpoint.back_off(seconds if error.retry_after is None else error.retry_after)
            return 0
        return seconds


_ADVICE = "`browser-agent doctor` checks the set-up."


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Unreachable) or (isinstance(error, Refusal) and error.passing)


def _spent(state: RetryCallState) -> bool:
    error = _error(state)
    if isinstance(error, Refusal):
        attempts = RATE_LIMIT_ATTEMPTS if error.status == 429 else SERVER_ERROR_ATTEMPTS
        return state.attempt_number >= attempts or (error.retry_after or 0) > LONGEST_WAIT
    return state.attempt_number >= (error.attempts if isinstance(error, Unreachable) else 1)
