"""Keeps what a run downloads."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from playwright.async_api import Download as BrowserDownload
from playwright.async_api import Error as PlaywrightError

from browser_agent.core.control import run_clock
from browser_agent.core.results import Download
from browser_agent.operators.browser.calls import attempt, brief

FINISH_SECONDS = 120
_OWNERS = "The attached browser keeps it where its owner's downloads go."
_UNFINISHED = "It had not finished when the run ended."
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def safe_name(suggested: str) -> str:
    """A plain file name on any system: no folder, not hidden, not an option, not a device."""
    name = re.sub(r"[^\w .()+,=@-]", "_", PureWindowsPath(suggested).name).strip(" .-") or "download"
    path = Path(f"_{name}" if _RESERVED.fullmatch(name) else name)
    return path.stem.encode()[:150].decode(errors="ignore") + path.suffix[:16]


def claim_file(folder: Path, name: str) -> Path:
    """Creates the file, under a name that overwrites nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    while True:
        with contextlib.suppress(FileExistsError):  # another task took it first
            (path := folder.absolute() / free_name(folder, name)).touch(exist_ok=False)
            return path


def free_name(folder: Path, name: str, taken: Collection[str] = ()) -> str:
    others = (Path(name).with_stem(f"{Path(name).stem} ({number})").name for number in itertools.count(2))
    return next(
        each for each in itertools.chain([name], others) if not (each in taken or os.path.lexists(folder / each))
    )


@dataclass
class OwnersDownload:
    """An attached browser saves the file itself, and tells only its name and how it ended."""

    suggested_filename: str
    completed: asyncio.Future[bool]


class Downloads:
    def __init__(self) -> None:
        self.folder = Path("downloads")
        self.redact: Callable[[str], str] = str
        self.deadline: float | None = None
        self.names: list[str] = []
        self.collected: list[Download] = []
        self.are_numbered = False
        """Whether the browser itself calls a second list.txt list(1).txt, as Firefox does."""
        self._suggested: set[str] = set()
        self._saving: dict[asyncio.Task[Download], BrowserDownload | OwnersDownload] = {}

    def started(self, download: BrowserDownload | OwnersDownload) -> None:
        suggested = download.suggested_filename
        if self.are_numbered and (plain := re.sub(r"\(\d+\)(?=\.|$)", "", suggested)) in self._suggested:
            suggested = plain
        self._suggested.add(suggested)
        name = safe_name(self.redact(suggested))
        if isinstance(download, OwnersDownload):
            saving = _follow(download, name)
        else:
            name = free_name(self.folder, name, self.names)  # now, so that the model hears the file's real name
            saving = self._save(download, name)
        self.names.append(name)
        self._saving[asyncio.create_task(saving)] = download

    async def finish(self, *, patient: bool) -> None:
        seconds = FINISH_SECONDS if self.deadline is None else self.deadline - run_clock()
        if self._saving:
            await asyncio.wait(self._saving, timeout=max(seconds if patient else 0, 0.5))

    async def collect(self, *, patient: bool) -> list[Download]:
        """The downloads since the last call. Those that do not finish in time are cancelled, and say so."""
        await self.finish(patient=patient)
        saving, names, self._saving, self.names = self._saving, self.names, {}, []
        late = [task for task in saving if not task.done()]
        for task in late:
            task.cancel()
            if not isinstance(download := saving[task], OwnersDownload):
                await attempt(download.cancel())
        downloads = [
            Download(name=name, note=_UNFINISHED, failed=True) if task in late else task.result()
            for task, name in zip(saving, names, strict=True)
        ]
        sources = (getattr(download, "url", "") for download in saving.values())
        downloads = [each.model_copy(update={"source": url}) for each, url in zip(downloads, sources, strict=True)]
        self.collected += downloads
        return downloads

    async def _save(self, download: BrowserDownload, name: str) -> Download:
        path = None
        try:
            if failure := await download.failure():
                return Download(name=name, note=f"It failed: {failure}.", failed=True)
            path = claim_file(self.folder, name)
            await download.save_as(path)
        except (OSError, PlaywrightError) as error:
            if path:
                path.unlink(missing_ok=True)
            return Download(name=name, note=f"It could not be saved in {self.folder}: {brief(error)}", failed=True)
        return Download(name=path.name, path=path)


async def _follow(download: OwnersDownload, name: str) -> Download:
    if await download.completed:
        return Download(name=name, note=_OWNERS)
    return Download(name=name, note="The attached browser cancelled it, or it was cut short.", failed=True)
