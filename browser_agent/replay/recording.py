"""The recording file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from browser_agent.core.actions import Operation
from browser_agent.core.errors import RecordError, SettingsError
from browser_agent.core.files import write_atomically
from browser_agent.core.targets import Data, Target
from browser_agent.models.families.replies import explain

from .templates import digest

FORMAT = "browser-agent recording"
VERSION = 1
LARGEST = 10_000_000
Mode = Literal["auto", "strict", "record", "off"]


class Expectation(Data):
    """What followed a step. In texts, `#` is any number or date. In `url`, `*` is any part and `<id>` an id."""

    url: str | None = None
    tab: Literal["opened", "closed", "switched"] | None = None
    reloaded: bool = False
    error_page: bool = False
    dialog: str | None = None
    download: bool = False
    value: str | None = None
    verbatim: bool = False
    """The field held exactly what was typed, so no mask was at work."""
    field: str = ""
    """The kind of input, where typing into it is special."""
    checked: bool | None = None
    appears: tuple[str, ...] = ()
    vanishes: tuple[str, ...] = ()
    shows: tuple[str, ...] = ()
    """Waited for, whether or not it is new."""
    requests: bool = False
    changes: bool = False
    calm: bool = False
    """No alert appeared, and the site refused no request."""


class RecordedStep(Data):
    action: Annotated[Operation, Field(discriminator="kind")]
    focus: Target | None = None
    """What must have the focus, for keys and for text with no target of its own."""
    expect: Expectation = Expectation()
    optional: bool = False
    """It dismisses a banner, which need not be shown again."""

    def __str__(self) -> str:
        return f"{self.action} in {self.focus}" if self.focus else str(self.action)


class Answer(Data):
    value: Any
    page: str = ""
    """A digest of what the page showed. The value holds only while that is the same."""


class Recording(Data):
    task: str
    start: str = ""
    only_for: dict[str, str] = Field(default_factory=dict)
    """Digests of the variables that shaped the run without appearing in a step, or may appear in one by chance."""
    steps: tuple[RecordedStep, ...] = ()
    answer: Answer | None = None

    def unmet_ties(self, values: Mapping[str, str]) -> list[str]:
        """The variables of `only_for` that have another value, or none."""
        return [name for name, tied in self.only_for.items() if digest(name, values.get(name, "")) != tied]

    def save(self, path: Path) -> None:
        data = {"format": FORMAT, "version": VERSION, **self.model_dump(mode="json", exclude_defaults=True)}
        for written, step in zip(data.get("steps", ()), self.steps, strict=True):
            written["action"] = {"kind": step.action.kind, **written["action"]}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, _layout(data, depth=3) + "\n", private=False)
        except OSError as error:
            raise RecordError.of(error, f"The recording {path}") from None


def load(path: Path, *, to_replace: bool = False) -> Recording | None:
    """None if there is none yet. Any other file is an error, so that it is never overwritten."""
    try:
        with path.open("rb") as file:
            text = file.read(LARGEST + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SettingsError(f"The recording {path} cannot be read: {error.strerror}.") from None
    if not text.strip() or (to_replace and FORMAT.encode() in text[:200]):
        return None
    if len(text) > LARGEST:
        raise SettingsError(f"{path} is larger than {LARGEST // 10**6} MB, which no recording is.")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(
            f"The recording {path} is not valid JSON: {error}. Mend it, or delete it to record anew."
        ) from None
    if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
        raise SettingsError(f"{path} is not a browser-agent recording. Choose another path.")
    if (version := data.pop("version", None)) != VERSION:
        raise SettingsError(f"The recording {path} has format version {version}. Upgrade browser-agent to read it.")
    try:
        return Recording.model_validate(data)
    except ValidationError as error:
        raise SettingsError(f"The recording {path} is damaged: {explain(error)}.") from None


def _layout(value: Any, depth: int, indent: str = "") -> str:
    """One line for each action and each expectation, which reads and diffs better than one for each word."""
    if not (depth and value and isinstance(value, dict | list)):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _layout(item, depth - 1, inner) for item in value) + f"\n{indent}]"
    lines = (f"{inner}{json.dumps(name)}: {_layout(item, depth - 1, inner)}" for name, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
