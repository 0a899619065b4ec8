"""A file of tweets: as it is, for scoring, or as the store's columns."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from lexdb.classify.scoring import language_codes
from lexdb.errors import quoted
from lexdb.formats.output.cells import flattened
from lexdb.formats.posts.columns import LABEL_NAMES, ColumnFinder, Columns, tweet_hints
from lexdb.formats.posts.labels import read_labels
from lexdb.formats.posts.times import MIDNIGHT, UTC_TIME, TimeReader
from lexdb.formats.reading import MOST_TEXT_BYTES, NOT_UTF8, ReadOptions, Rows, nulls, without_blanks
from lexdb.formats.sources import FORMATS, Source
from lexdb.formats.tables.any_format import read_table
from lexdb.formats.tables.headers import plain_name
from lexdb.formats.tables.json_records import JsonRows, Keep


class TweetFile:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self._options = source, options
        self.format = ""
        self.columns: Columns | None = None  # those taken, once a batch has shown them

    def for_scoring(self, whole_records: bool = False) -> Iterator[tuple[Rows, Columns]]:
        """Batches with the file's own columns. A batch with no columns only carries counts."""
        for rows, columns in self._batches(storing=False, keep="whole records" if whole_records else None):
            yield self._checked(rows), columns

    def for_storing(self) -> Iterator[Rows]:
        """Batches of `id`, `created_at`, `lang`, `text`, `label` and `extra`."""
        times = TimeReader(self.source, self._options.date_order)
        for rows, columns in self._batches(storing=True, keep="rest of posts"):
            if self.format == "text":
                rows = rows.skipping(rows.frame["text"].str.strip_chars().fill_null("") == "", "blank line")
            yield self._checked(self._as_stored(rows, columns, times) if len(rows.frame) else rows)

    def _batches(self, storing: bool, keep: Keep) -> Iterator[tuple[Rows, Columns]]:
        options = self._options
        named = (options.text_column, options.id_column, options.time_column, options.label_column)
        wanted = {*LABEL_NAMES, *(plain_name(name) for name in named if name)}
        hints = tweet_hints(options, row_for_row=not storing)
        json_rows = JsonRows(self.source, hints.main_names, wanted, keep)
        self.format, batches = read_table(self.source, options, hints, json_rows)
        finder, names, columns = ColumnFinder(self.source, options), None, Columns("text")
        for rows in batches:
            if not len(rows.frame):
                self._checked(rows)
            if rows.frame.width and (len(rows.frame) or not names):
                earlier_label, whole = columns.label, storing and len(rows.frame)
                if storing or rows.frame.columns != names:
                    finder.see(rows.frame)
                if rows.frame.columns != names:
                    columns = finder.for_storing() if whole else finder.for_scoring()
                    names = rows.frame.columns if len(rows.frame) else None  # an empty batch shows too little
                self.columns = columns = finder.with_label(columns, earlier_label) if whole else columns
                rows = self._within_limit(rows, columns)
            yield rows, columns
        if storing and names and options.label_map and not (columns.label or options.no_labels or options.label_column):
            raise self.source.error("--label-map needs a column of labels; name it with --label-column")

    def _within_limit(self, rows: Rows, columns: Columns) -> Rows:
        texts = rows.frame[columns.text]
        if texts.dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Null):
            raise self.source.error(f"column {quoted(texts.name)} holds {texts.dtype}, not text; use --text-column")
        too_long = columns.texts(rows.frame).str.len_bytes() > MOST_TEXT_BYTES
        if not too_long.any():
            return rows
        reason = f"the text is over the limit of {MOST_TEXT_BYTES:,} bytes"
        return rows.rejecting(pl.select(pl.when(too_long).then(pl.lit(reason))).to_series())

    def _checked(self, rows: Rows) -> Rows:
        if rows.rejects and not self._options.skip_bad:
            line, reason, _ = rows.rejects[0]
            fix = "" if "--" in reason or reason == NOT_UTF8 else ". Mend it, or go on without it with --skip-bad"
            raise self.source.error(reason + fix, line)
        return rows

    def _as_stored(self, rows: Rows, columns: Columns, times: TimeReader) -> Rows:
        frame = rows.frame
        label = label_faults = nothing = nulls(len(frame))
        if columns.label:
            label, label_faults = read_labels(flattened(frame[columns.label]), self._options.label_map)
        marks = flattened(frame[columns.lang]) if columns.lang else nothing
        created_at, time_faults = nothing.cast(UTC_TIME), nothing
        if columns.time:
            values = flattened(frame[columns.time])
            if columns.clock:
                clock = without_blanks(flattened(frame[columns.clock])).fill_null("")
                values = values.cast(pl.String).str.replace(MIDNIGHT, "") + " " + clock
            created_at, time_faults = times.read(values, rows.lines)
        stored = {
            "id": _ids(frame[columns.id]) if columns.id else nothing,
            "created_at": created_at,
            "lang": pl.select(language_codes(pl.lit(marks))).to_series(),
            "text": columns.texts(frame),
            "label": label,
            "extra": _extra(rows, columns) if rows.extra is None else rows.extra.fill_null(_extra(rows, columns)),
        }
        faults = label_faults.fill_null(time_faults)
        return replace(rows.rejecting(faults), frame=pl.DataFrame(stored).filter(faults.is_null()), extra=None)


def _ids(column: pl.Series) -> pl.Series:
    # pandas turns whole numbers into floats where one is missing.
    ids = flattened(column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String).str.strip_chars()
    return ids.str.replace(r"^(\d+)\.0$", "$1").replace("", None)


def _extra(rows: Rows, columns: Columns) -> pl.Series:
    taken = (columns.text, columns.id, columns.time, columns.clock, columns.label)
    others = [flattened(column, nested_too=False) for column in rows.frame if column.name not in taken]
    if not others:
        return nulls(len(rows.frame))
    return pl.DataFrame(others).to_struct().struct.json_encode()


def shared_schema(sources: list[Source], options: ReadOptions) -> pl.Schema | None:
    """Every column of every file, for an output whose header comes first. None if the first batch will tell."""
    if not all(source.rereadable for source in sources):
        return None
    kind = options.input_format or FORMATS.get(sources[0].suffix)
    if len(sources) == 1 and kind in ("csv", "tsv", "parquet", "xlsx"):
        return None
    schemas = []
    for source in sources:
        file = TweetFile(source, options)
        for rows, _ in file.for_scoring():
            schemas.append(rows.frame.schema)
            if file.format not in ("json", "jsonl"):  # only there can a later record bring a new key
                break
    return merged_schema(schemas) or None


def merged_schema(schemas: list[pl.Schema]) -> pl.Schema:
    """A column whose type differs between files becomes text."""
    types: dict[str, pl.DataType] = {}
    for schema in schemas:
        for name, dtype in schema.items():
            types[name] = dtype if types.get(name, dtype) == dtype else pl.String()
    return pl.Schema(types)


def conformed(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """One file's rows under the columns that all the files share."""
    if frame.schema == schema:
        return frame
    columns = []
    for name, dtype in schema.items():
        column = frame[name] if name in frame else pl.Series(name, [None] * len(frame), dtype)
        columns.append(column if column.dtype == dtype else flattened(column).cast(dtype))
    return pl.DataFrame(columns)
