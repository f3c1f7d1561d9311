from datetime import date, datetime, time

import openpyxl
import pytest

from browser_agent import SettingsError
from browser_agent.batch.tasks import Defaults, load_tasks

DEFAULTS = Defaults('type "{{v}}" into Field', "http://127.0.0.1:1/")
CELLS = [
    (42, "00000", "00042"),
    (7, '"INV-"0000', "INV-0007"),
    (5550100, "000\\-0000", "555-0100"),
    (5551258011, "(###) ###-0000", "(555) 125-8011"),
    (123456789012345, "General", "123456789012345"),
    (7, '"INV-"0', "INV-7"),
    (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
    (20240007, "0000/0000", "2024/0007"),
    (5, '0" kg"', "5"),
    (date(2024, 3, 4), "[$-de-CH]dd.mm.yyyy", "2024-03-04"),
    (0.1 + 0.2, "General", "0.3"),
    (1200, "General", "1200"),
    (1200.5, '#,##0.00\\ "€"', "1200.50"),
    (12.345, "0.00", "12.345"),
    (0.25, "0%", "25%"),
    (date(2024, 4, 3), "dd/mm/yyyy", "2024-04-03"),
    (datetime(2024, 4, 3, 14, 30), "dd/mm/yyyy hh:mm", "2024-04-03T14:30"),
    (time(9, 5), "h:mm", "09:05"),
    (" 007 ", "@", "007"),
    (None, "General", ""),
]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def values(book):
    book.save("rows.xlsx")
    return [task.variables["v"] for task in load_tasks("rows.xlsx", DEFAULTS)]


def test_dates_are_iso_and_ids_are_as_shown():
    book = workbook(["Orders"], [], ["ID", "V", "Unused"], *([at, cell[0], "#N/A"] for at, cell in enumerate(CELLS)))
    for at, (_, style, _) in enumerate(CELLS, 4):
        book.active.cell(at, 2).number_format = style
    book.create_sheet("Notes", 0).append(["ID", "Country"])
    assert values(book) == [shown for _, _, shown in CELLS]


@pytest.mark.parametrize(
    ("row", "why"),
    [
        (["b", "=1+1"], "row 3 .*never calculated"),
        (["b", "#REF!"], "row 3 .*#REF!"),
        (["Total (EUR)", 3], "row 3 .*sum"),
    ],
)
def test_a_row_that_holds_no_data_is_refused(row, why):
    with pytest.raises(SettingsError, match=why):
        values(workbook(["id", "v"], ["a", 1], row))


def test_no_sheet_is_left_out_in_silence():
    book = workbook(["v"], [1])
    other = book.copy_worksheet(book.active)
    with pytest.raises(SettingsError, match="Hide all but one"):
        values(book)
    other.sheet_state = "hidden"
    assert values(book) == ["1"]
