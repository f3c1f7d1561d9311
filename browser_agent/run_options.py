"""The keyword options of an agent, of a run and of a question."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import SkipValidation
from typing_extensions import TypedDict

from .core.errors import SettingsError
from .core.events import Listener
from .core.gate import Confirm
from .core.loop import OnQuestion
from .core.options import Several, closed
from .core.placeholders import Secret
from .replay.recording import Mode
from .settings import Settings

Verify = Callable[[Any], object]
Secrets = Mapping[str, SkipValidation[str | Secret]]
Variables = Mapping[str, SkipValidation[str]]


@closed
class Options(TypedDict, total=False):
    """Given to the agent for all its runs, or to one run."""

    max_steps: int
    timeout: float | None
    token_budget: int | None
    secrets: Secrets
    variables: Variables
    files: Several[str | Path]
    confirm: Confirm | None
    on_question: OnQuestion | None
    on_event: Listener | None
    record: str | Path | None
    """A folder in which each run gets a folder for its record and report."""
    replay: Mode


@closed
class RunOptions(Options, total=False):
    verify: Verify | None
    output: SkipValidation[type[Any] | None]
    recording: str | Path | None


@closed
class QuestionOptions(TypedDict, total=False):
    variables: Variables
    recording: str | Path | None
    replay: Mode


def options_from(settings: Settings) -> Options:
    return {
        "max_steps": settings.max_steps,
        "timeout": settings.timeout,
        "token_budget": settings.token_budget,
        "secrets": settings.secrets(),
        "files": settings.file,
        "replay": settings.replay or "auto",
    }


def check_files(given: Sequence[str | Path]) -> list[Path]:
    files = list(dict.fromkeys(Path(file).absolute() for file in given))
    for file in files:
        if not file.is_file():
            raise SettingsError(f"The file to upload, {file}, does not exist.")
        if sum(other.name == file.name for other in files) > 1:
            raise SettingsError(f"Two files to upload are called {file.name}, and the model knows them by name.")
    return files
