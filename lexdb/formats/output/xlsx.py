"""Frames as an Excel workbook in which text is never a formula, and no value is rounded or cut."""

import datetime
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import IO, Any

import polars as pl

from lexdb.errors import LexdbError, quoted
from lexdb.formats.output.cells import flattened
from lexdb.formats.reading import SHEET_ROWS
from lexdb.model.classes import LABELS

SHEET_COLUMNS = 1 << 14
CELL_CHARACTERS = 32_767
EXCEL_DIGITS = 15
FIRST_EXCEL_YEAR = 1901  # it counts a 29 February in 1900
# What XML cannot hold or would change, and the start of text that looks like an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_workbook(frames: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    workbook = openpyxl.Workbook(write_only=True)
    sheet, line = workbook.create_sheet("lexdb"), 0
    sheet.freeze_panes = "A2"
    is_for_coder, wrapped = False, Alignment(wrap_text=True)

    def cell(value: Any, name: str) -> Any:
        if value is None or isinstance(value, bool) or _is_excel_time(value):
            return value
        is_number = _is_excel_number(value)
        text = value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
        text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text.encode("utf-16-le")) > 2 * CELL_CHARACTERS:
            raise _too_much(f"{CELL_CHARACTERS:,} characters in a cell, and {quoted(name)} in row {line:,} has more")
        # Given as text with its type, since openpyxl would round a float to 16 digits and take =) for a formula.
        written = WriteOnlyCell(sheet, text)
        written.data_type = "n" if is_number else "s"
        if is_number and isinstance(value, int) and len(text) > 11:
            written.number_format = "0"  # else Excel shows 1.23E+11, and saves that to CSV
        if is_for_coder and name in ("text", "votes"):
            written.alignment = wrapped
        return written

    try:
        for frame in frames:
            names = frame.columns
            if len(names) > SHEET_COLUMNS or max(line, 1) + len(frame) > SHEET_ROWS:
                raise _too_much(f"{SHEET_ROWS - 1:,} rows of {SHEET_COLUMNS:,} columns, and there are more")
            if not line and "text" in names and names[-1] == "label" and frame["label"].is_null().all():
                is_for_coder = True
                _lay_out_for_coder(sheet, names)
            rows = pl.DataFrame([flattened(column) for column in frame]).rows()
            for row in rows if line else [tuple(names), *rows]:
                line += 1
                sheet.append(list(map(cell, row, names)))
    finally:
        sheet.close()
    workbook.save(file)


def _lay_out_for_coder(sheet: Any, names: list[str]) -> None:
    """The last column offers the labels, and takes any other word too."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    for place, name in enumerate(names, 1):
        sheet.column_dimensions[get_column_letter(place)].width = {"text": 80, "id": 21, "votes": 30}.get(name, 12)
    last = get_column_letter(len(names))
    choices = DataValidation(
        type="list", formula1=f'"{",".join(LABELS)}"', allow_blank=True, sqref=f"{last}2:{last}{SHEET_ROWS}"
    )
    sheet.data_validations.append(choices)


def _is_excel_number(value: object) -> bool:
    if isinstance(value, int | Decimal):
        return len(Decimal(value).as_tuple().digits) <= EXCEL_DIGITS
    return isinstance(value, float) and math.isfinite(value)


def _is_excel_time(value: object) -> bool:
    """Excel has no zones, and nothing finer than a millisecond."""
    if isinstance(value, datetime.datetime) and (value.tzinfo or value.microsecond % 1000):
        return False
    return isinstance(value, datetime.date) and value.year >= FIRST_EXCEL_YEAR


def _too_much(limit: str) -> LexdbError:
    return LexdbError(f"Excel holds at most {limit}; write .csv or .parquet instead")
