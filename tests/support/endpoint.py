"""An OpenAI-compatible endpoint whose answers a test writes."""

import base64
import io
import json
import re
import time
from dataclasses import dataclass, field

from PIL import Image

from browser_agent import VisionModel

from .web import Server

FINISHED = "Thought: Done.\nAction: finished(content='done')"


@dataclass
class Http:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def refusal(status, message, headers=None, **fields):
    return Http(status, {"error": {"message": message, **fields}}, headers or {})


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Http(200, {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage})


def marks_reply(*actions):
    return json.dumps({"thought": "Next.", "actions": list(actions)})


@dataclass
class Request:
    path: str
    headers: dict
    raw: str
    time: float

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def images(self):
        found = re.findall(r'"data:image/\w+;base64,([^"]*)"', self.raw)
        return [Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB") for data in found]

    @property
    def text(self):
        def texts(value):
            if isinstance(value, dict | list):
                return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]
            return [value] if isinstance(value, str) and not value.startswith("data:") else []

        return "\n".join(texts(self.body))

    def mark(self, words):
        """The number of the listed control whose line holds `words`."""
        return next(int(number) for number, line in re.findall(r"(?m)^\[(\d+)\] (.*)", self.text) if words in line)


class Endpoint(Server):
    """Gives `replies` in order, then `otherwise`. Each is text, an `Http`, or a function of the request."""

    def __init__(self):
        super().__init__()
        self.base_url = f"{self.url}/v1"
        self.replies = []
        self.otherwise = FINISHED
        self.requests = []
        self.deleted = []
        self.models = ["ui-tars-1.5-7b"]

    def model(self, name="ui-tars-1.5-7b", **options):
        return VisionModel(name, base_url=self.base_url, **options)

    def flags(self, name="ui-tars-1.5-7b"):
        return "--model", name, "--base-url", self.base_url

    def answer(self, http):
        if http.command == "DELETE":
            self.deleted.append(http.path.rpartition("/")[2])
            return 200, {}, "{}"
        if http.command == "GET":
            return 200, {}, json.dumps({"data": [{"id": name} for name in self.models]})
        request = Request(
            http.path, {k.lower(): v for k, v in http.headers.items()}, http.body.decode(), time.monotonic()
        )
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else self.otherwise
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Http) else completion(reply)
        text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
        return reply.status, {"Content-Type": "application/json", **reply.headers}, text
