"""The word ids that each entry stands for: one run of them, or with wildcards every run that fits."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import polars as pl

from lexdb.errors import LexdbError, quoted
from lexdb.model.snapshot import Snapshot
from lexdb.text.jit import Array
from lexdb.text.vocabulary import Vocabulary

MOST_READINGS = 100_000  # of one term


class Readings(NamedTuple):
    ids: Array
    bounds: Array  # reading r has ids bounds[r]:bounds[r + 1]


def readings(vocabulary: Vocabulary, snapshot: Snapshot) -> tuple[Array, Readings]:
    """The entry that each reading belongs to; and the readings, followed by those of the vocabulary's other terms.

    A word has one id, so `harm*` is also read as every word and longer prefix of the vocabulary that starts so. Where
    two entries share a reading, the first word in which they differ decides: exact, or else the longer prefix.
    """
    words, entries = vocabulary.terms, snapshot.entries
    if not snapshot.categories:
        return np.arange(len(entries)), Readings(words.ids, words.bounds)
    ids, bounds, covered = words.ids.tolist(), words.bounds.tolist(), vocabulary.covered()
    runs = [tuple(ids[start:stop]) for start, stop in itertools.pairwise(bounds)]
    lengths = {own: len(prefix) for prefix, own in vocabulary.prefixes.ids.items()}
    is_matched = ~snapshot.only_in_categories | (pl.col("value") != 0)  # categories give each of theirs a value
    taking_part = entries.select(is_matched.arg_true()).to_series().to_list()
    owners: dict[tuple[int, ...], int] = {}
    for entry in sorted(taking_part, key=lambda entry: [lengths.get(word, math.inf) for word in runs[entry]]):
        choices = [covered.get(word, (word,)) for word in runs[entry]]
        if math.prod(map(len, choices)) > MOST_READINGS:
            raise LexdbError(f"the wildcards of {quoted(entries['term'][entry])} fit too many words; lengthen them")
        owners |= dict.fromkeys(itertools.product(*choices), entry)
    runs = [*owners, *runs[len(entries) :]]
    whole = Readings(np.fromiter(itertools.chain(*runs), np.int64), np.cumsum([0, *map(len, runs)]))
    return np.fromiter(owners.values(), np.int64), whole
