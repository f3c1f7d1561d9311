"""The Responses API, chained with `previous_response_id` for as long as that is known to keep the history.

The caller always passes the whole conversation. Only its last message is sent when the server provably holds the rest.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from browser_agent.models.images import SentImage

from .chat import usage_of
from .endpoint import Client, Unreachable
from .faults import Refusal
from .messages import Message, Reply
from .quirks import Quirks

_IMAGES_IN_A_NEW_CHAIN = 2
_DELETE_SECONDS = 5


@dataclass(frozen=True)
class ComputerTool:
    kind: str
    environment: str


@dataclass(frozen=True)
class _Link:
    id: str
    images: int
    input_tokens: int
    call_id: str | None


class ResponsesApi:
    path = "/responses"

    def __init__(self, client: Client, quirks: Quirks, *, chained: bool, tool: ComputerTool | None = None) -> None:
        self._client = client
        self._quirks = quirks
        self._chained = chained
        self._tool = tool
        self._link: _Link | None = None
        self._stored: list[str] = []

    def body(self, messages: Sequence[Message], schema: dict[str, Any] | None) -> dict[str, Any]:
        self._chained &= not self._quirks.refused & {"store", "previous_response_id"}
        turns = [message for message in messages if message.role != "system"]
        body: dict[str, Any] = {"max_output_tokens": self._quirks.max_tokens, "store": self._chained}
        if messages[0].role == "system":  # instructions do not carry over a link
            body["instructions"] = messages[0].text
        if self._chained and self._link and self._link.images < self._quirks.images:
            body |= {"previous_response_id": self._link.id, "input": self._continuation(turns[-1], self._link)}
        else:
            # An image cannot be taken out of a chain, and deleting a link loses all before it. So a new one starts.
            kept = turns
            if self._tool:  # beside which a second image is refused
                kept = _with_last_images(turns, 1)
            elif self._chained:
                kept = _with_last_images(turns, _IMAGES_IN_A_NEW_CHAIN)
            body["input"] = list(map(_item, kept))
        if schema:
            body["text"] = {"format": {"type": "json_schema", "name": "answer", "schema": schema, "strict": False}}
        if self._tool:
            width, height = turns[-1].images[-1].size
            screen = {"display_width": width, "display_height": height, "environment": self._tool.environment}
            body["tools"] = [{"type": self._tool.kind, **(screen if self._tool.kind == "computer_use_preview" else {})}]
        return body

    async def send(self, body: dict[str, Any], messages: Sequence[Message]) -> Reply:
        link = self._link if "previous_response_id" in body else None
        try:
            answer = await self._client.request("POST", self.path, body)
        except Refusal as refusal:
            if link is None or refusal.status not in (400, 404, 409, 422, 500, 501):
                raise
            self._link = None
            self._chained = "previous" not in refusal.details.lower() and link.id not in refusal.details
            return await self._send_whole(body, messages)
        if body.get("store") and isinstance(answer.get("id"), str):
            self._stored.append(answer["id"])
        reply, call_id = _read(answer, self._quirks.max_tokens)
        if link and not _kept_history(answer, reply, link):
            self._chained = False  # that reply was made without the task, and is thrown away
            again = await self._send_whole(body, messages)
            return replace(again, usage=again.usage + reply.usage)
        images = (link.images if link else 0) + json.dumps(body["input"]).count('"image_url"')
        linkable = isinstance(answer.get("id"), str) and not reply.cut_off
        self._link = _Link(answer["id"], images, reply.usage.input_tokens, call_id) if linkable else None
        return reply

    async def close(self) -> None:
        async def delete(response: str) -> None:
            with contextlib.suppress(Refusal, Unreachable):
                await self._client.request("DELETE", f"{self.path}/{quote(response, safe='')}")

        stored, self._stored = self._stored, []
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_DELETE_SECONDS + len(stored) / 10):
                await asyncio.gather(*map(delete, stored))

    async def _send_whole(self, body: dict[str, Any], messages: Sequence[Message]) -> Reply:
        whole = {name: value for name, value in self.body(messages, None).items() if name not in self._quirks.refused}
        return await self.send(
            {name: value for name, value in body.items() if name != "previous_response_id"} | whole, messages
        )

    @staticmethod
    def _continuation(message: Message, link: _Link) -> list[dict[str, Any]]:
        if link.call_id is None:
            return [_item(message)]
        screenshot = {"type": "computer_screenshot", "image_url": message.images[-1].url}
        output = {"type": "computer_call_output", "call_id": link.call_id, "output": screenshot}
        return [output, _item(Message("user", (message.text,)))]


def _kept_history(answer: dict[str, Any], reply: Reply, link: _Link) -> bool:
    """Some servers accept the id and ignore it. One that used it names it, and has read more than last time."""
    return answer.get("previous_response_id") == link.id and reply.usage.input_tokens > link.input_tokens


def _with_last_images(messages: Sequence[Message], count: int) -> list[Message]:
    kept = [id(image) for message in messages for image in message.images][-count:]
    return [
        replace(
            message, parts=tuple(part for part in message.parts if not isinstance(part, SentImage) or id(part) in kept)
        )
        for message in messages
    ]


def _item(message: Message) -> dict[str, Any]:
    if not message.images:
        return {"role": message.role, "content": message.text}
    parts = [
        {"type": "input_text", "text": part}
        if isinstance(part, str)
        else {"type": "input_image", "image_url": part.url, "detail": "auto"}
        for part in message.parts
    ]
    return {"role": message.role, "content": parts}


def _read(answer: dict[str, Any], max_tokens: int) -> tuple[Reply, str | None]:
    if not isinstance(answer.get("output"), list) or answer.get("status") == "failed":
        raise Refusal(200, "the answer holds no reply")
    items = [item for item in answer["output"] if isinstance(item, dict)]

    def texts(kind: str, key: str) -> str:
        parts = (part for item in items if item.get("type") == kind for part in item.get(key) or ())
        return "".join(str(part.get("text") or "") for part in parts if isinstance(part, dict))

    text = texts("message", "content")
    call = next((item for item in items if item.get("type") == "computer_call"), None)
    if call:
        shown = {name: call[name] for name in ("action", "actions", "pending_safety_checks") if call.get(name)}
        text = json.dumps({"computer_call": shown, "text": text or texts("reasoning", "summary")}, ensure_ascii=False)
    usage = usage_of(answer, "input_tokens", "output_tokens")
    # Some servers call a cut-off reply completed.
    cut_off = answer.get("status") == "incomplete" or usage.output_tokens >= max_tokens
    return Reply(text, usage, cut_off), call.get("call_id") if call else None
