"""Blocks of bytes as a column of their lines, for plain text and JSON Lines."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
import pyarrow as pa

from lexdb.formats.reading import NOT_UTF8, Reject, Rows, line_numbers, printable
from lexdb.formats.sources import decoded_lines, is_damaged


def line_batches(blocks: Iterable[bytes], name: str) -> Iterator[Rows]:
    """A line that is not UTF-8 is rejected alone."""
    line = 1
    for block in filter(None, blocks):
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        block += b"" if block.endswith(b"\n") else b"\n"
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
        buffers = [None, pa.py_buffer(np.append(0, ends)), pa.py_buffer(block)]
        try:
            lines = pl.Series(name, pa.Array.from_buffers(pa.large_binary(), len(ends), buffers)).cast(pl.String)
            rows = Rows(lines.str.head(-1).to_frame(), line_numbers(line, len(ends)))
        except pl.exceptions.PolarsError:
            numbered = enumerate(decoded_lines(block), line)
            rows = as_rows(
                [Reject(at, NOT_UTF8, printable(it)) if is_damaged(it) else (at, it[:-1]) for at, it in numbered], name
            )
        yield rows
        line += len(ends)


def as_rows(values: list[tuple[int, str] | Reject], name: str) -> Rows:
    frame = pl.DataFrame([it for it in values if len(it) == 2], {"line": pl.Int64, name: pl.String}, orient="row")
    return Rows(frame.select(name), frame["line"], [it for it in values if isinstance(it, Reject)])
