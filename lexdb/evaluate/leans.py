"""Terms counted by the class of the tweets that hold them."""

import numpy as np
import polars as pl

from lexdb.model.classes import NO_CLASS
from lexdb.store.runner import Sql
from lexdb.text.jit import Array

EVERY_TWEET = -1  # an entry that each tweet holds, and that so counts the tweets
SMOOTHING = 0.5  # one tweet, shared by the two classes


def occurrence_rows(rows: Array, entries: Array, labels: Array, verdicts: Array) -> pl.DataFrame:
    """What learn/class_counts.sql counts. A tweet's class is its label where it has one, else the verdict."""
    rows, labelled = np.concatenate([np.arange(len(labels)), rows]), labels != NO_CLASS
    entries = np.concatenate([np.full(len(labels), EVERY_TWEET), entries], dtype=np.int32)
    classes = np.where(labelled, labels, verdicts)
    return pl.DataFrame({"entry": entries, "class": classes[rows], "own_label": labelled[rows]})


def by_term(counts: pl.DataFrame, terms: pl.Series) -> pl.DataFrame:
    """Class counts with each `entry`, a place in `terms`, as its `term`. That of EVERY_TWEET is null."""
    return counts.join(terms.to_frame("term").with_row_index("entry"), "entry", "left").drop("entry")


def leans(sql: Sql, counts: pl.DataFrame) -> pl.DataFrame:
    return sql.frame("evaluate/leans", estimates=sql.frame("learn/sentiment_pmi", counts=counts, smoothing=SMOOTHING))
