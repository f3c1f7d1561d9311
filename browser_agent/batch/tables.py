"""Rows of text from a CSV, Excel, JSON Lines or YAML file, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from browser_agent.core.errors import SettingsError
from browser_agent.core.text import fold, quote

LARGEST = 50_000_000
_LINES_ABOVE_THE_HEADER = 50
_LINES_OF_A_HEADER = 20
_TOTAL = re.compile(
    r"(((grand|sub)[ -]?)?totals?|sum|summe|gesamt|totale|totaal|合计|总计|合計)( ?[:(].*| \d+ \w+)?", re.IGNORECASE
)
Row = tuple[str, dict[str, str]]
"""Where it is, such as "line 3", and its cells by column."""


def column(name: str) -> str:
    return fold(name).replace("_", " ").replace("-", " ")


def read_rows(path: Path, wanted: Collection[str]) -> list[Row]:
    """`wanted` are columns that a CSV's header may have, to tell it from a title above it."""
    readers = {".jsonl": _json_lines, ".ndjson": _json_lines, ".json": _json_lines, ".yaml": _yaml, ".yml": _yaml}
    suffix = path.suffix.lower()
    if suffix not in (*readers, ".csv", ".tsv", ".txt", ".xlsx"):
        raise SettingsError("it must be a .csv, .xlsx, .jsonl or .yaml file")
    try:
        if path.stat().st_size > LARGEST:
            raise SettingsError(f"it is larger than {LARGEST // 10**6} MB. Split it")
        if suffix == ".xlsx":
            return _workbook(path, set(map(column, wanted)))
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise SettingsError(f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"line {line} is not UTF-8 text. Save the file as UTF-8 (in Excel: CSV UTF-8)") from None
    if "\0" in text:
        raise SettingsError("it is not UTF-8 text. Save the file as UTF-8 (in Excel: CSV UTF-8)")
    return list(readers[suffix](text) if suffix in readers else _csv(text, set(map(column, wanted))))


def as_row(where: str, entry: Any) -> Row:
    if not isinstance(entry, Mapping):
        raise SettingsError(f"{where} must have named values, such as task and url")
    cells: dict[str, str] = {}
    for name, value in entry.items():
        if isinstance(value, Mapping | list):
            raise SettingsError(
                f"{where}: {name} must be one value, not a list or a mapping (in YAML, put it in quotes)"
            )
        if column(str(name)) in cells:
            raise SettingsError(f"{where} has {name} twice")
        cells[column(str(name))] = "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)
    return where, cells


def _csv(text: str, wanted: set[str]) -> Iterator[Row]:
    top = io.StringIO(text[:120_000], newline=None).readlines()

    def fit(delimiter: str) -> tuple[int, int, int]:
        """How many wanted columns the best header has, how early it comes, and how many it has in all."""
        rows = (
            (at, next(csv.reader(top[at : at + _LINES_OF_A_HEADER], delimiter=delimiter, skipinitialspace=True), []))
            for at in range(min(len(top), _LINES_ABOVE_THE_HEADER))
        )
        fits = [(len(wanted.intersection(map(column, cells))), -at, len(cells)) for at, cells in rows]
        return max(fits, default=(0, 0, 0))

    def lines() -> Iterator[tuple[int, list[str]]]:
        below = io.StringIO(text, newline=None).readlines()[-above:]
        reader = csv.reader(below, delimiter=delimiter, skipinitialspace=True, strict=True)
        line = 1 - above
        try:
            for cells in reader:
                yield line, [cell.strip() for cell in cells]
                line = reader.line_num + 1 - above
        except csv.Error as error:
            raise SettingsError(f"line {line} is not valid CSV ({error}). Check its quotation marks") from None

    delimiter = max(",;\t|", key=fit)
    found, above, _ = fit(delimiter)
    if not found:
        raise _no_header(wanted)
    return _table(list(lines()), "line", f". Put a value with {delimiter!r} in quotes")


def _workbook(path: Path, wanted: set[str]) -> list[Row]:
    from .workbooks import Unreadable, sheets_of  # openpyxl is slow to import

    tables: dict[str, list[tuple[int, list[str]]]] = {}
    best = 1
    for name, lines in sheets_of(path).items():
        fits = [len(wanted.intersection(map(column, cells))) for _, cells in lines[:_LINES_ABOVE_THE_HEADER]]
        if max(fits, default=0) > best:
            tables, best = {}, max(fits)
        if best in fits:
            tables[name] = lines[fits.index(max(fits)) :]
    if not tables:
        raise _no_header(wanted)
    if len(tables) > 1:
        raise SettingsError(f"the sheets {' and '.join(map(quote, tables))} all have such columns. Hide all but one")
    [lines] = tables.values()
    width = max(len(cells) for _, cells in lines)
    rows = list(_table([(at, cells + [""] * (width - len(cells))) for at, cells in lines], "row", ""))
    for where, cells in rows:
        for name in [name for name, cell in cells.items() if isinstance(cell, Unreadable)]:
            if name in wanted:
                raise SettingsError(f"{where} has {cells[name]} in the column {quote(name)}")
            del cells[name]
    return rows


def _no_header(wanted: Iterable[str]) -> SettingsError:
    return SettingsError(f"it has no header row. Its columns need names, such as {', '.join(sorted(wanted))}")


def _table(lines: Sequence[tuple[int, list[str]]], unit: str, advice: str) -> Iterator[Row]:
    """`lines` are numbered, and the first is the header."""
    header = list(map(column, lines[0][1]))
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise SettingsError(f"the header has the column {quote(twice)} twice")
    needed = max(at for at, name in enumerate(header, 1) if name)
    body = [(at, cells) for at, cells in lines[1:] if any(cells) and list(map(column, cells)) != header]
    for at, cells in body:
        first = next(filter(None, cells))
        if _TOTAL.fullmatch(first) and (at == body[-1][0] or sum(map(bool, cells)) < sum(map(bool, header))):
            raise SettingsError(f"{unit} {at} starts with {quote(first)}, so it looks like a sum of rows. Remove it")
        if any(cells[len(header) :]):
            raise SettingsError(f"{unit} {at} has more cells than the header{advice}")
        if len(cells) < needed:
            raise SettingsError(
                f"{unit} {at} has {len(cells)} of {needed} cells, so it may be cut short. Write empty cells too"
            )
        yield f"{unit} {at}", {name: cell for name, cell in zip(header, cells, strict=False) if name}


def _json_lines(text: str) -> Iterator[Row]:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a name is used twice")
        return dict(pairs)

    # Numbers stay as they were written.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=unique)
    whole = text.lstrip().startswith("[")
    for number, line in enumerate([text] if whole else io.StringIO(text, newline=None), 1):
        if line.strip():
            try:
                value = decoder.decode(line)
            except (ValueError, RecursionError) as error:
                at = getattr(error, "lineno", 1) if whole else number
                raise SettingsError(f"line {at} is not valid JSON: {getattr(error, 'msg', error)}") from None
            if whole:
                yield from (as_row(f"entry {at}", entry) for at, entry in enumerate(value, 1))
            else:
                yield as_row(f"line {number}", value)


class _TextLoader(yaml.BaseLoader):
    """Every value stays text, and a name that is used twice is an error instead of a lost value."""

    def construct_scalar(self, node: Any) -> Any:
        is_null = node.style is None and node.value in ("~", "null", "Null", "NULL")
        return "" if is_null else super().construct_scalar(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [name.value for name, _ in node.value if isinstance(name.value, str)]
        if len(names) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a value that starts with {{ needs quotes", problem_mark=node.start_mark)
        if len(set(names)) < len(names):
            raise yaml.MarkedYAMLError(problem="a name is used twice; is a '-' missing?", problem_mark=node.start_mark)
        mapping = super().construct_mapping(node, deep)
        merged = mapping.pop("<<", {})
        return {**merged, **mapping} if isinstance(merged, dict) else mapping


def _yaml(text: str) -> Iterator[Row]:
    try:
        documents = [each for each in yaml.load_all(text, _TextLoader) if each]
    except (yaml.YAMLError, RecursionError) as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", "it is nested too deeply")
        raise SettingsError(f"{f'line {mark.line + 1}' if mark else 'it'} is not valid YAML: {cause}") from None
    listed = (each["tasks"] if isinstance(each, dict) and list(each) == ["tasks"] else each for each in documents)
    entries = [entry for each in listed for entry in (each if isinstance(each, list) else [each])]
    return (as_row(f"entry {number}", entry) for number, entry in enumerate(entries, 1) if entry)
