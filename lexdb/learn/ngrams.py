"""Frequent n-grams, counted level by level, with their collocation PMI."""

import functools

import numpy as np
import polars as pl

from lexdb.learn.job import Job
from lexdb.learn.words import CorpusWords, corpus_words
from lexdb.store.scanned import Chunk
from lexdb.text.tokens import ENDS_CLAUSE, SYMBOL
from lexdb.text.vocabulary import UNKNOWN, Vocabulary

MOST_NGRAM = 5
_PLACES = [f"w{place}" for place in range(1, MOST_NGRAM + 1)]


def frequent_ngrams(job: Job, max_ngram: int, min_frequency: int, keep_topics: bool) -> pl.DataFrame:
    """`ngram`, `n`, `count`, collocation `pmi`, and whether it is a `candidate` for an entry; single words too."""
    words: CorpusWords = job.once(corpus_words, min_frequency, keep_topics)
    levels = [job.once(_level, n, min_frequency, keep_topics) for n in range(1, max_ngram + 1)]
    counts = pl.concat([levels[0].clear(), *levels[1:]])
    return job.corpus.sql.frame(
        "learn/collocation_pmi", counts=counts, words=words.table, total=words.total, floor=min_frequency
    )


def candidate_terms(ngrams: pl.DataFrame, min_collocation: float) -> pl.DataFrame:
    """`term`, `n` and `count` of the single words and the collocations that may become entries."""
    chosen = pl.col("candidate") & ((pl.col("n") == 1) | (pl.col("pmi") >= min_collocation))
    return ngrams.filter(chosen).select(pl.col("ngram").alias("term"), "n", "count")


def _level(job: Job, n: int, floor: int, keep_topics: bool) -> pl.DataFrame:
    words: CorpusWords = job.once(corpus_words, floor, keep_topics)
    if n == 1:
        return words.table.select(
            pl.col("id").alias("w1"), *(pl.lit(0, pl.Int32).alias(it) for it in _PLACES[1:]), "count"
        )
    prefixes: pl.DataFrame = job.once(_level, n - 1, floor, keep_topics)
    if prefixes.is_empty():
        return prefixes
    return job.corpus.count(
        "learn/ngram_counts", floor, windows=functools.partial(_windows, words.vocabulary, n), prefixes=prefixes, n=n
    )


def _windows(vocabulary: Vocabulary, n: int, chunk: Chunk) -> pl.DataFrame:
    """Every run of `n` known words that crosses no punctuation and no emoji."""
    words = vocabulary.encode(chunk.scan())
    usable = (words.ids != UNKNOWN) & ((words.flags & SYMBOL) == 0)
    joined = usable & np.roll(usable, -1) & ((words.flags & ENDS_CLAUSE) == 0)
    starts = np.flatnonzero(np.logical_and.reduce([np.roll(joined, -step) for step in range(n - 1)]))
    ids = words.ids.astype(np.int32)
    return pl.DataFrame(
        {name: ids[starts + step] if step < n else np.zeros(len(starts), np.int32) for step, name in enumerate(_PLACES)}
    )
