"""The folders that file and command tools are kept in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from browser_agent.core.errors import ActionFailed, SettingsError
from browser_agent.core.text import quote


class Roots:
    def __init__(self, folders: Sequence[str | Path]) -> None:
        self.folders = [Path(folder).expanduser().resolve() for folder in folders]
        if not self.folders:
            raise SettingsError("File and command tools need at least one root folder. Give --root DIR.")
        for folder in self.folders:
            if not folder.is_dir():
                raise SettingsError(f"The root {folder} is not a folder.")

    def resolve(self, path: str | Path) -> Path:
        """With every link followed. A relative path starts at the first root."""
        real = (self.folders[0] / path).resolve()
        if not any(real.is_relative_to(folder) for folder in self.folders):
            raise ActionFailed(f"{quote(str(path), 200)} is outside {', '.join(map(str, self.folders))}")
        return real
