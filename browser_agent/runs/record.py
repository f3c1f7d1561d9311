"""The run record: a folder with one JSON line per event and one file per screenshot, written as the run goes."""

from __future__ import annotations

import contextlib
import json
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from browser_agent.core.errors import RecordError, SettingsError
from browser_agent.core.events import Ended, Event, screenshot_of
from browser_agent.core.files import append_privately, make_private_folder, read_json_lines, write_atomically
from browser_agent.core.placeholders import fill
from browser_agent.core.redactor import Redactor, map_text

FORMAT = "browser-agent run"
VERSION = 1
EVENTS = "run.jsonl"
Line = dict[str, Any]
_TEMPLATES = {"task", "words", "action", "actions", "thought", "reason"}


def as_line(event: Event) -> Line:
    """An event as the record and the console hold it. Marks are in the screenshot, and steps in their own events."""
    left_out: Any = {"observation": {"marks"}, "result": {"steps", "record", "values"}, "screenshot": True}
    line = event.model_dump(mode="json", exclude=left_out, exclude_none=True, fallback=repr)
    return {**line, "time": round(time.time(), 3)}


class RecordWriter:
    """A listener. Its folder is made at the first event, so that a run which is refused leaves none."""

    def __init__(self, parent: str | Path, redactor: Redactor) -> None:
        self.folder = Path(parent).absolute() / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        self._redactor = redactor
        self._known = redactor.known
        self._images = 0
        self._begun = False

    def __call__(self, event: Event) -> None:
        if not self._begun and isinstance(event, Ended):
            return
        with self._writing():
            if not self._begun:
                make_private_folder(self.folder)
                self._append({"format": FORMAT, "version": VERSION})
                self._begun = True
            self.redact_again()
            line = as_line(event)
            if screenshot := screenshot_of(event):
                self._images += 1
                name = f"{self._images:04}.{'png' if screenshot.data.startswith(_PNG) else 'jpg'}"
                append_privately(self.folder / name, screenshot.data)
                line["image"] = {"file": name, "width": screenshot.width, "height": screenshot.height}
            self._append(line)

    def redact_again(self) -> bool:
        """A password is known to be one only when it is typed, and earlier lines may hold it. Says if it had to."""
        if self._known == self._redactor.known or not self._begun:
            return False
        with self._writing():
            header, *lines = read_json_lines(self.folder / EVENTS)
            text = "".join(json.dumps(line) + "\n" for line in (header, *self._redactor.for_output(lines)))
            write_atomically(self.folder / EVENTS, text)
        self._known = self._redactor.known
        return True

    def _append(self, line: Line) -> None:
        append_privately(self.folder / EVENTS, json.dumps(line).encode() + b"\n")

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RecordError.of(error, f"The run record in {self.folder.parent}") from None


_PNG = b"\x89PNG"


@dataclass(frozen=True)
class Record:
    folder: Path
    events: list[Line]
    """Ends with an "ended" event, unless the process was killed."""

    def image(self, line: Line) -> bytes | None:
        file = self.folder / Path(line.get("image", {}).get("file", "")).name
        return file.read_bytes() if file.is_file() and not file.is_symlink() else None


def read_record(folder: str | Path) -> Record:
    file = Path(folder) / EVENTS
    try:
        header, *events = read_json_lines(file) or [{}]
    except OSError as error:
        raise SettingsError(f"{folder} is not a run's folder: {EVENTS} cannot be read ({error.strerror}).") from None
    if header.get("format") != FORMAT:
        raise SettingsError(f"{file} is not a run record.")
    if header.get("version") != VERSION:
        raise SettingsError(f"{file} has format version {header.get('version')}. Upgrade browser-agent to read it.")
    return Record(Path(folder), events)


def run_folders(parent: str | Path) -> list[Path]:
    """Oldest first."""
    return [file.parent for file in sorted(Path(parent).glob(f"*/{EVENTS}"), key=lambda file: file.stat().st_mtime)]


def with_values(lines: list[Line]) -> list[Line]:
    """For people to read: the user's words and the actions, with the values of their variables."""
    values = {name: value for line in lines for name, value in line.get("values", {}).items()}

    def filled(data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {
            key: map_text(item, lambda text: fill(text, values)) if key in _TEMPLATES else filled(item)
            for key, item in data.items()
        }

    return list(map(filled, lines)) if values else lines
