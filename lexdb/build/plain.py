"""Plain words in short texts. Labelled tweets are long, and a fit to them wants several such words before it decides."""

from typing import Any

import numpy as np
import polars as pl

from lexdb.classify.rules import Rules
from lexdb.text.jit import Array

PLAINLY_POLAR = 0.4  # of a word list's strongest value
LEAST_AGREEMENT = 0.25  # of the fitted value
PLAIN_EMOJI = 0.5  # a fitted value that is enough by itself
MARGIN = 0.15  # past the band, so that a dry word beside it does not undo it
# Past this share of the labelled tweets' terms, the labels know better how decisive a word is.
WELL_ATTESTED = 1e-4


def plainly_polar(terms: pl.DataFrame, composition: Any, values: Array, occurrences: Array) -> Array:
    """The terms that the word lists or their company call polar, on which the fit agrees and has little evidence."""
    symbol, inherits = terms["symbol"].to_numpy(), terms["inherits"].to_numpy()
    alone, leniency = terms["alone"].to_numpy(), np.where(symbol, 0.5, 1)  # labelled sets hold few emoji
    signs = np.sign(alone) * (np.abs(alone) >= PLAINLY_POLAR * leniency)
    signs = np.where(inherits, np.sign(composition @ signs), signs)
    agreed = (values * signs >= LEAST_AGREEMENT * leniency) | (symbol & (np.abs(values) >= PLAIN_EMOJI))
    return np.asarray(agreed & (symbol | (occurrences <= max(WELL_ATTESTED * occurrences.sum(), 20))))


def decisive_alone(plain: Array, values: Array, subjectivities: Array, rules: Rules) -> tuple[Array, Array]:
    """Raise each plain term's subjectivity, and its value past the band's middle, until it decides a text alone."""
    signs, middle = np.sign(values), (rules.lower + rules.upper) / 2
    values = np.where(plain, signs * np.maximum(np.abs(values), signs * middle + MARGIN), values)
    needed = np.where(values > 0, rules.upper, -rules.lower) - np.abs(values) + MARGIN
    return values, np.where(plain, np.maximum(subjectivities, needed), subjectivities)
