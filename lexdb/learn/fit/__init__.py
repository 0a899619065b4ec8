"""A lexicon fitted to labelled tweets, through the matcher's own output."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from lexdb.errors import LexdbError
from lexdb.evaluate.folds import assign_folds
from lexdb.learn.fit.candidates import Candidates, fit_candidates
from lexdb.learn.fit.design import pose
from lexdb.learn.fit.logistic import Problem, Solution
from lexdb.learn.fit.plain import decisive_alone, plainly_polar, with_plain_emoji
from lexdb.learn.job import Built, Job, Method
from lexdb.model.classes import class_numbers
from lexdb.model.rules import Rules
from lexdb.model.snapshot import Snapshot
from lexdb.progress import progress
from lexdb.resources import in_parallel
from lexdb.settings import Count, between
from lexdb.text.jit import Array

PENALTIES = (300.0, 100.0, 30.0, 15.0, 8.0, 4.0, 2.0, 1.0)
FOLDS = 4
LEAST_LABELS = 20


@dataclass(frozen=True)
class FitParameters:
    penalty: Annotated[float, between(0.001, 1e6)] | None = None  # None: by cross-validation
    balance: Annotated[float, between(0, 1)] = 0.5  # 0 weighs every tweet alike, 1 every class
    corpus_weights: str = ""
    max_ngram: Annotated[int, between(1, 5)] = 3
    min_frequency: Count | None = None
    min_value: Annotated[float, between(0, 100)] = 0.1  # smaller values and subjectivities become zero
    fuzzy_priors: bool = False
    keep_topics: bool = False


def can_fit(labelled: pl.DataFrame) -> bool:
    return labelled["text_key"].n_unique() >= LEAST_LABELS and {"negative", "positive"} <= set(labelled["label"])


def build_fit(job: Job, parameters: FitParameters) -> Built[FitParameters]:
    classes = class_numbers(job.labelled["label"])
    if not can_fit(job.labelled):
        raise LexdbError(
            f"the corpus is too small to learn from: a fit needs {LEAST_LABELS} labelled tweets, both positive and "
            f"negative among them, and it has {len(classes):,}. Label more, or use --method adapt"
        )
    if job.rules.negation_shift:
        raise LexdbError("--method fit needs negation_shift=0: a shifted value is not a multiple of the entry's")
    floor = parameters.min_frequency or max(round(job.corpus.rows**0.5 / 80), 2)
    # One BLAS thread, so that sums are added in one order and the hash is the same on any number of cores.
    with threadpool_limits(1):
        candidates = fit_candidates(job, parameters.max_ngram, floor, parameters.keep_topics, parameters.fuzzy_priors)
        problem, composition = pose(job, candidates, parameters.balance, parameters.corpus_weights)
        penalty = parameters.penalty or _cross_validated_penalty(job, problem)
        rough, _ = problem.solve(penalty)
        # Dropping an entry changes what matches, so what is left is fitted again.
        candidates = candidates.where(_worth_keeping(candidates, rough, parameters.min_value))
        problem, composition = pose(job, candidates, parameters.balance, parameters.corpus_weights)
        solution, _ = problem.solve(penalty)
    snapshot = _snapshot(job, candidates, composition, problem, solution, parameters.min_value)
    summary = (
        f"Fitted to {len(classes):,} labelled tweets in {2 if problem.two_classes else 3} classes, penalty {penalty:g}"
    )
    return Built(snapshot, replace(parameters, penalty=penalty, min_frequency=floor), candidates.evidence, [summary])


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
    """Each edge is fitted, unless it was given. Where nothing was called neutral, only a score of zero is."""
    lower, upper = (0.0, 0.0) if two_classes else (float(solution.lower), float(solution.upper))
    if lower > upper:  # neutral tweets are rare, and the band has closed
        lower = upper = (lower + upper) / 2
    lower, upper = round(lower, 3) + 0.0, round(upper, 3) + 0.0
    if "lower" in job.fixed:
        lower, upper = job.rules.lower, max(upper, job.rules.lower)
    if "upper" in job.fixed:
        lower, upper = min(lower, job.rules.upper), job.rules.upper
    return replace(job.rules, lower=lower, upper=upper)


FIT = Method(build_fit, FitParameters(), needs_labels=True)
