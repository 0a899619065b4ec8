"""A file's labels as positive, neutral and negative."""

import re
import unicodedata
from collections.abc import Mapping

import polars as pl

from lexdb.errors import LexdbError, quoted
from lexdb.formats.reading import NO_VALUE
from lexdb.model.classes import LABELS

USUAL_LABELS = {
    **dict.fromkeys(("positive", "pos", "+", "very positive", "إيجابي", "ايجابي", "إيجابية", "ايجابية"), "positive"),
    **dict.fromkeys(("negative", "neg", "very negative", "سلبي", "سلبية"), "negative"),
    **dict.fromkeys(("neutral", "neu", "neut", "objective", "obj", "objective-or-neutral", "محايد"), "neutral"),
}
NO_LABEL = "none"


def parse_label_map(mapping: str | Mapping[object, object] | None) -> dict[str, str]:
    if isinstance(mapping, str):
        pairs = [part.rpartition("=")[::2] for part in mapping.split(",") if part.strip()]
    else:
        pairs = [(str(source), str(target)) for source, target in (mapping or {}).items()]
    parsed = {
        plain_label(source): USUAL_LABELS.get(plain_label(target), plain_label(target)) for source, target in pairs
    }
    if any(not source or target not in (*LABELS, NO_LABEL) for source, target in parsed.items()):
        raise LexdbError(f"--label-map must be like 0=negative,2=neutral,4=positive,spam=none, not {quoted(mapping)}")
    return parsed


def read_labels(values: pl.Series, label_map: Mapping[str, str]) -> tuple[pl.Series, pl.Series]:
    """The labels, and for each value that is none, why."""
    known = dict.fromkeys(NO_VALUE, NO_LABEL) | USUAL_LABELS | dict(label_map)
    values = values.cast(pl.String)
    distinct = values.drop_nulls().unique().to_list()
    labels = {it: known[plain_label(it)] for it in distinct if known.get(plain_label(it), NO_LABEL) != NO_LABEL}
    faults = {
        value: f"unknown label {quoted(value)} in column {quoted(values.name)}. Say what labels mean with "
        "--label-map (such as 0=negative,4=positive), or use --no-labels"
        for value in distinct
        if plain_label(value) not in known
    }
    return translated(values, labels), translated(values, faults)


def translated(values: pl.Series, mapping: Mapping[str, object], dtype: pl.DataType | None = None) -> pl.Series:
    keys = pl.Series(list(mapping), dtype=pl.String)
    targets = pl.Series(list(mapping.values()), dtype=dtype or pl.String)
    return values.replace_strict(keys, targets, default=None, return_dtype=targets.dtype)


def plain_label(value: str) -> str:
    value = unicodedata.normalize("NFKC", value).strip().casefold().replace("−", "-")
    return re.sub(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", value)  # a spreadsheet turns 4 into 4.0, or 4,0
