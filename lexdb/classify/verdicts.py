"""Matches to a score and a label for each row."""

from typing import NamedTuple

import numpy as np

from lexdb.classify.matcher import Matches
from lexdb.classify.rules import NEGATIVE, NEUTRAL, POSITIVE, UNSCORED
from lexdb.text.jit import Array, kernel, step
from lexdb.text.vocabulary import Words

# Sums are rounded so that 0.1 + 0.2 - 0.3 is zero, and neutral.
PRECISION = 1e9


class Verdicts(NamedTuple):
    scores: Array
    subjectivities: Array
    matches: Array
    labels: Array  # indexes into LABELS, or UNSCORED for a row in a script that the lexicon does not read


@step
def label_of(score: float, subjectivity: float, lower: float, upper: float) -> int:
    positive, negative = score > upper - subjectivity, score < lower + subjectivity
    if positive and negative:
        positive, negative = score > (lower + upper) / 2, score < (lower + upper) / 2
    return POSITIVE if positive and score > 0 else NEGATIVE if negative and score < 0 else NEUTRAL


@kernel
def relabel(verdicts: Verdicts, lower: float, upper: float) -> None:
    for row in range(len(verdicts.labels)):
        if verdicts.labels[row] != UNSCORED:
            verdicts.labels[row] = label_of(verdicts.scores[row], verdicts.subjectivities[row], lower, upper)


@kernel
def judge_rows(words: Words, matches: Matches, numbers: Array, rules: Array, script: int, verdicts: Verdicts) -> None:
    """A row in another script than the language's is scored only if an entry in that script matched."""
    for row in range(len(words.scripts)):
        score = subjectivity = 0.0
        readable = script
        for match in range(matches.bounds[row], matches.bounds[row + 1]):
            score += matches.contributions[match]
            subjectivity += numbers[matches.entries[match], 1]
            readable |= words.flags[matches.starts[match]]
        score = np.rint(score * PRECISION) / PRECISION + 0.0
        subjectivity = np.rint(subjectivity * PRECISION) / PRECISION + 0.0
        verdicts.scores[row], verdicts.subjectivities[row] = score, subjectivity
        verdicts.matches[row] = matches.bounds[row + 1] - matches.bounds[row]
        foreign = words.scripts[row] & ~readable
        verdicts.labels[row] = UNSCORED if foreign else label_of(score, subjectivity, rules[0].lower, rules[0].upper)
