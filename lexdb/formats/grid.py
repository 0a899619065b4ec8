"""Rows of cells to frames of text, by a layout. Delimited files and workbooks share this."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from lexdb.formats.headers import Cells, Layout
from lexdb.formats.rows import Reject, Rows, printable


class Record(NamedTuple):
    line: int
    cells: Cells
    raw: str
    fault: str | None = None


def fits(cells: Cells, layout: Layout) -> bool:
    if len(cells) == len(layout.columns) == layout.width:
        return True
    stray = (cell.strip() for position, cell in enumerate(cells) if position not in layout.columns)
    return not layout.exact and len(cells) > max(layout.columns) and not any(stray)


def rows_of(records: Iterable[Record], layout: Layout, stop_at_fault: bool) -> Rows:
    kept, rejects = [], []
    for record in records:
        if not record.fault and fits(record.cells, layout):
            kept.append(record)
        elif record.fault or any(cell.strip() for cell in record.cells):
            fault = record.fault or f"the table has {len(layout.columns)} columns, and this row {len(record.cells)}"
            rejects.append(Reject(record.line, fault, printable(record.raw)))
            if stop_at_fault:
                break
    columns = {name: [record.cells[position] or None for record in kept] for position, name in layout.columns.items()}
    frame = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
    return Rows(frame, pl.Series([record.line for record in kept], dtype=pl.Int64), rejects)


def without_filler(rows: Rows, layout: Layout) -> Rows:
    """Drop empty rows, and the header where files were joined end to end."""
    if len(layout.columns) == 1:
        return rows  # its blank lines are gone already; a cell that is there but empty is a missing text
    first = rows.frame.to_series()
    if first.null_count() or first.str.contains(r"^\s").any():
        empty = pl.all_horizontal(pl.all().str.strip_chars().fill_null("") == "")
        rows = rows.where(~rows.frame.select(empty).to_series())
    if layout.has_header and (first == first.name).any():
        repeated = pl.all_horizontal(rows.frame[name].eq_missing(name) for name in rows.frame.columns)
        rows = rows.skipping(pl.select(repeated).to_series(), "repeated header")
    return rows
