"""The keyword options of an agent, of a run and of a question."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import InstanceOf, SkipValidation
from typing_extensions import TypedDict

from .core.errors import SettingsError
from .core.events import Listener
from .core.gate import Confirm
from .core.loop import OnQuestion
from .core.options import FilePath, Several, closed
from .core.placeholders import Secret
from .core.toolbox import ToolSet
from .replay.recording import Mode
from .settings import Settings, load_guards
from .tools.factory import tool_sets

Verify = Callable[[Any], object]
Secrets = InstanceOf[Mapping[str, str | Secret]]
Variables = InstanceOf[Mapping[str, str]]


@closed
class Options(TypedDict, total=False):
    """Given to the agent for all its runs, or to one run."""

    max_steps: int
    timeout: float | None
    token_budget: int | None
    secrets: Secrets
    variables: Variables
    files: Several[FilePath]
    tools: Sequence[SkipValidation[Callable[..., Any] | ToolSet]]
    confirm: Confirm | None
    on_question: OnQuestion | None
    on_event: Listener | None
    record: FilePath | None
    """A folder in which each run gets a folder for its record and report."""
    replay: Mode | None


@closed
class RunOptions(Options, total=False):
    verify: Verify | None
    output: SkipValidation[type[Any] | None]
    recording: FilePath | None


@closed
class QuestionOptions(TypedDict, total=False):
    variables: Variables
    recording: FilePath | None
    replay: Mode | None


def options_from(settings: Settings) -> Options:
    return {
        "max_steps": settings.max_steps,
        "timeout": settings.timeout,
        "token_budget": settings.token_budget,
        "secrets": settings.secrets(),
        "files": settings.file,
        "tools": tool_sets(settings),
        "replay": settings.replay or "auto",
    }


def limits_in_settings(given: Options) -> Options:
    if {"max_steps", "timeout", "token_budget"} <= set(given):
        return {}
    settings = load_guards()
    return {"max_steps": settings.max_steps, "timeout": settings.timeout, "token_budget": settings.token_budget}


def check_files(given: Sequence[str | Path]) -> list[Path]:
    files = list(dict.fromkeys(Path(file).absolute() for file in given))
    for file in files:
        if not file.is_file():
            raise SettingsError(f"The file to upload, {file}, does not exist.")
        if sum(other.name == file.name for other in files) > 1:
            raise SettingsError(f"Two files to upload are called {file.name}, and the model knows them by name.")
    return files
