"""How much of a corpus a lexicon reaches."""

import functools
from typing import Any

import numpy as np
import polars as pl

from lexdb.classify.classifier import Classifier, row_numbers
from lexdb.store.scanned import Chunk, ScannedCorpus
from lexdb.text.scanner import Utf8

# The commonest thousand words of a corpus of any size occur at least once in this many tweets.
TWEETS_PER_FREQUENT_WORD = 50_000


def coverage(classifier: Classifier, corpus: ScannedCorpus) -> dict[str, Any]:
    """`tweets`, `nzs`, `twm`, `wil` and `fwil`. The corpus must have been scanned with the lexicon's language."""
    by_tweet = corpus.count("evaluate/coverage", matched=functools.partial(_matched, classifier))
    words = known_words(classifier, corpus, max(corpus.rows // TWEETS_PER_FREQUENT_WORD, 1))
    return by_tweet.hstack(corpus.sql.frame("evaluate/frequent_coverage", words=words)).row(0, named=True)


def known_words(classifier: Classifier, corpus: ScannedCorpus, floor: int) -> pl.DataFrame:
    """The corpus's words, with whether each `is_entry` and is a `stopword`."""
    words = corpus.words(floor)
    vocabulary = classifier.vocabulary
    stopwords = [word for words in vocabulary.scanner.words(corpus.language.stopwords) for word in words]
    stopwords += [variant for variant, standard in vocabulary.speller.variants.items() if standard[0] in stopwords]
    matches = classifier.sums(classifier.scan(Utf8.of(words["word"]))).matches
    return words.with_columns(is_entry=matches > 0, stopword=pl.col("word").is_in(stopwords))


def _matched(classifier: Classifier, chunk: Chunk) -> pl.DataFrame:
    words = classifier.vocabulary.encode(chunk.scan())
    matches = classifier.match(words)
    rows, size = len(chunk.labels), len(words.ids) + 1
    longest = np.zeros(rows, np.int32)
    np.maximum.at(longest, row_numbers(matches.bounds), matches.stops - matches.starts)
    open_matches = np.cumsum(np.bincount(matches.starts, minlength=size) - np.bincount(matches.stops, minlength=size))
    sums = classifier.add_up(words, matches)
    return pl.DataFrame(
        {
            "score": sums.scores * sums.readable,
            "words": np.diff(words.bounds),
            "matched_words": np.bincount(row_numbers(words.bounds), open_matches[:-1] > 0, rows),
            "longest_match": longest,
        }
    )
