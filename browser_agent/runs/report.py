"""One offline HTML file per run. The summary is plain HTML, and the browser draws the steps from packed events."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
import time
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from browser_agent.core.files import write_atomically

from .pictures import Pictures
from .record import Line, Record, read_record, with_values

REPORT = "report.html"
BATCH_LEDGER = "started.jsonl"
_NOT_DRAWN = frozenset(
    {"time", "result", "values", "effect", "done_as", "image_size", "pixels", "found_by", "container"}
)
_NO_ENDING = "The record has no ending: the process was killed, or was still running when this report was made."


def write_report(folder: str | Path) -> Path:
    record = read_record(folder)
    write_atomically(record.folder / REPORT, render_report(record))
    return record.folder / REPORT


def render_report(record: Record) -> str:
    pictures = Pictures()
    lines = with_values(pictures.numbered(record))
    style, script = _assets("look.css", "report.css"), _assets("steps.js", "report.js")
    return _template().render(
        run=_summary(lines),
        in_batch=(record.folder.absolute().parent.parent / BATCH_LEDGER).exists(),
        events=_pack(lines),
        images="\n".join(pictures.data_urls()),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {hash_source(style)}; "
        f"script-src {hash_source(script)}; base-uri 'none'; form-action 'none'",
    )


def _summary(events: list[Line]) -> dict[str, Any]:
    started = next((line for line in events if line.get("kind") == "started"), {})
    result = next((line["result"] for line in events if line.get("kind") == "ended"), None) or _result_so_far(events)
    answer = result.get("answer")
    structured = not isinstance(answer, str | None)
    return {
        "task": started.get("task", ""),
        **result,
        "answer": json.dumps(answer, indent=2, ensure_ascii=False) if structured else answer,
        "structured": structured,
        "model": started.get("model"),
        "began": time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(started["time"])) if "time" in started else "",
        "steps": max((line.get("step", 0) for line in events), default=0),
        "duration": _duration(result["seconds"]),
    }


def _result_so_far(events: list[Line]) -> Line:
    decisions = [line["decision"] for line in events if line.get("kind") == "decided"]
    times = [line["time"] for line in events if "time" in line] or [0]
    return {
        "status": "interrupted",
        "reason": _NO_ENDING,
        "seconds": times[-1] - times[0],
        "usage": {name: sum(each["usage"][name] for each in decisions) for name in ("input_tokens", "output_tokens")},
        "notices": [notice for each in decisions for notice in each["notices"]],
    }


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def _pack(lines: list[Line]) -> str:
    text = json.dumps(_slim(lines), ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(errors="replace"), 9)).decode()


def _slim(value: Any) -> Any:
    """Without what is empty or never drawn, and without the long tails of floats, which do not compress."""
    if isinstance(value, dict):
        return {key: _slim(item) for key, item in value.items() if key not in _NOT_DRAWN and item not in (None, "", [])}
    if isinstance(value, list):
        return [_slim(item) for item in value]
    return round(value, 3) if isinstance(value, float) else value


def hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _assets(*names: str) -> str:
    """Joined, without indentation and whole-line comments. So no string in an asset may span lines."""
    texts = ((files(__package__) / "view" / name).read_text(encoding="utf-8") for name in names)
    lines = (line.strip() for text in texts for line in text.splitlines())
    return "\n".join(line for line in lines if line and not _is_comment(line))


def _is_comment(line: str) -> bool:
    return line.startswith("//") or (line.startswith("/*") and line.endswith("*/"))


@functools.cache
def _template() -> jinja2.Template:
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(_assets("report.html"))
