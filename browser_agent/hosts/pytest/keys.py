"""The names under which the fixture leaves things for the plugin's hooks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from browser_agent.core.redactor import Redactor

FAILED = pytest.StashKey[bool]()
REDACTORS: pytest.StashKey[list[Redactor]] = pytest.StashKey()
OUTPUT = pytest.StashKey[Path]()
REPORT_PROPERTY = "browser-agent report"
REPLAY_PROPERTY = "browser-agent replay"
VERDICTS = ("healed", "recorded", "replayed")
"""A test counts as the first of these that any of its calls was."""
LAUNCH_ARGUMENTS = pytest.StashKey[list[str]]()
"""Those that we added for the last browser."""
