"""Reads function calls out of a reply, as text. Nothing is evaluated."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from .replies import THINK_END, UnusableReply, json_in, split_thinking

_LABEL = r"\**Action\**\s*[:：]\**\s*(?:```\w*\s*|`)?"
_CALL = re.compile(r"([A-Za-z_]\w*)\(\s*")
_ARGUMENT = re.compile(r"([A-Za-z_]\w*)\s*=\s*")
_BARE_VALUE = re.compile(
    r"[\[(][-\d\s.,()\[\]]*?[\])](?=\s*(?:,\s*[A-Za-z_]|\)\s*(?:$|[^\s,)\]])))|<(point|bbox)>[^<]*</\1>|[\w.+-]+"
)
_AFTER_STRING = re.compile(r"\s*(?:,?\s*\)|,\s*[A-Za-z_]\w*\s*=)")
_DEBRIS = re.compile(r"(?:[\s;`]|\[EOS\]|<\|\w+\|>|</s>|</Output>|</?computer_env>)*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_THOUGHT_LABEL = re.compile(r"(?m)^\s*(?:```\w*|(?:Thought|Action_Summary|Reflection)\s*[:：])\s*|<computer_env>")
_SUFFIX = r"(?:_never_used_\w+)?"
_NAMED = r"""(?:=|\s+name=)['"]?(\w+)['"]?\s*>"""


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, str]


def parse_calls(reply: str) -> tuple[str, list[Call]]:
    """The thought and the calls of a reply in any layout of UI-TARS or Doubao. Either all calls are whole, or none."""
    thinking, body = split_thinking(reply)
    try:
        thought, calls = _parse_body(body)
    except UnusableReply:
        # Some chat templates put the opening tag in the prompt. Tried second, since typed text may hold the tag.
        if thinking or not (end := THINK_END.search(body)) or _inside_string(body[: end.start()]):
            raise
        thinking = body[: end.start()].strip()
        thought, calls = _parse_body(body[end.end() :])
    return _THOUGHT_LABEL.sub("", thought).strip() or thinking, calls


def read_call(text: str, position: int) -> tuple[Call, int]:
    """The call at `position`, and where it ends."""
    if not (head := _CALL.match(text, position)):
        raise UnusableReply("something other than a call follows the action")
    arguments: dict[str, str] = {}
    position = head.end()
    while not text.startswith(")", position):
        if not (argument := _ARGUMENT.match(text, position)):
            raise UnusableReply(f"the arguments of {head[1]} are cut off, or not written as name='value'")
        arguments[argument[1].lower()], position = _read_value(text, argument.end())
        position = _skip(r"\s*,?\s*", text, position)
    return Call(head[1].lower(), arguments), position + 1


def quoted(text: str) -> str:
    """`text` as an argument that `parse_calls` reads back unchanged."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"


def _parse_body(body: str) -> tuple[str, list[Call]]:
    bare = _skip(_DEBRIS.pattern, body, 0)
    label = re.search(rf"(?m)^[ \t]*{_LABEL}(?={_CALL.pattern})", body) or re.search(
        rf"{_LABEL}(?={_CALL.pattern})", body
    )
    tagged = re.search(rf"<function{_SUFFIX}{_NAMED}|<answer>", body)
    if body.startswith(("{", "[{"), bare):
        return "", _json_calls(body)
    if _CALL.match(body, bare):
        return "", _read_calls(body, bare)
    if tagged and not (label and label.start() < tagged.start()):
        return body[: tagged.start()].replace("<seed:tool_call>", ""), _tagged_calls(body[tagged.start() :])
    if not label:
        raise UnusableReply("it has no `Action:` line with a call")
    return body[: label.start()], _read_calls(body, label.end())


def _read_calls(text: str, position: int) -> list[Call]:
    calls = []
    while position < len(text):
        call, position = read_call(text, position)
        calls.append(call)
        position = _skip(f"{_DEBRIS.pattern}(?:{_LABEL}(?=\\S))?", text, position)
    return calls


def _read_value(text: str, position: int) -> tuple[str, int]:
    mark = text[position : position + 1]
    if mark not in ("'", '"'):
        if not (bare := _BARE_VALUE.match(text, position)):
            raise UnusableReply("an argument is cut off, or is not a plain value")
        return bare[0], bare.end()
    for found in re.compile(rf"\\.|{mark}", re.DOTALL).finditer(text, position + 1):
        if found[0] == mark and _AFTER_STRING.match(text, found.end()):
            return _unescape(text[position + 1 : found.start()]), found.end()
        # Models leave apostrophes unescaped, but a quote before an operator or a comma is code.
        if found[0] == mark and re.compile(r"""\s*(?:[+%*]|,\s*['"]|\.\w+\()""").match(text, found.end()):
            raise UnusableReply("an argument is an expression, not a plain value")
    raise UnusableReply("a quoted argument is cut off")


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text, flags=re.DOTALL)


def _inside_string(start: str) -> bool:
    return re.search(r"""\w\((?:[^()\n]*,)?\s*\w+=(['"])(?:\\.|(?!\1)[^\\])*\Z""", start[-5000:], re.DOTALL) is not None


def _tagged_calls(text: str) -> list[Call]:
    if answer := re.fullmatch(rf"<answer>(.*)</answer>{_DEBRIS.pattern}", text, re.DOTALL):
        return [Call("finished", {"content": answer[1].strip()})]
    functions = re.findall(rf"<function{_SUFFIX}{_NAMED}(.*?)</function{_SUFFIX}>", text, re.DOTALL)
    if (
        not functions
        or len(functions) != len(re.findall(f"<function{_SUFFIX}{_NAMED}", text))
        or THINK_END.search(text)
    ):
        raise UnusableReply("its tagged call is cut off")
    parameter = re.compile(rf"<parameter{_SUFFIX}{_NAMED}(.*?)</parameter{_SUFFIX}>", re.DOTALL)
    return [Call(name.lower(), dict(parameter.findall(inner))) for name, inner in functions]


def _json_calls(text: str) -> list[Call]:
    found = json_in(text)
    calls = []
    for call in found if isinstance(found, list) else [found]:
        arguments = call.get("arguments", call.get("parameters", {})) if isinstance(call, dict) else None
        arguments = json_in(arguments) if isinstance(arguments, str) else arguments
        if not (isinstance(arguments, dict) and isinstance(call.get("name"), str)):
            raise UnusableReply("its JSON is not a call with a name and arguments")
        texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in arguments.items()}
        calls.append(Call(call["name"].lower(), texts))
    return calls


def _skip(pattern: str, text: str, position: int) -> int:
    found = re.compile(pattern).match(text, position)
    return found.end() if found else position
