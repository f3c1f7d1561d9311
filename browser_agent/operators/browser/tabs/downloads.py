"""Keeps what a run downloads."""

from __future__ import annotations

import asyncio
import itertools
import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from playwright.async_api import Download as BrowserDownload
from playwright.async_api import Error as PlaywrightError

from browser_agent.core.results import Download
from browser_agent.operators.browser.calls import attempt, brief

FINISH_SECONDS = 120
_OWNERS = "The attached browser keeps it where its owner's downloads go."
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def safe_name(suggested: str) -> str:
    """A plain file name on any system: no folder, not hidden, not an option, not a device."""
    name = re.sub(r"[^\w .()+,=@-]", "_", PureWindowsPath(suggested).name).strip(" .-") or "download"
    path = Path(f"_{name}" if _RESERVED.fullmatch(name) else name)
    return path.stem.encode()[:150].decode(errors="ignore") + path.suffix[:16]


def claim_file(folder: Path, name: str) -> Path:
    """Creates the file, under a name that overwrites nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    first = folder.absolute() / name
    for path in itertools.chain([first], (first.with_stem(f"{first.stem} ({n})") for n in itertools.count(2))):
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


class Downloads:
    def __init__(self) -> None:
        self.folder = Path("downloads")
        self.redact: Callable[[str], str] = str
        self.names: list[str] = []
        self._owners: list[Download] = []
        self._saving: dict[asyncio.Task[Download], BrowserDownload] = {}

    def started(self, download: BrowserDownload | str) -> None:
        """An attached browser saves the file itself, and tells only its name."""
        if isinstance(download, str):
            self.names.append(safe_name(self.redact(download)))
            self._owners.append(Download(name=self.names[-1], note=_OWNERS))
            return
        self.names.append(safe_name(self.redact(download.suggested_filename)))
        self._saving[asyncio.create_task(self._save(download, self.names[-1]))] = download

    async def collect(self, *, patient: bool) -> list[Download]:
        """The downloads since the last call. Those that do not finish in time are cancelled, and say so."""
        saving, self._saving, self.names = self._saving, {}, []
        if not saving:
            owners, self._owners = self._owners, []
            return owners
        _, late = await asyncio.wait(saving, timeout=FINISH_SECONDS if patient else 0.5)
        for task in late:
            task.cancel()
            await attempt(saving[task].cancel())
        unfinished = "It had not finished when the run ended."
        return [
            Download(name=safe_name(download.suggested_filename), note=unfinished) if task in late else task.result()
            for task, download in saving.items()
        ]

    async def _save(self, download: BrowserDownload, name: str) -> Download:
        try:
            if failure := await download.failure():
                return Download(name=name, note=f"It failed: {failure}.")
            path = claim_file(self.folder, name)
            await download.save_as(path)
        except (OSError, PlaywrightError) as error:
            return Download(name=name, note=f"It could not be saved in {self.folder}: {brief(error)}")
        return Download(name=path.name, path=path)
