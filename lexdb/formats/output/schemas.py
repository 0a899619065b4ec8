"""One set of columns for batches that differ, since a table's header comes first."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator

import polars as pl

from lexdb.errors import LexdbError
from lexdb.formats.output.cells import flattened
from lexdb.formats.output.writers import write_all

BATCH_ROWS = 50_000


def merged_schema(schemas: Iterable[pl.Schema]) -> pl.Schema:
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


def with_every_column(frames: Iterator[pl.DataFrame], is_last: Callable[[str], bool]) -> Iterator[pl.DataFrame]:
    """The frames wait in a scratch file until all their columns are known."""
    schemas = []
    with tempfile.TemporaryFile(buffering=0) as scratch:
        for frame in frames:
            schemas.append(frame.schema)
            try:
                write_all(scratch, pickle.dumps(frame))
            except OSError as error:
                cause = f"cannot hold scratch files ({error.strerror}); make room, or set TMPDIR"
                raise LexdbError(f"{tempfile.gettempdir()}: {cause}") from None
        schema = pl.Schema(sorted(merged_schema(schemas).items(), key=lambda column: is_last(column[0])))
        scratch.seek(0)
        held: list[pl.DataFrame] = []
        for left in reversed(range(len(schemas))):
            held.append(conformed(pickle.load(scratch), schema))
            if not left or sum(map(len, held)) >= BATCH_ROWS:
                yield pl.concat(held, rechunk=True)
                held = []
