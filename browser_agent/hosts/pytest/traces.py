"""Takes secrets out of a Playwright trace."""

from __future__ import annotations

import json
import zipfile
from pathlib import Path
from typing import Any

from browser_agent.core.redactor import MASK, Redactor

_VALUES = ("value", "__playwright_value_")
_LINKS = {"type", "callId", "parentId", "stepId", "pageId", "frameId", "snapshotName", "sha1", "_sha1", "file", "_file"}


def scrub(trace: Path, redactor: Redactor) -> None:
    """If this fails half way, no trace is left."""
    if not redactor.known:
        return
    with zipfile.ZipFile(trace) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    trace.unlink()
    pictures: set[str] = set()
    for name in [name for name in files if name.endswith((".trace", ".network", ".stacks"))]:
        events = [json.loads(line) for line in files.pop(name).splitlines() if line.strip()]
        # The film strip shows fields as they were.
        film = [each for each in events if each.get("type") == "screencast-frame"]
        pictures |= {Path(each.get("sha1") or each["file"]).name for each in film}
        kept = (_without_typing(each) for each in events if each.get("type") != "screencast-frame")
        files[name] = "".join(json.dumps(_clean(each, redactor)) + "\n" for each in kept).encode()
    with zipfile.ZipFile(trace, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            if not name.endswith((".trace", ".network", ".stacks")):
                data = redactor.for_output(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
            if Path(name).name not in pictures:
                archive.writestr(name, data)


def _without_typing(event: dict[str, Any]) -> dict[str, Any]:
    """Single keys spell a secret too, and so do the answers of the scripts that read them back."""
    params = event.get("params")
    if str(event.get("method")).startswith("keyboard") and isinstance(params, dict) and "text" in params:
        event = {**event, "params": {**params, "text": MASK}}
    if event.get("type") == "log" and "keyboard." in event.get("message", ""):
        event = {**event, "message": MASK}
    return {name: value for name, value in event.items() if (name, event.get("type")) != ("result", "after")}


def _clean(data: Any, redactor: Redactor, key: str = "") -> Any:
    if isinstance(data, dict):
        return {name: each if name in _LINKS else _clean(each, redactor, name) for name, each in data.items()}
    if isinstance(data, list):
        return [_clean(each, redactor) for each in data]
    if not isinstance(data, str):
        return data
    return MASK if key in _VALUES and redactor.is_part_of_a_secret(data) else redactor.for_output(data)
