"""A batch's matches, and what each contributes: its value under negation, weighed for repeats and the text's length."""

from typing import Any, NamedTuple

from lexdb.text.jit import Array, step, unsigned
from lexdb.text.tokens import SYMBOL
from lexdb.text.vocabulary import Words

REPEAT_WINDOW = 8  # words. Further apart, as in a long review, a word says its thing anew
REFRAIN_WEIGHT = 0.05
USUAL_LENGTH, LEAST_LENGTH = 16, 2  # words; a text of the usual length has weight 1


class Matches(NamedTuple):
    entries: Array
    starts: Array  # in the words
    stops: Array
    intensities: Array
    negated: Array
    weights: Array  # for the text's length, and for being a repeat
    contributions: Array
    bounds: Array  # row r has matches bounds[r]:bounds[r + 1]


@step
def contribution(value: float, intensity: float, negated: bool, rules: Any) -> float:
    if not negated or value == 0:
        return value * intensity
    if value > 0:
        return rules.negation_scale * value * intensity - rules.negation_shift  # type: ignore[no-any-return]
    return rules.negation_scale * rules.negated_negative * value * intensity + rules.negation_shift  # type: ignore[no-any-return]


@step
def weigh_repeats(words: Words, matches: Matches, first: int, stop: int, rules: Any) -> int:
    """Each repeat of an entry weighs less than the one just before it. Returns how many words only repeat others."""
    repeated = counted_to = 0
    for match in range(first, stop):
        start, earlier = matches.starts[match], match - 1
        matches.weights[match] = 1.0
        while rules.repetition < 1 and earlier >= first and start - matches.stops[earlier] <= REPEAT_WINDOW:
            same = matches.entries[earlier] == matches.entries[match]
            if same and matches.negated[earlier] == matches.negated[match]:
                matches.weights[match] = matches.weights[earlier] * rules.repetition
                # In a refrain the words between are repeats too, or they would dilute it to nothing.
                begins = matches.stops[earlier] if matches.weights[match] < REFRAIN_WEIGHT else start
                for at in range(max(begins, counted_to), matches.stops[match]):
                    repeated += not words.flags[at] & SYMBOL
                counted_to = matches.stops[match]
                break
            earlier -= 1
    return repeated


@step
def length_weight(words: Words, first: int, stop: int, repeated: int, rules: Any) -> float:
    """One word decides a short text. Past `long_text`, sums are means, or mild words would pile up to a verdict."""
    if rules.length_power == 0:
        return 1.0
    length = -repeated
    for at in range(first, stop):
        length += not words.flags[unsigned(at)] & SYMBOL
    counted = min(length, rules.long_text) if rules.long_text else length
    weight = (USUAL_LENGTH / max(counted, LEAST_LENGTH)) ** rules.length_power
    return weight * counted / length if length > counted else weight  # type: ignore[no-any-return]
