"""Verdicts as the result columns."""

import struct
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from lexdb.classify.rules import LABELS, UNSCORED
from lexdb.classify.verdicts import Verdicts
from lexdb.text.jit import Array

RESULT_SCHEMA = pl.Schema(
    {
        "sentiment_score": pl.Float64,
        "sentiment_label": pl.String,
        "sentiment_subjectivity": pl.Float64,
        "sentiment_matches": pl.Int32,
        "sentiment_lexicon": pl.String,
    }
)


def input_name(name: str) -> str:
    """An input that was scored before keeps those results, as input_sentiment_score and so on."""
    return f"input_{name}" if name.replace("input_", "") in RESULT_SCHEMA else name


def _string_views(texts: list[bytes]) -> Array:
    """Arrow's 16-byte views: a length, then a short text itself, or the start of a long one at the head of buffer 0."""
    return np.array([struct.pack("<i12s", len(text), text if len(text) <= 12 else text[:4]) for text in texts], "V16")


_LABEL_VIEWS = _string_views([label.encode() for label in (*LABELS, "")])


def result_frame(verdicts: Verdicts, lexicon: str) -> pl.DataFrame:
    """Laid out as Arrow buffers and handed over once: Polars calls are slow, and hold the GIL."""
    scores, subjectivities, matches, labels = verdicts
    rows, scored = len(labels), labels != UNSCORED
    validity = None if scored.all() else pa.py_buffer(np.packbits(scored, bitorder="little"))

    def column(kind: pa.DataType, *buffers: Any) -> pa.Array:
        return pa.Array.from_buffers(kind, rows, [validity, *map(pa.py_buffer, buffers)])

    reference = lexicon.encode()
    columns = [
        column(pa.float64(), scores),
        column(pa.string_view(), _LABEL_VIEWS.take(labels)),
        column(pa.float64(), subjectivities),
        column(pa.int32(), matches),
        column(pa.string_view(), _string_views([reference]).repeat(rows), reference),
    ]
    # Copied, because freeing Python's memory takes the GIL. Polars frees on its threads while `pickle` holds the GIL.
    batch = pa.RecordBatch.from_arrays(columns, list(RESULT_SCHEMA))
    return pl.DataFrame(batch.copy_to(pa.default_cpu_memory_manager()))


def emptied(results: pl.DataFrame, unscored: Array) -> pl.DataFrame:
    """`results` with nulls in the rows that `unscored` marks."""
    if not unscored.any():
        return results
    rows = np.flatnonzero(unscored)
    return pl.DataFrame([column.scatter(rows, None) for column in results.clone()])
