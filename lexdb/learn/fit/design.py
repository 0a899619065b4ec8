"""Labelled tweets as the matrices that a fit needs, taken from the matcher's own output."""

import re
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from lexdb.classify.classifier import Classifier
from lexdb.classify.matcher import Matches
from lexdb.errors import LexdbError, quoted
from lexdb.learn.fit.candidates import Candidates
from lexdb.learn.fit.logistic import Problem, Solution
from lexdb.learn.job import Job
from lexdb.model.classes import NEUTRAL, class_numbers
from lexdb.model.snapshot import Snapshot
from lexdb.text.jit import Array
from lexdb.text.scanner import batches


def pose(job: Job, candidates: Candidates, balance: float, corpus_weights: str) -> tuple[Problem, tuple[Any, Any]]:
    """Also the matrices that turn the fitted parts into entries: a phrase is its words' sum plus a part of its own."""
    terms, classes = candidates.terms, class_numbers(job.labelled["label"])
    matcher = Classifier(Snapshot(terms.select("term", value="valued"), candidates.language, job.rules))
    inherits = terms["inherits"].to_numpy()
    parts = Classifier(Snapshot(terms.filter(~inherits).select("term", value="valued"), candidates.language, job.rules))
    phrases = terms["term"].zip_with(pl.Series(inherits), pl.Series([""] * len(terms)))
    identity = sparse.eye_array(len(terms), format="csr")
    own_parts = (sparse.diags_array(terms["valued"].cast(pl.Float64).to_numpy()), identity)
    composition = [own + it @ identity[~inherits] for own, it in zip(own_parts, _design(parts, phrases), strict=True)]
    signed, counted = (
        it @ whole for it, whole in zip(_design(matcher, job.labelled["text"]), composition, strict=True)
    )

    weights = _tweet_weights(job.labelled, balance) * _corpus_weights(job.labelled, corpus_weights)
    start = Solution(terms["value"].to_numpy(), terms["subjectivity"].to_numpy(), job.rules.lower, job.rules.upper)
    two_classes = NEUTRAL not in classes
    freedom = terms["freedom"].to_numpy()
    problem = Problem(signed, counted, classes, weights, candidates.priors, freedom, start, two_classes)
    return problem, (composition[0], composition[1])


def _tweet_weights(labelled: pl.DataFrame, balance: float) -> Array:
    """Give every corpus the same mix of classes, or the subjects of a mostly positive one would seem positive."""
    overall = pl.len().over("label") / pl.len()
    own = pl.len().over("label", "corpus") / pl.len().over("corpus")
    weights = labelled.select((overall / own).clip(1 / 3, 3) * overall**-balance).to_series().to_numpy()
    return np.asarray(weights / weights.mean())


def _corpus_weights(labelled: pl.DataFrame, given: str) -> Array:
    weights, corpora = np.ones(len(labelled)), labelled["corpus"].str.to_lowercase()
    for pair in filter(None, given.split(",")):
        name, _, weight = pair.strip().rpartition(":")
        if name not in corpora or not re.fullmatch(r"\d{1,3}(\.\d+)?", weight):
            raise LexdbError(
                f"--set: corpus_weights takes a labelled corpus and a weight, like old:0.3, not {quoted(pair)}"
            )
        weights[(corpora == name).to_numpy()] = float(weight)
    return weights


def _design(matcher: Classifier, texts: pl.Series) -> tuple[Any, Any]:
    """Texts by entries: the sum of each entry's contributions when its value is 1, and its count."""
    found = [matcher.match(matcher.words(batch)) for batch in batches(texts)]

    def matrix(matches: Matches, cells: Array) -> Any:
        return sparse.csr_array(
            (cells, matches.entries, matches.bounds), (len(matches.bounds) - 1, len(matcher.snapshot.entries))
        )

    return (
        sparse.vstack([matrix(it, it.contributions) for it in found], format="csr"),
        sparse.vstack([matrix(it, np.ones(len(it.entries))) for it in found], format="csr"),
    )
