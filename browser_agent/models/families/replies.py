"""What all reply formats share: thinking, JSON among prose, and errors that a model can learn from."""

from __future__ import annotations

import json
import re
from typing import Any

from pydantic import ValidationError

from browser_agent.core.actions import BY_KIND, Action, Finished

LONGEST_REPLY = 200_000
_THINK = r"(?:think(?:ing)?|seed:think|thought)(?:_never_used_\w+)?"
THINK_END = re.compile(rf"</{_THINK}>", re.IGNORECASE)
_THINK_START = re.compile(rf"\s*<{_THINK}>", re.IGNORECASE)


class UnusableReply(ValueError):
    """The message is told to the model."""


def split_thinking(reply: str) -> tuple[str, str]:
    """A leading think block, and the rest. A call inside the block is not a decision."""
    if len(reply) > LONGEST_REPLY:
        raise UnusableReply(f"it is longer than {LONGEST_REPLY} characters")
    if not (start := _THINK_START.match(reply)):
        return "", reply
    if not (end := THINK_END.search(reply)):
        raise UnusableReply("it ended in the middle of its thinking")
    return reply[start.end() : end.start()].strip(), reply[end.end() :]


def json_in(reply: str) -> Any:
    """The one JSON object or array of a reply, whatever prose, fences or thinking surround it."""
    text = split_thinking(reply)[1]
    decoder, position = json.JSONDecoder(strict=False), 0
    found: list[Any] = []
    while start := re.compile(rf'\{{\s*["}}]|\[\s*[{{"\]]|{THINK_END.pattern}').search(text, position):
        if start[0].startswith("<"):  # the opening tag was in the prompt, so all before this was thinking
            found, position = [], start.end()
            continue
        try:
            value, position = decoder.raw_decode(text, start.start())
            found.append(value)
        except (ValueError, RecursionError):
            if not (end := THINK_END.search(text, start.end())):
                raise UnusableReply("its JSON is broken or cut off") from None
            position = end.start()
    if len(found) != 1:
        raise UnusableReply("it holds several JSON values" if found else "it holds no JSON")
    return found[0]


def build(kind: str, **fields: Any) -> Action:
    try:
        action: Any = BY_KIND[kind](**{name: value for name, value in fields.items() if value is not None})
        action.model_dump_json()  # half a surrogate pair can be neither typed nor stored
    except ValidationError as error:
        raise UnusableReply(f"{kind}: {explain(error)}") from None
    except ValueError:
        raise UnusableReply(f"{kind}: its text is not valid Unicode") from None
    return action  # type: ignore[no-any-return]


def answered_by(prose: str, actions: list[Action]) -> list[Action]:
    """Some families were trained to give their answer before a closing call that takes none."""
    return [Finished(answer=prose) if prose and each == Finished() else each for each in actions]


def explain(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, each['loc'])) or 'value'}: {each['msg']}" for each in error.errors()[:5])
