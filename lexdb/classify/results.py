"""A head's columns as the result frame."""

import struct
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from lexdb.model.classes import LABELS, NO_CLASS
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
PROBABILITY_SCHEMA = pl.Schema({f"sentiment_p_{label}": pl.Float64 for label in LABELS})


def _string_views(texts: list[bytes]) -> Array:
    """Arrow's 16-byte views: a length, then a short text itself, or the start of a long one at the head of buffer 0."""
    return np.array([struct.pack("<i12s", len(text), text if len(text) <= 12 else text[:4]) for text in texts], "V16")


_LABEL_VIEWS = _string_views([label.encode() for label in (*LABELS, "")])


def result_frame(columns: dict[str, Array], lexicon: str) -> pl.DataFrame:
    """Laid out as Arrow buffers and handed over once: Polars calls are slow, and hold the GIL."""
    rows, scored = len(columns["label"]), columns["label"] != NO_CLASS
    validity = None if scored.all() else pa.py_buffer(np.packbits(scored, bitorder="little"))

    def column(kind: pa.DataType, *buffers: Any) -> pa.Array:
        return pa.Array.from_buffers(kind, rows, [validity, *map(pa.py_buffer, buffers)])

    arrays = {
        name: column(pa.string_view(), _LABEL_VIEWS.take(it))
        if name == "label"
        else column(pa.from_numpy_dtype(it.dtype), it)
        for name, it in columns.items()
    }
    arrays["lexicon"] = column(pa.string_view(), _string_views([lexicon.encode()]).repeat(rows), lexicon.encode())
    named = {f"sentiment_{name}": array for name, array in arrays.items()}
    batch = pa.RecordBatch.from_pydict({name: named[name] for name in RESULT_SCHEMA} | named)
    # Copied, because freeing Python's memory takes the GIL. Polars frees on its threads while `pickle` holds the GIL.
    frame = pl.DataFrame(batch.copy_to(pa.default_cpu_memory_manager()))
    return frame.fill_nan(None) if "p_neutral" in columns else frame
