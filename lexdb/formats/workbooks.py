"""Excel workbooks, streamed cell by cell as text."""

import datetime
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from lexdb.errors import LexdbError, listed, quoted
from lexdb.formats.grid import Record, rows_of, without_filler
from lexdb.formats.headers import SAMPLE_ROWS, HeaderHints, filled, find_layout, named_header
from lexdb.formats.limits import MOST_WORKBOOK_BYTES, MOST_WORKBOOK_CELLS
from lexdb.formats.rows import ReadOptions, Rows
from lexdb.formats.sources import Source
from lexdb.text.scanner import without_surrogates

BATCH_ROWS = 20_000
SHEET_ROWS = 1 << 20  # Excel's own limit
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F)_")  # how a workbook spells control characters


def read_workbook(source: Source, options: ReadOptions, hints: HeaderHints) -> Iterator[Rows]:
    import openpyxl

    assert source.path
    try:
        with source.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MOST_WORKBOOK_BYTES:
                raise source.error(f"it unpacks to more than the limit of {MOST_WORKBOOK_BYTES:,} bytes")
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            yield from _read_sheet(source, _chosen_sheet(source, workbook, options, hints), options, hints)
    except LexdbError:
        raise
    except Exception as error:  # a damaged workbook can raise nearly anything from inside its parser
        raise source.error(f"not a readable xlsx workbook ({type(error).__name__}: {quoted(error)})") from None


def _chosen_sheet(source: Source, workbook: Any, options: ReadOptions, hints: HeaderHints) -> Any:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    if options.sheet is not None:
        if options.sheet not in sheets:
            raise source.error(f"--sheet {quoted(options.sheet)} is not one of {listed(sheets)}")
        return sheets[options.sheet]
    samples = {name: list(itertools.islice(_cells(source, sheet), SAMPLE_ROWS)) for name, sheet in sheets.items()}
    used = [name for name, rows in samples.items() if any(map(filled, rows))]
    likely = [name for name in used if named_header(samples[name], hints) is not None] or used or list(sheets)[:1]
    if len(likely) > 1:
        raise source.error(f"several sheets hold tables ({listed(likely)}); choose one with --sheet")
    return sheets[likely[0]]


def _read_sheet(source: Source, sheet: Any, options: ReadOptions, hints: HeaderHints) -> Iterator[Rows]:
    rows = _cells(source, sheet)
    sample = list(itertools.islice(rows, SAMPLE_ROWS))
    width = max(map(len, sample), default=1)

    def padded(cells: list[str]) -> list[str]:
        return cells + [""] * (width - len(cells))

    layout = find_layout(source, list(map(padded, sample)), hints)
    numbered = itertools.islice(enumerate(itertools.chain(sample, rows), 1), layout.body, None)
    records = (Record(line, padded(cells), "\t".join(cells)) for line, cells in numbered if filled(cells))
    while True:
        batch = list(itertools.islice(records, BATCH_ROWS))
        yield without_filler(rows_of(batch, layout, not options.skip_bad), layout)
        if len(batch) < BATCH_ROWS:
            return


def _cells(source: Source, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # the declared size is often wrong, and would cut rows off
    count = 0
    for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
        count += len(row)
        if count > MOST_WORKBOOK_CELLS or line > SHEET_ROWS:
            raise source.error(f"a sheet is over the limit of {SHEET_ROWS:,} rows or {MOST_WORKBOOK_CELLS:,} cells")
        yield list(map(_text, row))


def _text(value: object) -> str:
    if isinstance(value, str):
        return without_surrogates(_ESCAPED.sub(lambda code: chr(int(code[1], 16)), value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None else value.isoformat() if isinstance(value, datetime.date) else str(value)
