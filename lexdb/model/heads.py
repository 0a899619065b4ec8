"""Deciding. The kernels reduce each text to a few sums, and a head turns those into result columns."""

from typing import NamedTuple

import numpy as np

from lexdb.model.classes import NEGATIVE, NEUTRAL, NO_CLASS, POSITIVE
from lexdb.model.rules import Rules
from lexdb.text.jit import Array, kernel


class Sums(NamedTuple):
    scores: Array
    subjectivities: Array
    matches: Array
    readable: Array  # False for a text that is missing, or that the lexicon cannot read


@kernel
def label_by_band(sums: Sums, lower: float, upper: float, labels: Array) -> None:
    for row in range(len(labels)):
        score, subjectivity = sums.scores[row], sums.subjectivities[row]
        positive, negative = score > upper - subjectivity, score < lower + subjectivity
        if positive and negative:
            positive, negative = score > (lower + upper) / 2, score < (lower + upper) / 2
        label = POSITIVE if positive and score > 0 else NEGATIVE if negative and score < 0 else NEUTRAL
        labels[row] = label if sums.readable[row] else NO_CLASS


class Band(NamedTuple):
    """The paper's neutral band, which a text's subjectivity narrows."""

    lower: float
    upper: float

    def labels(self, sums: Sums) -> Array:
        labels = np.empty(len(sums.scores), np.uint8)
        label_by_band(sums, self.lower, self.upper, labels)
        return labels

    def columns(self, sums: Sums) -> dict[str, Array]:
        return {
            "score": sums.scores,
            "label": self.labels(sums),
            "subjectivity": sums.subjectivities,
            "matches": sums.matches,
        }


def head_of(rules: Rules) -> Band:
    return Band(rules.lower, rules.upper)
