"""`browser-agent report`."""

from __future__ import annotations

from pathlib import Path

from browser_agent.core.errors import RecordError, SettingsError
from browser_agent.runs.record import EVENTS, read_record, run_folders
from browser_agent.runs.report import write_report
from browser_agent.runs.sharing import send_utio, upload_report
from browser_agent.settings import Settings

from .terminal import announce_utio, data


async def make_report(settings: Settings, folder: Path, *, share: bool) -> int:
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
