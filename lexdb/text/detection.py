"""Each text's language, as one more sum over its words: naive Bayes, with the weights in the folder `detector`."""

import functools
from importlib import resources
from importlib.resources.abc import Traversable
from typing import NamedTuple

import numpy as np

from lexdb.text import hashtable
from lexdb.text.characters import UPPER
from lexdb.text.jit import Array, empty, kernel, step, unsigned
from lexdb.text.scanner import Scan, Utf8, plain_scanner
from lexdb.text.tokens import (
    APOSTROPHE,
    CAPITALISED,
    ELONGATED,
    HAS_DIGIT,
    HASHTAG,
    IN_ARABIC,
    IN_LATIN,
    KEY_MULTIPLIER,
    SCRIPT,
    SYMBOL,
    Tokens,
    key_of,
)

ENGLISH, UNKNOWN = "en", "mis"  # the code of ISO 639 for a language that a list lacks
# The table's columns. Weights, and all the numbers below, are natural logarithms in tenths.
COMMON = (ENGLISH, "es", "fr", "de", "it", "pt")
NEIGHBOURS = ("ca", "cs", "da", "fi", "fil", "hu", "id", "nl", "no", "pl", "ro", "sv", "tr", "vi")
IN_ARABIC_SCRIPT = ("ar", "fa", "ur")
LANGUAGES = (*COMMON, *NEIGHBOURS, UNKNOWN, *IN_ARABIC_SCRIPT)
NONE = LANGUAGES.index(UNKNOWN)

HEAD_START = 38  # of the language that a text is expected in
_PRIORS = {ENGLISH: 20, "ar": 15, UNKNOWN: -20} | dict.fromkeys((*NEIGHBOURS, "fa", "ur"), -35)
TELLING = 10  # the lead with which English wins on a text's own words
# What "none of these" gets for a word of the table, by its length: any language may have a short one by chance.
BY_CHANCE = np.array([0, 72, 72, 58, 42, 20, 0])
STRANGE = 30  # and for a word that the table lacks
ENDING, ENDING_SALT = 3, np.uint64(0x2545F4914F6CDD1D)
LEAST_WORDS = 5  # for "none of these": fewer may all be slang
FAMILIAR = 40  # the weight of a word that is common in a language: one in 120,000
MOST_WORDS = 150  # so that a sum fits 16 bits

# A slot is half a line of the cache: a byte for each language, then the key. Four languages are added at a time, as the
# 16-bit lanes of one number, so a column's byte is among the even or the odd ones of its eight.
SLOT_BITS, KEY = 18, 3
LANES = np.uint64(0x00FF00FF00FF00FF)


class Found(NamedTuple):
    columns: Array  # each text's place in LANGUAGES
    told: Array  # False where only the head start made it English, or it has no words


@step
def slot_of(table: Array, key: np.uint64) -> int:
    """The key's slot, or the empty one that it would take, whose weights are all 0."""
    slot = unsigned(key >> np.uint64(64 - SLOT_BITS))
    while table[slot, KEY] != key and table[slot, KEY]:
        slot = (slot + unsigned(1)) & unsigned((1 << SLOT_BITS) - 1)
    return slot  # type: ignore[return-value]


@step
def placed(column: int, weight: int) -> np.uint64:
    """A weight in its column's byte of the number `column // 8`."""
    return np.uint64(weight) << np.uint64(16 * (column % 4) + 8 * (column // 4 % 2))


@step
def is_familiar(table: Array, slot: int, column: int) -> bool:
    return bool(table[slot, column // 8] & placed(column, 255) >= placed(column, FAMILIAR))


@kernel
def fill(table: Array, tokens: Tokens, groups: Array) -> None:
    """Each row of `tokens` is a group of words, or of endings, that have one weight in one column."""
    for row in range(len(groups)):
        column, weight, are_endings = groups[row]
        for token in range(tokens.bounds[row], tokens.bounds[row + 1]):
            key = tokens.keys[token] ^ ENDING_SALT if are_endings else tokens.keys[token]
            slot, length = slot_of(table, key), min(tokens.stops[token] - tokens.starts[token], len(BY_CHANCE) - 1)
            table[slot, KEY] = key
            table[slot, column // 8] |= placed(column, weight)
            table[slot, NONE // 8] |= placed(NONE, 0 if are_endings else BY_CHANCE[length])


@step
def add(table: Array, slot: int, share: int, sums: Array) -> None:
    for part in range(KEY):
        weights = table[slot, part]
        sums[2 * part] += (weights & LANES) * np.uint64(share)
        sums[2 * part + 1] += (weights >> np.uint64(8) & LANES) * np.uint64(share)


@step
def add_stranger(table: Array, characters: Array, start: int, stop: int, share: int, sums: Array) -> None:
    """A word that the table lacks counts by its parts if it is elided, and else by its ending."""
    for at in range(start, stop):
        if characters[at] == APOSTROPHE:
            add(table, slot_of(table, key_of(characters, start, at)), 1, sums)
            add(table, slot_of(table, key_of(characters, at + 1, stop)), share, sums)
            return
    if stop - start > ENDING:
        add(table, slot_of(table, key_of(characters, stop - ENDING, stop) ^ ENDING_SALT), share, sums)
        sums[NONE // 4] += np.uint64(share * STRANGE) << np.uint64(16 * (NONE % 4))


@step
def add_words(
    table: Array, tokens: Tokens, characters: Array, row: int, home: int, own: Array, sums: Array
) -> tuple[int, int]:
    """Twice each weight, or once for what may be a name. Counts the words ("la la la" is one), and the English ones."""
    last = before_last = KEY_MULTIPLIER
    count, english, script = 0, 0, tokens.scripts[row]
    for token in range(tokens.bounds[row], min(tokens.bounds[row + 1], tokens.bounds[row] + MOST_WORDS)):
        at = unsigned(token)
        key, flags = tokens.keys[at], tokens.flags[at]
        if flags & (SYMBOL | HASHTAG | HAS_DIGIT | SCRIPT) != script or (key == last) | (key == before_last):
            continue
        slot, stop = slot_of(table, key), tokens.stops[at]
        is_name = ((flags & CAPITALISED) != 0) & ((characters[unsigned(stop - 1)] & UPPER) == 0)
        if is_familiar(table, slot, home) or not hashtable.find(own, key):
            if table[slot, KEY]:
                add(table, slot, 2 - (is_name & (count > 0)), sums)
            elif not flags & ELONGATED:
                add_stranger(table, characters, tokens.starts[at], stop, 2 - is_name, sums)
        english += is_familiar(table, slot, 0)
        before_last, last, count = last, key, count + 1
    return count, english


@step
def is_all_own(tokens: Tokens, row: int, own: Array) -> bool:
    for token in range(tokens.bounds[row], tokens.bounds[row + 1]):
        if tokens.flags[token] & SCRIPT and not hashtable.find(own, tokens.keys[token]):
            return False
    return True


@kernel
def detect(
    table: Array, tokens: Tokens, characters: Array, home: int, priors: Array, own: Array, sums: Array, found: Found
) -> None:
    lanes = sums.view(np.uint16)
    for row in range(len(tokens.scripts)):
        script = tokens.scripts[row]
        if script not in (IN_LATIN, IN_ARABIC):
            found.columns[row], found.told[row] = NONE if script else home, script != 0
            continue
        for part in range(2 * KEY):
            sums[part] = 0
        words, english = add_words(table, tokens, characters, row, home, own, sums)
        if home != NONE and words < LEAST_WORDS:
            lanes[NONE] = 0
        elif home == NONE and 4 * english < 3 * words:  # its speakers mix in English, whose words weigh far more
            lanes[0] = 0
        first, stop = (0, NONE + 1) if script == IN_LATIN else (NONE + 1, len(priors))
        best, most, rival = first, lanes[first] + 2 * priors[first], 0
        for column in range(first + 1, stop):
            total = lanes[unsigned(column)] + 2 * priors[unsigned(column)]
            best, most = column if total > most else best, max(most, total)
            rival = max(rival, int(lanes[unsigned(column)]))
        if best != home and first <= home < stop and is_all_own(tokens, row, own):
            best = home
        found.columns[row], found.told[row] = best, best != 0 or lanes[0] >= rival + 2 * TELLING


_NO_WORDS = np.zeros((1, 2), np.int64)


class Detector:
    def __init__(self, folder: Traversable) -> None:
        groups, texts = [], []
        for column, code in enumerate(LANGUAGES):
            for group in (folder / f"{code}.txt").read_bytes().split(b"# ")[1:] if code != UNKNOWN else ():
                kind, weight, words = group.split(maxsplit=2)
                groups.append((column, round(float(weight) * 10), kind == b"endings"))
                texts.append(words)
        offsets = np.cumsum([0, *map(len, texts)])
        scan = plain_scanner().scan(Utf8(np.frombuffer(b"".join(texts), np.uint8), offsets))
        self._table = empty((KEY + 1) << SLOT_BITS, np.uint64).reshape(-1, KEY + 1)  # Arrow aligns it to the cache
        self._table.fill(0)
        fill(self._table, scan.tokens, np.array(groups))

    def find(self, scan: Scan, home: str = ENGLISH, own: Array = _NO_WORDS) -> Found:
        """`scan` is the plain scanner's. `home` has the head start.

        A text made of the words in `own` is `home`'s, and in any other the uncommon ones do not count against it.
        """
        rows = len(scan.tokens.scripts)
        found, sums = Found(np.empty(rows, np.uint8), np.empty(rows, np.bool_)), np.empty(2 * KEY, np.uint64)
        column, priors = _expecting(home)
        own = _NO_WORDS if column == NONE else own  # words that the table lacks speak for such a language
        detect(self._table, scan.tokens, scan.characters, column, priors, own, sums, found)
        return found


@functools.cache
def detector() -> Detector:
    return Detector(resources.files("lexdb.text") / "detector")


def column_of(code: str) -> int:
    return LANGUAGES.index(code) if code in LANGUAGES else NONE


@functools.cache
def _expecting(home: str) -> tuple[int, Array]:
    priors = np.array([_PRIORS.get(code, 0) for code in LANGUAGES], np.int32)
    priors[column_of(home)] = HEAD_START
    return column_of(home), priors
