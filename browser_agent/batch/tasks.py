"""From rows to tasks. The whole file is checked before anything runs."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote as percent_encode

from browser_agent.core.addresses import first_address, web_address
from browser_agent.core.errors import SettingsError
from browser_agent.core.placeholders import fill, names_in, names_to_give, placeholder
from browser_agent.core.text import did_you_mean, quote
from browser_agent.replay.templates import digest

from .tables import Row, as_row, column, read_rows

MOST_TASKS = 100_000
_SHOWN_PROBLEMS = 10
Source = str | Path | Iterable[Mapping[str, Any]]


@dataclass(frozen=True)
class Task:
    id: str
    key: str
    """What it is known by when the batch is run again: its id if it has one, else its content."""
    fingerprint: str
    text: str
    url: str
    expect_text: str = ""
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    row: str = ""


@dataclass
class Defaults:
    task: str | None = None
    url: str | None = None
    secrets: Collection[str] = ()
    check: Callable[[str, str], object] = lambda task, url: None
    """Raises `SettingsError` for a task that cannot be run."""
    has_pages: bool = True
    """False on a desktop or a phone, where a task starts on whatever is shown."""


def load_tasks(source: Source, defaults: Defaults) -> list[Task]:
    name = str(source) if isinstance(source, str | Path) else "The batch"
    try:
        if isinstance(source, str | Path):
            rows = read_rows(Path(source), ["task", "url", "id", "expect_text", *names_in(defaults.task or "")])
        else:
            rows = [as_row(f"row {number}", entry) for number, entry in enumerate(source, 1)]
        if not 0 < len(rows) <= MOST_TASKS:
            raise SettingsError(f"it has more than {MOST_TASKS} rows. Split it" if rows else "it has no rows")
    except SettingsError as error:
        raise SettingsError(f"{name}: {error}.") from None
    tasks, problems = [], []
    seen: Counter[str] = Counter()
    for number, row in enumerate(rows, 1):
        try:
            tasks.append(_task(number, row, defaults, seen))
        except (SettingsError, ValueError) as error:
            problems.append(f"{name}, {row[0]}: {str(error).rstrip('.')}.")
    if problems:
        more = [f"And {len(problems) - _SHOWN_PROBLEMS} more."] if len(problems) > _SHOWN_PROBLEMS else []
        raise SettingsError("\n".join([*problems[:_SHOWN_PROBLEMS], *more, "Nothing was run."]))
    return tasks


def _task(number: int, row: Row, defaults: Defaults, seen: Counter[str]) -> Task:
    cells = row[1]
    own = cells.get("task", "").strip()
    if own and defaults.task and "task" not in map(column, names_in(defaults.task)):
        raise ValueError("it has a task of its own, and --task gives another")
    if not (text := defaults.task or own):
        raise ValueError("it has no task. Fill in the task column, or give --task")
    url, expected = cells.get("url", "").strip() or defaults.url or "", cells.get("expect text", "").strip()
    misspelt = None if "expect text" in cells else next(filter(_means_expect_text, cells), None)
    if misspelt and misspelt not in map(column, names_in(text)):  # ignoring it would let every task pass unchecked
        raise ValueError(f"the column {quote(misspelt)} is not used. Did you mean expect_text?")
    variables = {
        name: _value(name, cells) for name in names_to_give(text, f"{url} {expected}") if name not in defaults.secrets
    }
    if set(names_in(f"{url} {expected}")) - set(variables):
        raise ValueError("a secret can only be typed into a field, not used in url or expect_text")
    for name in names_in(text):
        if name in defaults.secrets and column(name) in cells:
            raise ValueError(f"{name} is declared twice, as a secret and as a column")
    encoded = (
        variables
        if url.startswith("{{")
        else {name: percent_encode(value, safe="") for name, value in variables.items()}
    )
    if not defaults.has_pages:
        if url and "url" not in map(column, names_in(text)):
            raise ValueError("it has a url, which only a browser can open")
        url = ""
    elif not (url := fill(url, encoded) or first_address(fill(text, variables)) or ""):
        raise ValueError("it has no url. Fill in the url column, or give --url")
    if expected and not fill(expected, variables).strip():
        raise ValueError(f"its expect_text, {expected}, is empty")
    url, expected = url and web_address(url), fill(expected, variables)
    defaults.check(text, url)
    fingerprint = digest(
        text, url.rstrip("/"), expected, *(f"{name}={value}" for name, value in sorted(variables.items()))
    )
    given = cells.get("id", "").strip()
    name = f"id {given}" if given else fingerprint
    seen[name] += 1
    if given and seen[name] > 1:
        raise ValueError(f"the id {quote(given)} is used twice")
    return Task(
        given or str(number),
        name if given else f"{name}-{seen[name]}",
        fingerprint,
        text,
        url,
        expected,
        variables,
        row[0],
    )


@functools.cache
def _means_expect_text(name: str) -> bool:
    """As "expected" and "expcet text" do, and "expected delivery" does not."""
    first, _, rest = name.partition(" ")
    if rest in ("", "text") and did_you_mean(first, ["expect", "expected"], 0.8 if not rest else 0.65):
        return True
    return bool(did_you_mean(name.replace(" ", ""), ["expecttext", "expectedtext"], 0.88))


def _value(name: str, cells: Mapping[str, str]) -> str:
    if column(name) not in cells:
        raise ValueError(f"it has no value for {placeholder(name)}.{did_you_mean(column(name), cells)}")
    return cells[column(name)]
