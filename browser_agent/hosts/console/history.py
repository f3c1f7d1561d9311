"""Past runs, from their records."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any

from browser_agent.core.errors import SettingsError
from browser_agent.runs.record import read_record, run_folders

from .state import RECORDING

RUNS_AT_ONCE = 30


def past_runs(output: Path, count: int) -> list[dict[str, Any]]:
    runs = []
    for folder in reversed(run_folders(output)[-count:]):
        with contextlib.suppress(SettingsError, IndexError, KeyError):
            events = read_record(folder).events
            status = events[-1].get("result", {}).get("status", "interrupted")
            recorded = (folder / RECORDING).exists()
            runs.append(
                {
                    "id": folder.name,
                    "task": events[0]["task"],
                    "time": events[0]["time"],
                    "status": status,
                    "recorded": recorded,
                }
            )
    return runs


def folder_of(output: Path, name: str) -> Path | None:
    return next((folder for folder in run_folders(output) if folder.name == name), None)
