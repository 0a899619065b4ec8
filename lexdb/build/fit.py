"""A lexicon fitted to labelled tweets, through the matcher's own output."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from lexdb.build.candidates import Candidates, fit_candidates
from lexdb.build.job import Built, Job, Method
from lexdb.build.logistic import Problem, Solution
from lexdb.build.plain import decisive_alone, plainly_polar, with_plain_emoji
from lexdb.classify.classifier import Classifier
from lexdb.classify.matcher import Matches
from lexdb.classify.rules import NEGATIVE, NEUTRAL, POSITIVE, Rules
from lexdb.classify.snapshot import Snapshot
from lexdb.errors import LexdbError, quoted
from lexdb.evaluate.folds import assign_folds
from lexdb.progress import progress
from lexdb.resources import in_parallel
from lexdb.settings import integer, number, switch, text
from lexdb.store.scanned import class_numbers
from lexdb.text.jit import Array
from lexdb.text.scanner import Utf8, batches

PENALTIES = (300.0, 100.0, 30.0, 15.0, 8.0, 4.0, 2.0, 1.0)
FOLDS = 4
LEAST_LABELS = 20


@dataclass(frozen=True)
class FitParameters:
    penalty: float | None = number(None, 0.001)  # None: by cross-validation
    balance: float = number(0.5, 0, 1)  # 0 weighs every tweet alike, 1 every class
    corpus_weights: str = text("")
    max_ngram: int = integer(3, 1, 5)
    min_frequency: int | None = integer(None, 1)
    min_value: float = number(0.1, 0, 100)  # smaller values and subjectivities become zero
    fuzzy_priors: bool = switch(False)
    keep_topics: bool = switch(False)


def build_fit(job: Job, parameters: FitParameters) -> Built:
    classes = class_numbers(job.labelled["label"])
    if job.labelled["text_key"].n_unique() < LEAST_LABELS or not {NEGATIVE, POSITIVE} <= set(classes):
        raise LexdbError(
            f"the corpus is too small to learn from: a fit needs {LEAST_LABELS} labelled tweets, both positive and "
            f"negative among them, and it has {len(classes):,}. Label more, or use --method adapt"
        )
    if job.rules.negation_shift:
        raise LexdbError("--method fit needs negation_shift=0: a shifted value is not a multiple of the entry's")
    floor = parameters.min_frequency or max(round(job.corpus.rows**0.5 / 80), 2)
    # One BLAS thread, so that sums are added in one order and the hash is the same on any number of cores.
    with threadpool_limits(1):
        candidates = job.once(
            fit_candidates, parameters.max_ngram, floor, parameters.keep_topics, parameters.fuzzy_priors
        )
        problem, composition = _problem(job, candidates, parameters)
        penalty = parameters.penalty or _cross_validated_penalty(job, problem)
        rough, _ = problem.solve(penalty)
        # Dropping an entry changes what matches, so what is left is fitted again.
        candidates = candidates.where(_worth_keeping(candidates, rough, parameters.min_value))
        problem, composition = _problem(job, candidates, parameters)
        solution, _ = problem.solve(penalty)
    snapshot = _snapshot(job, candidates, composition, problem, solution, parameters.min_value)
    summary = (
        f"Fitted to {len(classes):,} labelled tweets in {2 if problem.two_classes else 3} classes, penalty {penalty:g}"
    )
    return Built(snapshot, replace(parameters, penalty=penalty, min_frequency=floor), candidates.evidence, [summary])


def _problem(job: Job, candidates: Candidates, parameters: FitParameters) -> tuple[Problem, tuple[Any, Any]]:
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

    weights = _tweet_weights(job.labelled, parameters.balance) * _corpus_weights(
        job.labelled, parameters.corpus_weights
    )
    start = Solution(terms["value"].to_numpy(), terms["subjectivity"].to_numpy(), job.rules.lower, job.rules.upper)
    two_classes = NEUTRAL not in classes
    problem = Problem(
        signed,
        counted,
        classes,
        weights,
        candidates.priors,
        terms["freedom"].to_numpy(),
        start,
        two_classes,
    )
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
    found = [matcher.match(matcher.vocabulary.encode(matcher.scan(Utf8.of(batch)))) for batch in batches(texts)]

    def matrix(matches: Matches, cells: Array) -> Any:
        return sparse.csr_array(
            (cells, matches.entries, matches.bounds), (len(matches.bounds) - 1, len(matcher.snapshot.entries))
        )

    return (
        sparse.vstack([matrix(it, it.contributions) for it in found], format="csr"),
        sparse.vstack([matrix(it, np.ones(len(it.entries))) for it in found], format="csr"),
    )


def _cross_validated_penalty(job: Job, problem: Problem) -> float:
    """Loosen the penalty until held-out loss stops falling."""
    folds = assign_folds(job.labelled["text_key"].to_numpy(), problem.classes, FOLDS)
    near: list[Array | None] = [None] * FOLDS

    def held_out_loss(trial: tuple[float, int]) -> float:
        penalty, fold = trial
        solution, near[fold] = problem.solve(penalty, np.flatnonzero(folds != fold), near[fold])
        return problem.loss(solution, np.flatnonzero(folds == fold))

    best, least = PENALTIES[0], np.inf
    with progress("Choosing the penalty") as advance:
        for penalty in PENALTIES:
            loss = sum(in_parallel(held_out_loss, [(penalty, fold) for fold in range(FOLDS)], job.corpus.threads))
            advance(1)
            if loss >= least:
                break
            best, least = penalty, loss
    return best


def _worth_keeping(candidates: Candidates, solution: Solution, least: float) -> Array:
    """For a phrase these are its own parts, so it stays only if it differs from the sum of its words."""
    size = np.maximum(np.abs(solution.values) * candidates.terms["valued"].to_numpy(), np.abs(solution.subjectivities))
    return np.asarray((candidates.terms["in_base"] | candidates.terms["symbol"]).to_numpy() | (size >= least))


def _snapshot(
    job: Job, candidates: Candidates, composition: tuple[Any, Any], problem: Problem, solution: Solution, least: float
) -> Snapshot:
    rules = _with_band(job, solution, problem.two_classes)
    values, subjectivities = composition[0] @ solution.values, composition[1] @ solution.subjectivities
    if problem.two_classes:
        subjectivities = np.zeros(len(values))
    else:
        occurrences = problem.counted.sum(axis=0)
        values = with_plain_emoji(candidates.terms, values, occurrences)
        plain = plainly_polar(candidates.terms, composition[0], values, occurrences)
        values, subjectivities = decisive_alone(plain, values, subjectivities, rules)
    numbers = {"value": values, "subjectivity": subjectivities}
    kept = {name: np.where(np.abs(it) >= least, it.round(3), 0) for name, it in numbers.items()}
    entries = candidates.terms.select("term", "n", origin=pl.lit("fit"), **kept)
    # A phrase of no weight still matters: it keeps its words from counting.
    entries = entries.filter((pl.col("value") != 0) | (pl.col("subjectivity") != 0) | (pl.col("n") > 1))
    return Snapshot(entries, candidates.language, rules)


def _with_band(job: Job, solution: Solution, two_classes: bool) -> Rules:
    """The fitted band, unless it was given. Where nothing was called neutral, only a score of zero is."""
    if job.fixed & {"lower", "upper"}:
        return job.rules
    lower, upper = (0.0, 0.0) if two_classes else (float(solution.lower), float(solution.upper))
    if lower > upper:  # neutral tweets are rare, and the band has closed
        lower = upper = (lower + upper) / 2
    return replace(job.rules, lower=round(lower, 3) + 0.0, upper=round(upper, 3) + 0.0)


FIT = Method(build_fit, FitParameters(), needs_labels=True)
