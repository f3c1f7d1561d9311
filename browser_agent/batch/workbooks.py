"""The cells of an Excel workbook as text: dates in ISO form, and ids as they are shown."""

from __future__ import annotations

import re
import warnings
import zipfile
from contextlib import closing
from datetime import datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl

from browser_agent.core.errors import SettingsError

LARGEST_UNPACKED = 200_000_000
_LITERAL = r'"[^"]*"|\\.|\[[^]]*\]|[_*].'
Lines = list[tuple[int, list[str]]]


class Unreadable(str):
    """Says what a cell has in place of a value."""


def sheets_of(path: Path) -> dict[str, Lines]:
    """The rows that are not empty, with their numbers, of each sheet that is not hidden."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > LARGEST_UNPACKED:
                raise SettingsError(f"it unpacks to more than {LARGEST_UNPACKED // 10**6} MB. Split it")
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions that are not read
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as values,
            closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
        ):
            shown = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _lines(sheet, formulas[sheet.title]) for sheet in shown}
    except SettingsError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError):
        raise SettingsError("it is not an Excel workbook, or is damaged, or has a password. Save it anew") from None


def _lines(values: Any, formulas: Any) -> Lines:
    values.reset_dimensions()  # some programs state too small a size
    formulas.reset_dimensions()
    rows = enumerate(zip(values.rows, formulas.rows, strict=True), 1)
    lines = ((at, list(map(_text, cells, written))) for at, (cells, written) in rows)
    return [(at, cells) for at, cells in lines if any(cells)]


def _text(cell: Any, written: Any) -> str:
    match value := cell.value:
        case None if written.data_type == "f" and cell.data_type != "str":
            return Unreadable("a formula that was never calculated")
        case None:
            return ""
        case str():
            return Unreadable(f"the error {value}") if cell.data_type == "e" else value.strip()
        case bool():
            return str(value).upper()
        case datetime() if "h" not in re.sub(_LITERAL, "", cell.number_format).lower():
            return value.date().isoformat()
        case datetime() | time():
            return value.isoformat(timespec="seconds" if value.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case int() | float():
            return _number(Decimal(value if isinstance(value, int) else f"{value:.15g}"), cell.number_format)
    return str(value)


def _number(value: Decimal, style: str) -> str:
    """An amount has no grouping and no currency, and is never rounded."""
    parts = re.findall(f"{_LITERAL}|.", style.partition(";")[0])
    places = [at for at, part in enumerate(parts) if part in ("0", "#")]
    is_plain = not places or (parts.count("0") < 2 and places == list(range(len(places))))  # perhaps with a unit
    is_amount = is_plain or {".", ",", "%", "E", "?"} & set(parts) or re.search("[$€£¥]", style)
    if not is_amount and value >= 0 and value == int(value):  # an id, such as 00042, 555-0100 or INV-0007
        digits = str(int(value)).zfill(len("".join(parts[at] for at in places).lstrip("#"))).rjust(len(places))
        surplus = len(digits) - len(places)
        shown = dict(zip(places, [digits[: surplus + 1], *digits[surplus + 1 :]], strict=True))
        words = ["" if part[0] in "[_*" else part.strip('"').removeprefix("\\") for part in parts]
        return "".join(shown[at].strip() if at in shown else word for at, word in enumerate(words)).strip()
    value = (value * 100 if "%" in parts else value).normalize()
    wanted = parts[parts.index(".") :].count("0") if "." in parts and "E" not in parts else 0
    return f"{value:.{max(wanted, -int(value.as_tuple().exponent))}f}" + "%" * ("%" in parts)
