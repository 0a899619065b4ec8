"""The classifier as a logistic model, and its fit.

With S the sum of values and U of subjectivities, the log-odds against neutral are S + U - upper for positive and
-S + U + lower for negative. With two classes they are S and -S. Each entry's two numbers are a start, plus a learned
function of its priors, plus a part of its own that the penalty shrinks.
"""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from lexdb.model.classes import NEGATIVE, NEUTRAL, POSITIVE
from lexdb.text.jit import Array

BAND_PENALTY = 2.0  # keeps the band where it was when labels are few
MOST_ITERATIONS = 300


class Solution(NamedTuple):
    values: Array
    subjectivities: Array
    lower: float
    upper: float


@dataclass(frozen=True)
class Problem:
    signed: Any  # sparse, tweets by entries: what a unit of value adds to the score
    counted: Any  # likewise for subjectivity
    classes: Array
    weights: Array  # of the tweets
    priors: Array  # entries by priors, scaled so that one penalty suits them all
    freedom: Array  # how far each entry may stray from its priors
    start: Solution
    two_classes: bool

    def solve(
        self, penalty: float, rows: Array | slice = slice(None), near: Array | None = None
    ) -> tuple[Solution, Array]:
        """The fit to some tweets, and its raw coefficients, which a like problem can start `near`."""
        signed, counted, classes, weights = (
            self.signed[rows],
            self.counted[rows],
            self.classes[rows],
            self.weights[rows],
        )
        signed_back, counted_back = signed.T.tocsr(), counted.T.tocsr()
        entries, priors = self.priors.shape
        # Each coefficient is scaled by its curvature, or L-BFGS would crawl along the common words.
        own = np.stack([it.multiply(it).sum(axis=0) * self.freedom**2 for it in (signed, counted)])
        shared = np.stack([((it @ self.priors) ** 2).sum(axis=0) for it in (signed, counted)])
        penalties = np.concatenate([np.full(2 * (entries + priors), penalty), [BAND_PENALTY] * 2])
        steps = 1 / np.sqrt(0.3 * np.concatenate([own.ravel(), shared.ravel(), [len(classes)] * 2]) + penalties)
        truth = np.eye(3)[classes]

        def objective(scaled: Array) -> tuple[float, Array]:
            coefficients = scaled * steps
            logits = self._logits(self._solution(coefficients), signed, counted)
            chances = special.log_softmax(logits, axis=1)
            error = (np.exp(chances) - truth) * weights[:, None]
            by_value = signed_back @ (error[:, POSITIVE] - error[:, NEGATIVE])
            by_subjectivity = counted_back @ (error[:, POSITIVE] + error[:, NEGATIVE]) * (not self.two_classes)
            by_entry = np.stack([by_value, by_subjectivity])
            by_band = np.array([error[:, NEGATIVE].sum(), -error[:, POSITIVE].sum()]) * (not self.two_classes)
            gradient = np.concatenate(
                [(by_entry * self.freedom).ravel(), (by_entry @ self.priors * self._used).ravel(), by_band]
            )
            loss = -chances[np.arange(len(classes)), classes] @ weights + penalties @ coefficients**2 / 2
            return loss, (gradient + penalties * coefficients) * steps

        first = np.zeros(len(steps)) if near is None else near / steps
        found = optimize.minimize(
            objective,
            first,
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": MOST_ITERATIONS, "ftol": 1e-6, "maxcor": 6},
        )
        return self._solution(found.x * steps), found.x * steps

    def loss(self, solution: Solution, rows: Array) -> float:
        chances = special.log_softmax(self._logits(solution, self.signed[rows], self.counted[rows]), axis=1)
        return float(-chances[np.arange(len(chances)), self.classes[rows]] @ self.weights[rows])

    @functools.cached_property
    def _used(self) -> Array:
        """The first prior is a constant. Values do without it, or where long tweets are angry every word would be."""
        used = np.ones((2, self.priors.shape[1]))
        used[0, 0] = 0
        return used

    def _solution(self, coefficients: Array) -> Solution:
        own, shared, band = np.split(coefficients, [2 * len(self.priors), -2])
        values, subjectivities = (
            own.reshape(2, -1) * self.freedom + (shared.reshape(2, -1) * self._used) @ self.priors.T
        )
        start = self.start
        return Solution(
            start.values + values, start.subjectivities + subjectivities, start.lower + band[0], start.upper + band[1]
        )

    def _logits(self, solution: Solution, signed: Any, counted: Any) -> Array:
        score, logits = signed @ solution.values, np.zeros((signed.shape[0], 3))
        if self.two_classes:
            logits[:, NEGATIVE], logits[:, NEUTRAL], logits[:, POSITIVE] = -score, -1e9, score
        else:
            subjectivity = counted @ solution.subjectivities
            logits[:, NEGATIVE], logits[:, POSITIVE] = (
                subjectivity - score + solution.lower,
                subjectivity + score - solution.upper,
            )
        return logits
