"""The Chat Completions API."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from browser_agent.core.results import Usage

from .endpoint import Client
from .faults import Refusal
from .messages import Message, Reply
from .quirks import Quirks


class ChatApi:
    path = "/chat/completions"

    def __init__(self, client: Client, quirks: Quirks) -> None:
        self._client = client
        self._quirks = quirks

    def body(self, messages: Sequence[Message], schema: dict[str, Any] | None) -> dict[str, Any]:
        body = {"messages": list(map(_message, messages)), self._quirks.token_field: self._quirks.max_tokens}
        if self._quirks.is_ollama and self._quirks.tools:
            body["tools"] = self._quirks.tools
        if schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        return body

    async def send(self, body: dict[str, Any], messages: Sequence[Message]) -> Reply:
        answer = await self._client.request("POST", self.path, body)
        self._quirks.is_ollama |= answer.get("system_fingerprint") == "fp_ollama"
        match answer.get("choices"):
            case [{"error": error}, *_] if error:
                raise Refusal.of(200, json.dumps({"error": error}), {})
            case [{"message": dict(message)} as choice, *_] if choice.get("finish_reason") != "error":
                ending = choice.get("finish_reason")
                usage = usage_of(answer, "prompt_tokens", "completion_tokens")
                reasoning = str(message.get("reasoning_content") or "")
                return Reply(_text(message, ending), usage, ending in ("length", "content_filter"), reasoning)
        raise Refusal(200, "the answer holds no reply")

    async def close(self) -> None:
        """Nothing is stored."""


def usage_of(answer: dict[str, Any], read: str, written: str) -> Usage:
    counts = answer["usage"] if isinstance(answer.get("usage"), dict) else {}
    tokens = [count if isinstance(count := counts.get(name), int) else 0 for name in (read, written)]
    details, cost = counts.get(f"{read}_details"), counts.get("cost")  # OpenRouter states what it charged
    cached = details.get("cached_tokens") if isinstance(details, dict) else None
    return Usage(
        calls=1,
        input_tokens=tokens[0],
        output_tokens=tokens[1],
        cached_tokens=min(cached, tokens[0]) if isinstance(cached, int) else 0,
        cost=cost if isinstance(cost, int | float) else None,
    )


def _message(message: Message) -> dict[str, Any]:
    if not message.images:
        reasoning = {"reasoning_content": message.reasoning} if message.reasoning else {}
        return {"role": message.role, "content": message.text, **reasoning}
    parts = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": part.url}}
        for part in message.parts
    ]
    return {"role": message.role, "content": parts}


def _text(message: dict[str, Any], ending: object) -> str:
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    if message.get("tool_calls") and "<tool_call>" not in str(content):  # a server's parser took it out of the text
        calls = (call.get("function") for call in message["tool_calls"] if isinstance(call, dict))
        written = (f"<tool_call>\n{json.dumps(call, ensure_ascii=False)}\n</tool_call>" for call in calls)
        content = "\n".join(filter(None, [str(content or "").strip(), *written]))
    if not content and ending == "stop":  # a server's reasoning parser misfiled the whole answer
        content = message.get("reasoning_content") or message.get("reasoning")
    return str(content or "")
