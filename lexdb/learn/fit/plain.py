"""Plain words in short texts. Labelled tweets are long, and a fit to them wants several before it decides."""

from typing import Any

import numpy as np
import polars as pl

from lexdb.model.rules import Rules
from lexdb.text.jit import Array

PLAINLY_POLAR = 0.4  # of a word list's strongest value
LEAST_AGREEMENT = 0.25  # of the fitted value
PLAIN_EMOJI = 0.5  # a fitted value that is enough by itself
CLEAR_COMPANY = (-0.25, 0.55)  # uneven, because most emoji keep somewhat happy company
FEW_EXAMPLES = 20
MARGIN = 0.15  # past the band, so that a dry word beside it does not undo it
# Past this share of the labelled tweets' terms, the labels know better how decisive a word is.
WELL_ATTESTED = 1e-4


def with_plain_emoji(terms: pl.DataFrame, values: Array, occurrences: Array) -> Array:
    """Labelled sets hold few emoji, so one whose company is clear gets at least the value that this suggests."""
    alone = terms["alone"].to_numpy()
    clear = terms["symbol"].to_numpy() & ((alone >= CLEAR_COMPANY[1]) | (alone <= CLEAR_COMPANY[0]))
    least = np.sign(alone) * np.maximum(np.minimum(np.abs(alone), 1) * 0.8, PLAIN_EMOJI)
    return np.where(clear & (occurrences <= FEW_EXAMPLES) & (values * np.sign(alone) < np.abs(least)), least, values)


def plainly_polar(terms: pl.DataFrame, composition: Any, values: Array, occurrences: Array) -> Array:
    """Strong emoji, and terms that the word lists call polar, on which the fit agrees and has little evidence."""
    alone = terms["alone"].to_numpy()
    signs = np.sign(alone) * (np.abs(alone) >= PLAINLY_POLAR)
    signs = np.where(terms["inherits"].to_numpy(), np.sign(composition @ signs), signs)
    rare = occurrences <= max(WELL_ATTESTED * occurrences.sum(), FEW_EXAMPLES)
    strong_emoji = terms["symbol"].to_numpy() & (np.abs(values) >= PLAIN_EMOJI) & (values * alone > 0)
    return np.asarray(strong_emoji | (rare & (values * signs >= LEAST_AGREEMENT)))


def decisive_alone(plain: Array, values: Array, subjectivities: Array, rules: Rules) -> tuple[Array, Array]:
    """Raise each plain term's subjectivity, and its value past the band's middle, until it decides a text alone."""
    signs, middle = np.sign(values), (rules.lower + rules.upper) / 2
    values = np.where(plain, signs * np.maximum(np.abs(values), signs * middle + MARGIN), values)
    needed = np.where(values > 0, rules.upper, -rules.lower) - np.abs(values) + MARGIN
    return values, np.where(plain, np.maximum(subjectivities, needed), subjectivities)
