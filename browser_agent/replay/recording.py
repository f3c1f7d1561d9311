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
from .version_1 import LineChecks, migrate

FORMAT = "browser-agent recording"
VERSION = 2
LARGEST = 10_000_000
Mode = Literal["auto", "strict", "record", "off"]


class Expectation(Data):
    """What followed a step. Texts may hold the wildcards of `patterns`. In a path, `*` is any part and `<id>` an id."""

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
    state: str = ""
    """Of the control, such as "expanded"."""
    requests: tuple[str, ...] = ()
    """Each as "POST /path", with the status after it if the site refused it."""
    sends: tuple[str, ...] = ()
    """Entered values that those requests carried."""
    says: tuple[str, ...] = ()
    """Texts that the step brought up."""
    shows: tuple[str, ...] = ()
    """Texts that are there after it, whether or not they are new."""
    rows: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """What a row shows, by its name."""
    gone: tuple[str, ...] = ()
    holds: dict[str, bool | str] = Field(default_factory=dict)
    """Other fields, which the step changed or showed again."""
    restyles: tuple[str, ...] = ()
    changes: bool = False
    """These two are for a step that shows nothing else."""
    among_other_text: tuple[str, ...] = ()
    """For Playwright locators only: texts that are not all of their element's."""


class RecordedStep(Data):
    number: int | None = Field(default=None, ge=1)
    """In a task that is written in steps: the one that this belongs to."""
    action: Annotated[Operation, Field(discriminator="kind")]
    focus: Target | None = None
    """What must have the focus, for keys and for text with no target of its own."""
    check: str | None = None
    """A step of the built-in model that waits or checks."""
    subject: Target | None = None
    """For Playwright locators only: the element that `check` was about."""
    form: dict[str, bool | str] = Field(default_factory=dict)
    """What the fields must hold before the step, which sends them."""
    form_with_recorded_values: dict[str, bool | str] = Field(default_factory=dict)
    expect: Expectation = Expectation()
    only_with_recorded_values: tuple[str, ...] = ()
    """The fields and texts in `expect` that other values of the variables may change."""
    returned: dict[str, str] = Field(default_factory=dict)
    """Digests of what a tool gave, by the names of its parts."""
    version_1: LineChecks | None = None
    optional: bool = False
    """It dismisses a banner, which need not be shown again."""

    def __str__(self) -> str:
        return self.check or (f"{self.action} in {self.focus}" if self.focus else str(self.action))


class AnswerPlace(Data):
    """Where a value stands: in the `column` of a `row`, `after` a label, or in a text that only one passage fits."""

    text: str = "<answer>"
    after: str = ""
    row: str = ""
    column: str = ""


class Answer(Data):
    value: Any
    places: dict[str, AnswerPlace] = Field(default_factory=dict)
    """By the part of a text, or by the key of an object. The key of a lone value is ""."""
    is_remark: bool = False
    """It only says that the task was done."""
    page: str = ""
    """A digest of what the page showed. The value holds only while that is the same."""


class Recording(Data):
    task: str
    start: str = ""
    screen: Literal["desktop", "phone"] | None = None
    """What it was made on, if not a browser."""
    only_for: dict[str, str] = Field(default_factory=dict)
    """Digests of the variables that shaped the run without appearing in a step, or may appear in one by chance."""
    made_with: str = ""
    """A digest of all variables' values."""
    despite: tuple[str, ...] = ()
    """Errors and writes that the recorded run met too, and that are no part of a step's outcome."""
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
    if (version := data.pop("version", None)) == 1:
        migrate(data)
    elif version != VERSION:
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
