"""Cells for text formats: users' text stays text in a spreadsheet, which would otherwise run it."""

from collections.abc import Callable, Sequence

import polars as pl

from lexdb.formats.reading import NUMBER

# Apostrophes already there count as part of the pattern, so that taking one off again is exact.
# After an @, a spreadsheet needs ( to call a function and | to call a program.
_FORMULA = r"(?s)^'*(?:[=+\-\t\r]|@.*[(|])"
_OWN_HEADERS = (
    {"sentiment_score", "sentiment_label", "sentiment_lexicon"},
    {"term", "value", "subjectivity", "origin"},
    {"term", "value", "tweets", "lean"},
)


def _would_run(cells: pl.Series) -> pl.Series:
    risky = cells.str.contains(_FORMULA).fill_null(False)
    rows = risky.arg_true()
    return risky.scatter(rows.filter(cells.gather(rows).str.contains(f"^{NUMBER}$")), False)


def _texts(frame: pl.DataFrame) -> list[pl.Series]:
    """The names, and then each column."""
    return [pl.Series(frame.columns, dtype=pl.String), *(column.alias("") for column in frame)]


def _edited(frame: pl.DataFrame, edit: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
    names, *columns = (edit(it) if it.dtype == pl.String else it for it in _texts(frame))
    return pl.DataFrame([column.alias(name) for name, column in zip(names, columns, strict=True)])


def guarded(frame: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The frame with an apostrophe before each cell and name that a spreadsheet would run, and their count."""
    own, counts = is_own_output(frame.columns), []

    def guard(cells: pl.Series) -> pl.Series:
        rows = (_would_run(cells) | cells.str.contains("^'+@") if own else _would_run(cells)).arg_true()
        counts.append(len(rows))
        return cells.clone().scatter(rows, "'" + cells.gather(rows)) if len(rows) else cells

    return _edited(frame, guard), sum(counts)


def unguarded(frame: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The inverse of `guarded`. Under lexdb's own headers, format 1 has an apostrophe before any @ too."""
    own, counts = is_own_output(frame.columns), []

    def unguard(cells: pl.Series) -> pl.Series:
        rows = cells.str.starts_with("'").arg_true()
        bare = cells.gather(rows).str.slice(1)
        was_guarded = _would_run(bare) | (bare.str.contains("^'*@") & own)
        counts.append(int(was_guarded.sum()))
        return cells.clone().scatter(rows.filter(was_guarded), bare.filter(was_guarded)) if counts[-1] else cells

    return _edited(frame, unguard), sum(counts)


def is_own_output(names: Sequence[str]) -> bool:
    return any(header <= set(names) for header in _OWN_HEADERS)


def lacks_guard(frame: pl.DataFrame) -> bool:
    """Whether a cell is there that `guarded` would not have left bare."""
    return any((_would_run(cells) & ~cells.str.starts_with("'")).any() for cells in _texts(frame))


def as_json(column: pl.Series) -> pl.Series:
    encoded = column.alias("v").to_frame().to_struct().struct.json_encode()
    return encoded.str.strip_prefix('{"v":').str.strip_suffix("}").set(column.is_null(), None).alias(column.name)


def flattened(column: pl.Series, nested_too: bool = True) -> pl.Series:
    """A column in a type that text formats can hold."""
    if column.dtype.is_nested():
        return as_json(column) if nested_too else column
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum, pl.Null) else column
