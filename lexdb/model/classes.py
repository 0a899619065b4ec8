"""The classes, by name and by number."""

import numpy as np
import polars as pl

from lexdb.text.jit import Array

LABELS = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(len(LABELS))
NO_CLASS = len(LABELS)  # the number of a null label


def class_numbers(labels: pl.Series) -> Array:
    return labels.cast(pl.Enum(LABELS)).to_physical().fill_null(NO_CLASS).to_numpy().astype(np.uint8)
