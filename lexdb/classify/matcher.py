"""The one matcher: longest matches, with negation, intensifiers, contrast, `!` and `?`."""

from typing import Any

from lexdb.classify.matches import Matches, contribution, length_weight, weigh_repeats
from lexdb.classify.phrases import (
    BRIDGE,
    CLOSING_CONTRAST,
    CONJUNCTION,
    CONTRAST,
    CUE,
    ENTRY,
    FINITE_VERB,
    HOLDS_CUE,
    INTENSIFIER,
    MEANINGFUL,
    NEGATOR,
    SHORT_NEGATOR,
    TRAILING_INTENSIFIER,
    TRAILING_NEGATOR,
    VALUED,
    Phrases,
    next_node,
    pair_slot,
)
from lexdb.text.jit import Array, kernel, step, unsigned
from lexdb.text.language import MOST_FACTOR
from lexdb.text.tokens import ASKED, ENDS_CLAUSE, ENDS_SENTENCE, EXCLAIMED, SYMBOL
from lexdb.text.vocabulary import Words

# Columns of the scratch array `units`. The first three are by word; the others are lists.
NODE, LENGTH, INSIDE_CUE, PHRASE_START, PHRASE_LENGTHS, NOTABLE = range(6)
UNIT_COLUMNS = 6
MOST_BRIDGES = 4  # in one negator's scope


@step
def is_cue(role: int) -> bool:
    return (role & CUE) != 0 and not role & HOLDS_CUE


@step
def phrase_lengths(words: Words, start: int, phrases: Phrases) -> tuple[int, int]:
    """A bit for the length of each phrase at `start`, and the last word of the longest cue there."""
    node, at, lengths, cue_end = words.ids[start], start, 0, 0
    while node and not words.flags[at] & ENDS_CLAUSE:  # a row's last word ends its clause
        at += 1
        node = next_node(phrases, node, words.ids[at])
        if phrases.roles[node] & MEANINGFUL:
            lengths |= 1 << (at - start + 1)
            cue_end = at if is_cue(phrases.roles[node]) else cue_end
    return lengths, cue_end


@step
def claim_phrase(words: Words, first: int, start: int, length: int, phrases: Phrases, units: Array) -> None:
    """Make the phrase one unit, unless a longer or earlier one has any of its words, or it would cut a cue in two."""
    for at in range(start, start + length):
        if units[at - first, LENGTH] != 1:
            return
    node = words.ids[start]
    for at in range(start + 1, start + length):
        node = next_node(phrases, node, words.ids[at])
    cuts_the_next = not words.flags[start + length - 1] & ENDS_CLAUSE and units[start + length - first, INSIDE_CUE]
    if (units[start - first, INSIDE_CUE] or cuts_the_next) and not is_cue(phrases.roles[node]):
        return
    for at in range(start + 1, start + length):
        units[at - first, LENGTH] = 0
    units[start - first, NODE], units[start - first, LENGTH] = node, length


@step
def longest_match(words: Words, first: int, stop: int, phrases: Phrases, units: Array) -> None:
    """Cut a row into units. The longest phrase wins wherever it starts, and the leftmost among equals."""
    candidates, every_length, last_in_cue = 0, 0, -1
    for at in range(first, stop):
        word, following = words.ids[unsigned(at)], words.ids[unsigned(min(at + 1, stop - 1))]
        units[unsigned(at - first), NODE], units[unsigned(at - first), LENGTH] = word, 1
        units[unsigned(at - first), INSIDE_CUE] = at <= last_in_cue
        if phrases.openings[pair_slot(word, following)]:
            lengths, cue_end = phrase_lengths(words, at, phrases)
            last_in_cue = max(last_in_cue, cue_end)
            if lengths:
                units[candidates, PHRASE_START], units[candidates, PHRASE_LENGTHS] = at, lengths
                candidates += 1
                every_length |= lengths
    length = 1
    while every_length >> (length + 1):
        length += 1
    while length > 1:
        for candidate in range(candidates):
            if units[candidate, PHRASE_LENGTHS] >> length & 1:
                claim_phrase(words, first, units[candidate, PHRASE_START], length, phrases, units)
        length -= 1


@step
def list_notable(words: Words, first: int, stop: int, phrases: Phrases, units: Array) -> int:
    """List the units that mean something or end a clause. It has no branch, and so spares the next loop many."""
    count = 0
    for at in range(first, stop):
        node, length = units[unsigned(at - first), NODE], units[unsigned(at - first), LENGTH]
        notable = phrases.roles[unsigned(node)] & MEANINGFUL | words.flags[unsigned(at)] & ENDS_CLAUSE
        units[unsigned(count), NOTABLE] = at
        count += (notable != 0) & (length != 0)
    return count


@step
def valued_word_follows(words: Words, first: int, at: int, phrases: Phrases, units: Array) -> bool:
    if words.flags[at - 1] & ENDS_CLAUSE or words.flags[at] & SYMBOL:
        return False
    return (phrases.roles[units[at - first, NODE]] & VALUED) != 0  # type: ignore[no-any-return]


@step
def end_of_scope(words: Words, at: int, phrases: Phrases, role: int, rules: Any) -> int:
    """Where the scope of the negator that ends at `at` does; or how far after a verb its negator may stand."""
    left, free = (1, INTENSIFIER) if role & SHORT_NEGATOR else (rules.negation_scope, BRIDGE)
    furthest = at + left + MOST_BRIDGES
    while left and at < furthest and not words.flags[at - 1] & ENDS_CLAUSE:
        if phrases.roles[words.ids[at]] & CONJUNCTION:
            break
        left -= not phrases.roles[words.ids[at]] & free
        at += 1
    return at


@step
def close_sentence(matches: Matches, start: int, stop: int, contrast: int, flags: int, rules: Any) -> int:
    """Weigh a sentence's matches by its punctuation and its last contrast word; drop those that were taken back."""
    factor = (rules.exclamation if flags & EXCLAIMED else 1.0) * (rules.question if flags & ASKED else 1.0)
    count = start
    for match in range(start, stop):
        if matches.entries[match] >= 0:
            side = 1.0 if contrast < 0 else rules.contrast_before if match < contrast else rules.contrast_after
            matches.intensities[count] = matches.intensities[match] * factor * side
            matches.entries[count], matches.negated[count] = matches.entries[match], matches.negated[match]
            matches.starts[count], matches.stops[count] = matches.starts[match], matches.stops[match]
            count += 1
    return count


@step
def match_row(
    words: Words, first: int, stop: int, phrases: Phrases, rules: Any, units: Array, matches: Matches, count: int
) -> int:
    sentence, contrast = count, -1  # in the matches
    negator = -1  # the match of a negator that is also an entry: it counts only if it negates nothing
    verb = -1  # the match that a trailing negator would negate
    scope_end = verb_end = boosted = boostable = -1  # in the words
    boost = 1.0
    for unit in range(list_notable(words, first, stop, phrases, units)):
        at = units[unit, NOTABLE]
        node, after = units[at - first, NODE], at + units[at - first, LENGTH]
        role = phrases.roles[node]
        if role & MEANINGFUL:
            is_word = not words.flags[at] & SYMBOL
            boost = boost if at == boosted and is_word else 1.0
            if role & CONTRAST:
                contrast, scope_end, verb_end = count, -1, -1
            negates_verb = (role & TRAILING_NEGATOR) != 0 and at < verb_end
            if negates_verb:
                matches.negated[verb] = True
            trails = (role & TRAILING_INTENSIFIER) != 0 and at == boostable
            leads = (role & INTENSIFIER) != 0 and not trails
            if trails:
                boosted_match = matches.intensities[count - 1] * phrases.factors[node]
                matches.intensities[count - 1], boostable = min(boosted_match, MOST_FACTOR), after
            elif leads and role & ENTRY:
                leads = valued_word_follows(words, first, after, phrases, units)
            if role & ENTRY and (role & HOLDS_CUE or not (trails or leads)) and not negates_verb:
                negated = at < scope_end and is_word and not role & NEGATOR
                if negated and negator >= 0 and role & VALUED:
                    matches.entries[negator] = -1
                slot = unsigned(count)
                matches.entries[slot], matches.starts[slot], matches.stops[slot] = phrases.entries[node], at, after
                matches.intensities[slot], matches.negated[slot] = boost, negated
                count, boost = count + 1, 1.0
                if role & FINITE_VERB and is_word:
                    verb, verb_end = count - 1, end_of_scope(words, after, phrases, 0, rules)
                boostable = after if is_word & ((role & VALUED) != 0) else -1
            if leads:
                boost, boosted = min(boost * phrases.factors[node], MOST_FACTOR), after
            if role & CLOSING_CONTRAST:
                contrast, scope_end, verb_end = count, -1, -1
            if role & NEGATOR:
                scope_end = end_of_scope(words, after, phrases, role, rules)
                negator = count - 1 if count > sentence and matches.starts[count - 1] == at else -1
        flags = words.flags[after - 1]
        if flags & ENDS_CLAUSE:
            scope_end = verb_end = boosted = boostable = -1
            if flags & ENDS_SENTENCE:
                count = sentence = close_sentence(matches, sentence, count, contrast, flags, rules)
                contrast = -1
    return count


@kernel
def match_rows(words: Words, phrases: Phrases, packed_rules: Array, units: Array, matches: Matches) -> int:
    rules = packed_rules[0]
    count = 0
    matches.bounds[0] = 0
    for row in range(len(words.scripts)):
        first, stop = words.bounds[row], words.bounds[row + 1]
        longest_match(words, first, stop, phrases, units)
        count = match_row(words, first, stop, phrases, rules, units, matches, count)
        weight = length_weight(
            words, first, stop, weigh_repeats(words, matches, matches.bounds[row], count, rules), rules
        )
        for match in range(matches.bounds[row], count):
            value = phrases.numbers[matches.entries[match]].value
            matches.weights[match] *= weight
            matches.contributions[match] = matches.weights[match] * contribution(
                value, matches.intensities[match], matches.negated[match], rules
            )
        matches.bounds[row + 1] = count
    return count


@kernel
def unit_roles(words: Words, phrases: Phrases, units: Array, roles: Array) -> None:
    """Give each word of a single row the role of its unit."""
    longest_match(words, 0, len(roles), phrases, units)
    for at in range(len(roles)):
        roles[at] = phrases.roles[units[at, NODE]] if units[at, LENGTH] else roles[at - 1]
