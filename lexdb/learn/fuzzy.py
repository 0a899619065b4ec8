"""El-Gedawy's two fuzzy classifiers: each n-gram's membership of the positive and the negative class."""

import functools
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import polars as pl

from lexdb.classify.classifier import Classifier, finder_of, row_numbers
from lexdb.errors import LexdbError
from lexdb.learn.classes import class_counts
from lexdb.learn.job import Built, Job, Method
from lexdb.learn.ngrams import frequent_ngrams
from lexdb.model.rules import Rules
from lexdb.model.snapshot import MEMBERSHIPS, Snapshot
from lexdb.settings import Count, between
from lexdb.store.scanned import Chunk
from lexdb.text.language import Language

TWEETS_PER_OCCURRENCE = 50_000  # the floor is 1, as in the paper, until a corpus is too large to keep every n-gram


@dataclass(frozen=True)
class FuzzyParameters:
    max_ngram: Annotated[int, between(1, 3)] = 3
    min_frequency: Count | None = None
    keep_topics: bool = False


def build_fuzzy(classifier: Literal["sigmoid", "jaccard"], job: Job, given: FuzzyParameters) -> Built[FuzzyParameters]:
    floor = given.min_frequency or 1 + job.corpus.rows // TWEETS_PER_OCCURRENCE
    ngrams = frequent_ngrams(job, given.max_ngram, floor, given.keep_topics)
    language = ngrams.words.language
    counted = memberships(job, language, ngrams.without("topic")["ngram"], classifier == "sigmoid", floor)
    if not counted["positive"].sum() or not counted["negative"].sum():
        raise LexdbError(
            f"the corpus is too small to learn from: --method {classifier} needs positive and negative tweets"
        )
    positive, negative = (pl.col(name).round(6) for name in MEMBERSHIPS)
    entries = counted.select("term", positive, negative, value=positive - negative, origin=pl.lit(classifier))
    rules = Rules(classifier=classifier, operator=job.rules.operator, lower=job.rules.lower, upper=job.rules.upper)
    evidence = ngrams.evidence | {"pmi_scores": counted.select("term", "positive", "negative")}
    return Built(Snapshot(entries, language, rules), replace(given, min_frequency=floor), evidence)


def memberships(job: Job, language: Language, terms: pl.Series, sigmoid: bool, floor: int = 1) -> pl.DataFrame:
    """`term`, its occurrences in `positive` and `negative` tweets, and its two memberships."""
    finder = finder_of(terms, language)
    counts = class_counts(job, finder, functools.partial(_occurrences, finder))
    return job.corpus.sql.frame("learn/memberships", counts=counts, sigmoid=sigmoid, min_occurrences=floor)


def _occurrences(finder: Classifier, chunk: Chunk) -> pl.DataFrame:
    matches = finder.match(finder.vocabulary.encode(chunk.scan()))
    classes = chunk.labels[row_numbers(matches.bounds)]
    return pl.DataFrame({"entry": matches.entries, "class": classes, "own_label": True})


SIGMOID = Method(functools.partial(build_fuzzy, "sigmoid"), FuzzyParameters(), needs_labels=True, uses_seeds=False)
JACCARD = Method(functools.partial(build_fuzzy, "jaccard"), FuzzyParameters(), needs_labels=True, uses_seeds=False)
