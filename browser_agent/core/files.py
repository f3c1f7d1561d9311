"""Files that may hold private things, and must survive a kill."""

import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any


def write_atomically(path: Path, text: str, *, private: bool = True) -> None:
    """Readers see the old file or the new one, never half of either."""
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:40]}.")
    try:
        with open(handle, "w", encoding="utf-8", newline="", errors="replace") as file:
            file.write(text)
        if not private:
            os.chmod(temporary, 0o644)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def append_privately(path: Path, data: bytes, *, durable: bool = False) -> None:
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def make_private_folder(folder: Path) -> None:
    """Readable only by its owner, and ignored by git."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def read_json_lines(file: Path) -> list[dict[str, Any]]:
    lines = []
    for text in file.read_bytes().splitlines():
        with contextlib.suppress(ValueError):  # a line that a kill or a full disk cut short
            if isinstance(line := json.loads(text), dict):
                lines.append(line)
    return lines
