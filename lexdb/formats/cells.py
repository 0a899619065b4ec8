"""Cells for text formats: users' text stays text in a spreadsheet, which would otherwise run it."""

import re
from collections.abc import Sequence

import polars as pl

# Apostrophes already there count as part of the pattern, so that taking one off again is exact.
_FORMULA = r"^'*[=+\-@\t\r]"
_GUARDED = r"^'('*[=+\-@\t\r])"
_NUMBER = r"^[+-]?(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
_OWN_HEADERS = (
    {"sentiment_score", "sentiment_label", "sentiment_lexicon"},
    {"term", "value", "subjectivity", "origin"},
    {"term", "value", "tweets", "lean"},
)


def guarded(frame: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The frame with an apostrophe before each cell and name that a spreadsheet would run, and their count."""
    columns, count = [], 0
    for column in [pl.Series(frame.columns, dtype=pl.String), *(it.alias("") for it in frame)]:
        if column.dtype == pl.String:
            rows = column.str.contains(_FORMULA).arg_true()
            cells = column.gather(rows)
            risky = ~cells.str.contains(_NUMBER)
            if risky.any():
                count += int(risky.sum())
                column = column.clone().scatter(rows.filter(risky), "'" + cells.filter(risky))
        columns.append(column)
    return pl.DataFrame([column.alias(name) for name, column in zip(columns[0], columns[1:], strict=True)]), count


def is_own_output(names: Sequence[str]) -> bool:
    return any(header <= set(names) for header in _OWN_HEADERS)


def unguarded(frame: pl.DataFrame) -> pl.DataFrame:
    cells = frame.select(pl.all().str.replace(_GUARDED, "$1"))
    return cells.rename(lambda name: re.sub(_GUARDED, r"\1", name))


def _as_json(column: pl.Series) -> pl.Series:
    encoded = column.alias("v").to_frame().to_struct().struct.json_encode()
    return encoded.str.strip_prefix('{"v":').str.strip_suffix("}").set(column.is_null(), None).alias(column.name)


def flattened(column: pl.Series, nested_too: bool = True) -> pl.Series:
    """A column in a type that text formats can hold."""
    if column.dtype.is_nested():
        return _as_json(column) if nested_too else column
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum, pl.Null) else column
