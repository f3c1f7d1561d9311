"""`browser-agent doctor`, `login`, `report` and `export`."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from pathlib import Path

from ...core.addresses import origin_of, public_part
from ...core.errors import RecordError, SettingsError
from ...core.files import write_atomically
from ...settings import Settings
from .terminal import NOT_FINISHED, ask, data, say


async def run_doctor(settings: Settings) -> int:
    from ..doctor import examine

    healthy = True
    async for check in examine(settings):
        data(f"{'✓' if check.ok else '✗'} {check.name}: " + check.detail.replace("\n", "\n  "))
        healthy &= check.ok
    return 0 if healthy else NOT_FINISHED


async def log_in(settings: Settings, url: str) -> int:
    from playwright.async_api import Error as PlaywrightError

    from ...session import open_browser

    file = settings.storage_state or Path("storage-state.json")
    if not file.parent.is_dir():
        raise SettingsError(f"The folder of {file} does not exist.")
    headed = settings.headed or "headed" not in settings.model_fields_set
    resumed = file if file.exists() and not (settings.cdp or settings.profile) else None
    async with open_browser(settings.model_copy(update={"headed": headed, "storage_state": resumed}), url) as browser:
        page = browser.page
        browser.stage.tabs.stop_listening()
        page.context.on("dialog", lambda _: None)  # the person answers them
        closed = asyncio.Event()
        page.on("close", lambda _: closed.set())
        signs = [
            asyncio.create_task(closed.wait()),
            asyncio.create_task(ask("Sign in, then press Enter here or close the tab.")),
        ]
        await asyncio.wait(signs, return_when=asyncio.FIRST_COMPLETED)
        try:
            state = await page.context.storage_state(indexed_db=True)
        except PlaywrightError:
            raise SettingsError("The browser was quit before its state was read. Press Enter here instead.") from None
    if not (state["cookies"] or state["origins"]):
        say(("The site stored nothing, so there is no sign-in to save.", "red"))
        return NOT_FINISHED
    try:
        write_atomically(file, json.dumps(state))
    except OSError as error:
        raise RecordError.of(error, str(file)) from None
    say(f"Saved. It is as good as a password: keep it out of git. Use it with --storage-state {file}")
    return 0


async def make_report(settings: Settings, folder: Path, *, share: bool) -> int:
    from ...runs.record import EVENTS, read_record, run_folders
    from ...runs.report import write_report
    from ...runs.sharing import send_utio, upload_report

    if share and not settings.report_server:
        raise SettingsError("--share has nowhere to upload to. Give --report-server URL, or a preset with one.")
    if not (folder / EVENTS).exists() and (runs := run_folders(folder)):
        folder = runs[-1]
    try:
        report = write_report(folder)
    except OSError as error:
        raise RecordError.of(error, f"The report in {folder}") from None
    if not (share and settings.report_server):
        data(str(report))
        return 0
    announce_utio(settings)
    data(url := upload_report(report, settings.report_server))
    if settings.utio:
        task = next((line["task"] for line in read_record(folder).events if "task" in line), "")
        send_utio(settings.utio, "shareReport", instruction=task, report=url)
    return 0


async def export_test(path: Path, output: Path | None, url: str | None, variables: Mapping[str, str]) -> int:
    from ...replay.export import export
    from ...replay.recording import load

    recording = load(path)
    if recording is None or not recording.steps:
        raise SettingsError(f"{path} {'has no steps to export' if recording else 'does not exist, or is empty'}.")
    if url and not origin_of(url):
        raise SettingsError("--url must start with http:// or https://.")
    code = export(recording, path.stem, url and origin_of(url), variables)
    if output is None:
        print(code, end="")
        return 0
    try:
        with output.open("x", encoding="utf-8") as file:
            file.write(code)
    except OSError as error:
        raise RecordError.of(error, str(output)) from None
    return 0


def announce_utio(settings: Settings) -> None:
    if settings.utio:
        say(
            (f"UTIO is on: each task's text and your system's name are sent to {public_part(settings.utio)}.", "yellow")
        )
