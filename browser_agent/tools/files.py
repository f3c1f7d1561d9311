"""Files under given roots, with the names and arguments of UI-TARS-desktop's file server."""

from __future__ import annotations

import difflib
import fnmatch
import io
import itertools
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, WithJsonSchema
from typing_extensions import TypedDict

from browser_agent.core.errors import ActionFailed
from browser_agent.core.files import write_atomically
from browser_agent.core.text import quote

from .functions import Functions
from .roots import Roots

T = TypeVar("T")
LARGEST = 1_000_000
MOST_ENTRIES = 1000
MOST_SEARCHED = 100_000
MOST_FILES = 20
_TEXTS = {"oldText": {"type": "string"}, "newText": {"type": "string"}}


class _Edit(TypedDict):
    oldText: str
    newText: str


Edit = Annotated[_Edit, WithJsonSchema({"type": "object", "properties": _TEXTS, "required": list(_TEXTS)})]
"""Written out, since some clients cannot follow a $ref."""


class FileTools(Functions):
    def __init__(self, *roots: str | Path) -> None:
        self._roots = Roots(roots)
        reading = self.read_file, self.read_multiple_files, self.get_file_info, self.list_allowed_directories
        listing = self.list_directory, self.directory_tree, self.search_files
        super().__init__(*reading, *listing, self.write_file, self.edit_file, self.create_directory, self.move_file)

    def read_file(self, path: str, start_line: Annotated[int, Field(ge=1)] = 1) -> str:
        """The text of a UTF-8 file of up to 1 MB. A relative path starts at the first allowed directory."""
        lines = io.StringIO(self._read(path).removeprefix("\ufeff"), newline="").readlines()
        return "".join(lines[start_line - 1 :])

    def read_multiple_files(self, paths: Annotated[list[str], Field(max_length=MOST_FILES)]) -> str:
        """The texts of several files. One that cannot be read says why."""

        def text_of(path: str) -> str:
            try:
                return self.read_file(path)
            except (ActionFailed, OSError, ValueError) as error:
                return f"Error: {error}"

        return "\n---\n".join(f"{path}:\n{text_of(path)}" for path in paths)

    def write_file(self, path: str, content: str) -> str:
        """Create a file, or replace all of its text."""
        file = self._roots.resolve(path)
        if file.exists() and not file.is_file():
            raise ActionFailed(f"{quote(path, 200)} is not a file")
        mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o644
        write_atomically(file, content)
        file.chmod(mode)
        return f"Wrote {path}."

    def edit_file(self, path: str, edits: list[Edit], dryRun: bool = False) -> str:
        """Replace texts that each stand exactly once in the file. Gives a diff, and with dryRun only that."""
        before = after = self._read(path)
        for edit in edits:
            old, new = edit["oldText"], edit["newText"]
            if "\r\n" in before:
                old, new = (text.replace("\r\n", "\n").replace("\n", "\r\n") for text in (old, new))
            if not old or old not in after or after.find(old) != after.rfind(old):
                raise ActionFailed(f"{quote(old, 200)} does not stand exactly once in the file, so nothing was changed")
            after = after.replace(old, new)
        if not dryRun:
            self.write_file(path, after)
        return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), path, path, lineterm=""))

    def create_directory(self, path: str) -> str:
        """Create a folder, with those above it."""
        self._roots.resolve(path).mkdir(parents=True, exist_ok=True)
        return f"Created {path}."

    def move_file(self, source: str, destination: str) -> str:
        """Move or rename a file or a folder. It overwrites nothing."""
        start, end = map(self._entry, (source, destination))
        if os.path.lexists(end):
            raise ActionFailed(f"{quote(destination, 200)} exists already")
        shutil.move(start, end)
        return f"Moved {source} to {destination}."

    def list_directory(self, path: str) -> str:
        """The entries of a folder, up to 1,000."""
        entries = _limited(self._roots.resolve(path).iterdir(), MOST_ENTRIES, "Use search_files")
        return "\n".join(f"[{'DIR' if _is_folder(each) else 'FILE'}] {each.name}" for each in sorted(entries))

    def directory_tree(self, path: str) -> list[dict[str, Any]]:
        """All that is under a folder, up to 1,000 entries."""
        top = self._roots.resolve(path)
        children: dict[Path, list[dict[str, Any]]] = {top: []}
        for entry in _limited(_below(top), MOST_ENTRIES, "Ask for a folder further down"):
            below = {"type": "directory", "children": children.setdefault(entry, [])} if _is_folder(entry) else {}
            children[entry.parent].append({"name": entry.name, "type": "file", **below})
        return children[top]

    def search_files(self, path: str, pattern: str, excludePatterns: Sequence[str] = ()) -> str:
        """Up to 1,000 entries under a folder whose names contain the pattern, or fit it if it has a *."""
        entries = _limited(_below(self._roots.resolve(path), excludePatterns), MOST_SEARCHED, "Search a smaller folder")
        wanted = pattern.lower()
        found = (each for each in entries if wanted in each.name.lower() or fnmatch.fnmatch(each.name.lower(), wanted))
        return "\n".join(map(str, _limited(found, MOST_ENTRIES, "Use a narrower pattern"))) or "No matches found."

    def get_file_info(self, path: str) -> dict[str, Any]:
        """Its size, time of change, kind and permissions."""
        facts = self._roots.resolve(path).stat()
        return {
            "size": facts.st_size,
            "modified": datetime.fromtimestamp(facts.st_mtime, UTC).isoformat(timespec="seconds"),
            "isDirectory": stat.S_ISDIR(facts.st_mode),
            "isFile": stat.S_ISREG(facts.st_mode),
            "permissions": f"{stat.S_IMODE(facts.st_mode):o}",
        }

    def list_allowed_directories(self) -> str:
        """The folders that these tools can reach."""
        return "\n".join(map(str, self._roots.folders))

    def _read(self, path: str) -> str:
        file = self._roots.resolve(path)
        if not file.is_file():  # a pipe would never end
            raise ActionFailed(f"there is no file {quote(path, 200)}")
        if file.stat().st_size > LARGEST:
            raise ActionFailed(f"{quote(path, 200)} is larger than {LARGEST:,} bytes")
        return file.read_bytes().decode()

    def _entry(self, path: str) -> Path:
        """A link itself, and not what it leads to."""
        if self._roots.resolve(path) in self._roots.folders or Path(path).name in ("", ".."):
            raise ActionFailed(f"{quote(path, 200)} cannot be moved or replaced")
        return self._roots.resolve(Path(path).parent) / Path(path).name


def _is_folder(entry: Path) -> bool:
    return entry.is_dir() and not entry.is_symlink()


def _below(folder: Path, excluded: Sequence[str] = ()) -> Iterator[Path]:
    """Each folder comes before what is in it. Links are not followed."""
    for entry in sorted(folder.iterdir()):
        if not any(entry.match(pattern.strip("/").removeprefix("**/").removesuffix("/**")) for pattern in excluded):
            yield entry
            if _is_folder(entry):
                yield from _below(entry, excluded)


def _limited(entries: Iterator[T], most: int, advice: str) -> list[T]:
    if len(found := list(itertools.islice(entries, most + 1))) > most:
        raise ActionFailed(f"there are more than {most:,} entries. {advice}")
    return found
