"""How much of a corpus a lexicon reaches."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from lexdb.classify.categories import matched_as
from lexdb.classify.classifier import Classifier, row_numbers
from lexdb.classify.lexicon import Lexicon
from lexdb.store.scanned import Chunk, ScannedCorpus
from lexdb.text.scanner import Utf8

# The commonest thousand words of a corpus of any size occur at least once in this many tweets.
TWEETS_PER_FREQUENT_WORD = 50_000


def finder_for(lexicon: Lexicon) -> Classifier:
    """Matches all of a lexicon's entries, whether they are of its polarity or of its categories."""
    snapshot = lexicon.snapshot
    if not snapshot.categories or not snapshot.has_polarity:
        return lexicon.classifier
    return Classifier(matched_as(replace(snapshot, categories=replace(snapshot.categories, polarity=False))))


def coverage(classifier: Classifier, corpus: ScannedCorpus) -> dict[str, Any]:
    """`tweets`, `nzs`, `twm`, `wil` and `fwil`. The corpus must have been scanned with the lexicon's language."""
    by_tweet = corpus.count("evaluate/coverage", matched=functools.partial(_matched, classifier))
    words = known_words(classifier, corpus)
    return by_tweet.hstack(corpus.sql.frame("evaluate/frequent_coverage", words=words)).row(0, named=True)


def known_words(classifier: Classifier, corpus: ScannedCorpus) -> pl.DataFrame:
    """The corpus's frequent words, with whether each `is_entry`, is a `stopword` and is a `cue`."""
    words, vocabulary = corpus.words(max(corpus.rows // TWEETS_PER_FREQUENT_WORD, 1)), classifier.vocabulary

    def among(listed: set[str]) -> pl.Expr:
        variants = {variant for variant, standard in vocabulary.speller.variants.items() if standard[0] in listed}
        return pl.col("word").is_in(listed | variants)

    return words.with_columns(
        is_entry=classifier.sums(classifier.scan(Utf8.of(words["word"]))).matches > 0,
        stopword=among({word for it in vocabulary.scanner.words(corpus.language.stopwords) for word in it}),
        cue=among({it[0] for it in vocabulary.scanner.words(corpus.language.cues) if len(it) == 1}),
    )


def _matched(classifier: Classifier, chunk: Chunk) -> pl.DataFrame:
    words = classifier.vocabulary.encode(chunk.scan())
    matches = classifier.match(words)
    rows, size = len(chunk.labels), len(words.ids) + 1
    longest = np.zeros(rows, np.int32)
    np.maximum.at(longest, row_numbers(matches.bounds), matches.stops - matches.starts)
    open_matches = np.cumsum(np.bincount(matches.starts, minlength=size) - np.bincount(matches.stops, minlength=size))
    sums = classifier.add_up(words, matches)
    matched = np.bincount(row_numbers(words.bounds), open_matches[:-1] > 0, rows)
    lengths = {"words": np.diff(words.bounds), "matched_words": matched, "longest_match": longest}
    return pl.DataFrame({"score": sums.scores * sums.readable, **lengths})
