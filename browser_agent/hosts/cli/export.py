"""`browser-agent export`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from browser_agent.core.addresses import origin_of
from browser_agent.core.errors import RecordError, SettingsError
from browser_agent.replay.export import export
from browser_agent.replay.recording import load


async def export_test(path: Path, output: Path | None, url: str | None, variables: Mapping[str, str]) -> int:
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
