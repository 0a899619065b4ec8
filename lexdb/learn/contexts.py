"""Which words surround each term."""

import functools
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from lexdb.classify.classifier import Classifier, finder_of, row_numbers
from lexdb.learn.job import Job
from lexdb.learn.words import CorpusWords
from lexdb.store.scanned import Chunk
from lexdb.text.jit import Array

WINDOW = 6


def context_counts(job: Job, words: CorpusWords, terms: pl.Series, contexts: pl.Series) -> Any:
    """A CSR matrix with a row for each of `terms` and a column for each of `contexts` (single words), in their order.

    Every occurrence of a term counts, inside a longer term too, and the window stays within its tweet.
    """
    finder = finder_of(pl.concat([terms, contexts.rename(terms.name)]).unique(), words.language)
    places = pl.int_range(len(terms), dtype=pl.Int32, eager=True)
    rows = finder.snapshot.entries["term"].replace_strict(terms, places, default=-1).to_numpy()
    columns = np.full(len(finder.vocabulary), -1, np.int32)
    columns[finder.words(contexts).ids] = np.arange(len(contexts))
    counts = job.corpus.count("learn/context_counts", neighbours=functools.partial(_neighbours, finder, rows, columns))
    cells = counts["weight"].to_numpy().astype(np.float64), (counts["term"].to_numpy(), counts["context"].to_numpy())
    matrix = sparse.csr_array(cells, shape=(len(terms), len(contexts)))
    matrix.sort_indices()
    return matrix


def _neighbours(finder: Classifier, rows: Array, columns: Array, chunk: Chunk) -> pl.DataFrame:
    words = finder.vocabulary.encode(chunk.scan())
    matches = finder.match(words)
    # A gap of a whole window between tweets keeps each window inside its own.
    places = np.arange(len(words.ids)) + WINDOW * (row_numbers(words.bounds) + 1)
    spaced = np.full(len(words.ids) + WINDOW * (len(words.bounds) + 1), -1, np.int32)
    spaced[places] = columns[words.ids]
    wanted = rows[matches.entries] >= 0
    terms, firsts, lasts = (
        rows[matches.entries[wanted]],
        places[matches.starts[wanted]],
        places[matches.stops[wanted] - 1],
    )
    parts = []
    for distance in range(1, WINDOW + 1):
        for context in (spaced[firsts - distance], spaced[lasts + distance]):
            known = context >= 0
            parts.append(
                pl.DataFrame({"term": terms[known], "context": context[known]}).with_columns(
                    distance=pl.lit(distance, pl.Int8)
                )
            )
    return pl.concat(parts, rechunk=True)
