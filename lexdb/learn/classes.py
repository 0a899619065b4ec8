"""Which class each tweet is in, and how the candidates fall among the classes."""

import functools
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from lexdb.classify.classifier import Classifier, finder_of, row_numbers
from lexdb.learn.job import Job
from lexdb.model.classes import NEGATIVE, NEUTRAL, NO_CLASS, POSITIVE
from lexdb.model.snapshot import Snapshot
from lexdb.store.scanned import Chunk
from lexdb.text.jit import Array
from lexdb.text.language import Language
from lexdb.text.scanner import Scan


@dataclass(frozen=True)
class Labeller:
    """A tweet's class is its own label, else the first seed's verdict that is strong enough.

    The cuts are on AFINN's scale, where the strongest entry is 5; another seed's scores are brought to that scale.
    """

    seeds: list[Classifier]
    positive_cut: float
    negative_cut: float

    def classes(self, scan: Scan, labels: Array) -> Array:
        classes = labels.copy()
        for seed in self.seeds:
            sums = seed.sums(scan)
            scores = sums.scores * afinn_scale(seed.snapshot)
            undecided = (labels == NO_CLASS) & sums.readable & np.isin(classes, (NO_CLASS, NEUTRAL))
            classes[undecided & (seed.head.labels(sums) == NEUTRAL)] = NEUTRAL
            classes[undecided & (scores >= self.positive_cut)] = POSITIVE
            classes[undecided & (scores <= self.negative_cut)] = NEGATIVE
        return classes


@dataclass(frozen=True)
class ClassCounts:
    terms: pl.DataFrame  # term, positive, negative, neutral, count, pmi, subjectivity, error
    positive: int
    negative: int
    own_labels: int

    def summary(self) -> str:
        by_seed = self.positive + self.negative - self.own_labels
        return (
            f"{self.positive:,} positive and {self.negative:,} negative tweets: "
            f"{self.own_labels:,} by their own label, {by_seed:,} by the seed"
        )


def class_counts(job: Job, language: Language, terms: pl.Series, labeller: Labeller, smoothing: float) -> ClassCounts:
    """Tweets are cut into their longest candidates, as the classifier will cut them."""
    candidates = finder_of(terms, language, replace(job.rules, classifier="sum"))
    counts = job.corpus.count("learn/class_counts", occurrences=functools.partial(_occurrences, candidates, labeller))
    numbered = candidates.snapshot.entries.select("term").with_row_index("entry")
    scored = job.corpus.sql.frame("learn/sentiment_pmi", counts=counts, candidates=numbered, smoothing=smoothing)
    tweets = counts.filter(pl.col("entry") < 0).sum()
    return ClassCounts(scored, *(tweets[name].item() for name in ("positive", "negative", "own_labels")))


def afinn_scale(seed: Snapshot) -> float:
    return 5 / (float(seed.entries["value"].abs().max() or 0) or 5)  # type: ignore[arg-type]


def terms_in_tweets(candidates: Classifier, scan: Scan) -> tuple[Array, Array, Array]:
    """Each tweet and term that it holds, with the term's summed intensity there.

    A term counts once in a tweet, and not where it is negated: "not happy" is no evidence about "happy".
    """
    matches = candidates.match(candidates.vocabulary.encode(scan))
    pairs = (row_numbers(matches.bounds).astype(np.int64) << 32 | matches.entries)[~matches.negated]
    order = np.argsort(pairs, kind="stable")
    firsts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    intensities = np.add.reduceat(matches.intensities[~matches.negated][order], firsts) if len(firsts) else np.empty(0)
    distinct = pairs[order[firsts]]
    return distinct >> 32, (distinct & 0xFFFFFFFF).astype(np.int32), intensities


def _occurrences(candidates: Classifier, labeller: Labeller, chunk: Chunk) -> pl.DataFrame:
    scan = chunk.scan()
    rows, entries, _ = terms_in_tweets(candidates, scan)
    rows = np.concatenate([np.arange(len(chunk.labels)), rows])
    entries = np.concatenate([np.full(len(chunk.labels), -1, np.int32), entries])
    own_label = (chunk.labels != NO_CLASS)[rows]
    return pl.DataFrame({"entry": entries, "class": labeller.classes(scan, chunk.labels)[rows], "own_label": own_label})
