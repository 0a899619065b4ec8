"""Tokens to small word ids, for one list of terms."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lexdb.text import hashtable
from lexdb.text.hashtable import find
from lexdb.text.jit import Array, empty, kernel
from lexdb.text.language import Language
from lexdb.text.scanner import Scan, Scanner, Utf8
from lexdb.text.spelling import Speller, unmarked
from lexdb.text.tokens import ELONGATED, HAS_DIGIT, HASHTAG, PUNCTUATION, SCRIPT, SYMBOL
from lexdb.text.wildcards import STAR, Prefixes, scan_terms

UNKNOWN = 1  # the id of every word outside the vocabulary
REMOVED = -1
HASHTAG_SALT = np.uint64(0x5851F42D4C957F2D)
PREFIX_SALT = np.uint64(0x14057B7EF767814F)
MOST_CACHED_WORDS = 1_000_000  # then the cache starts again, so that an endless stream needs bounded memory
_SAME_AS_TOKENS = np.empty(0, np.int32)


class Words(NamedTuple):
    ids: Array
    flags: Array
    bounds: Array  # row r has words bounds[r]:bounds[r + 1]
    scripts: Array
    tokens: Array  # the token that each word came from; empty where they are one for one


@kernel
def look_up(keys: Array, flags: Array, table: Array, respelled: int, found: Array, missed: Array) -> int:
    """Find each token's ids. Absent tokens with a `respelled` flag are listed in `missed`, for Python to spell."""
    count = 0
    for token in range(len(keys)):
        value = find(table, keys[token] ^ HASHTAG_SALT) if flags[token] & HASHTAG else 0
        if value == 0:
            value = find(table, keys[token])
        missed[count] = token
        count += (value == 0) & ((flags[token] & respelled) != 0)
        found[token] = value if value else UNKNOWN
    return count


@kernel
def expand(found: Array, flags: Array, bounds: Array, words: Words) -> int:
    """Write out tokens that stand for no word or for two; the second id is in the high half."""
    count = 0
    words.bounds[0] = 0
    for row in range(len(bounds) - 1):
        for token in range(bounds[row], bounds[row + 1]):
            rest = max(found[token], 0)
            while rest:
                words.ids[count], words.tokens[count] = rest & 0xFFFFFFFF, token
                words.flags[count] = flags[token] & ~PUNCTUATION
                count += 1
                rest >>= 32
            if count > words.bounds[row]:
                words.flags[count - 1] |= flags[token] & PUNCTUATION
        words.bounds[row + 1] = count
    return count


class Vocabulary:
    """Numbers the forms in `terms`. Safe to share between threads.

    With `wildcards`, `harm*` is a form too, and a word that is none has the id of the longest prefix that fits.
    """

    def __init__(self, language: Language, terms: Sequence[str], wildcards: bool = False) -> None:
        self._made_from = language, terms, wildcards
        self.scanner = Scanner(language)
        scan, starred = scan_terms(self.scanner, terms) if wildcards else (self.scanner.scan(Utf8.of_few(terms)), [])
        spellings = scan.spellings()
        self.speller = Speller(language, self.scanner, spellings)
        self._respelled = ELONGATED
        if self.speller.rewrites_words:
            self._respelled |= language.profile.script_flag if language.preprocess else SCRIPT
        self._ids: dict[str, int] = {}
        self._lock = threading.Lock()
        scan.tokens.keys[starred] ^= PREFIX_SALT
        self.initial_table = self._table = self._number(scan, spellings, set(starred))
        self._keys_hashtags = False
        self._initial_count = self._count = int(np.count_nonzero(self._table[:, 1]))
        self.terms = self.encode(scan)
        if self.prefixes.ids:
            self._respelled |= SCRIPT | HAS_DIGIT
            self._keys_hashtags = any(prefix.startswith("#") for prefix in self.prefixes.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, self._made_from

    def __len__(self) -> int:
        return len(self._ids) + UNKNOWN + 1

    def encode(self, scan: Scan) -> Words:
        tokens = scan.tokens
        keys, flags = tokens.keys, tokens.flags
        if self._keys_hashtags:  # `#me*` takes "#metoo" and not "metoo", so the two are learned apart
            keys, flags = np.where(flags & HASHTAG, keys ^ HASHTAG_SALT, keys), flags & ~np.uint16(HASHTAG)
        found, missed = empty(len(tokens.keys), np.int64), empty(len(tokens.keys), np.int32)
        if count := look_up(keys, flags, self._table, self._respelled, found, missed):
            found[missed[:count]] = self._learn(scan, keys, missed[:count])
        if not self._expands:
            return Words(found, tokens.flags, tokens.bounds, tokens.scripts, _SAME_AS_TOKENS)
        most = 2 * len(found)
        ids, flags, sources = empty(most, np.int64), empty(most, np.uint16), empty(most, np.int32)
        bounds = np.empty_like(tokens.bounds)
        count = expand(found, tokens.flags, tokens.bounds, Words(ids, flags, bounds, tokens.scripts, sources))
        return Words(ids[:count], flags[:count], bounds, tokens.scripts, sources[:count])

    def covered(self) -> dict[int, list[int]]:
        """For each prefix's id, the ids of all that it stands for: itself, longer prefixes and whole words."""
        return self.prefixes.covered([*((unmarked(form), it) for form, it in self._ids.items()), *self._stemmed])

    def _number(self, scan: Scan, spellings: list[str], starred: set[int]) -> Array:
        """Give each form an id, and return the table of the spellings that lead to them."""
        tokens, speller = scan.tokens, self.speller
        for token in starred:
            spellings[token] += STAR
        alone = tokens.bounds[:-1][np.diff(tokens.bounds) == 1]
        hashtags = alone[(tokens.flags[alone] & HASHTAG) != 0]
        plain = np.setdiff1d(np.arange(len(spellings)), hashtags, assume_unique=True)
        forms: dict[int, tuple[str, ...]] = {}
        keys, flags = tokens.keys.tolist(), tokens.flags.tolist()
        for token in plain.tolist():
            if keys[token] not in forms:
                word = spellings[token]
                is_whole = not flags[token] & SYMBOL and token not in starred
                needs_speller = is_whole and (flags[token] & self._respelled or word in speller.variants)
                forms[keys[token]] = speller.forms(word) if needs_speller else (word,)
        forms |= {keys[token] ^ int(HASHTAG_SALT): ("#" + spellings[token],) for token in hashtags.tolist()}
        for word_forms in forms.values():
            for form in word_forms:
                self._ids.setdefault(form, len(self))
        tagged = set(hashtags.tolist())
        self.prefixes = Prefixes(("#" * (token in tagged) + spellings[token] for token in starred), self._ids)
        spelled = ((spellings[token], forms[keys[token]]) for token in (plain.tolist() if starred else ()))
        self._stemmed = {(word, self._ids[it[0]]) for word, it in spelled if len(it) == 1}
        standard = [*speller.variants, *(word for words in speller.variants.values() for word in words)]
        standard_keys = self.scanner.scan(Utf8.of_few(standard)).tokens.keys.tolist()
        words = dict(zip(standard_keys, standard, strict=True))
        forms = {key: speller.forms(word) for key, word in words.items()} | forms
        self._expands = speller.rewrites_words or any(len(word_forms) != 1 for word_forms in forms.values())
        values = [self._packed(word_forms, words.get(key, "")) for key, word_forms in forms.items()]
        return hashtable.new_table(np.array(list(forms), np.uint64), np.array(values))

    def _packed(self, forms: tuple[str, ...], word: str = "") -> int:
        """A prefix may fit the `word` as it was written, or its form."""
        if len(forms) == 1:
            found = self._ids.get(forms[0], 0)
            if not found and self.prefixes.ids:
                found = self.prefixes.longest(word) or (forms[0] != word and self.prefixes.longest(unmarked(forms[0])))
            return found or UNKNOWN
        return self._packed(forms[:1]) | self._packed(forms[1:]) << 32 if forms else REMOVED

    def _learn(self, scan: Scan, token_keys: Array, missed: Array) -> Array:
        keys, firsts, places = np.unique(token_keys[missed], return_index=True, return_inverse=True)
        words = scan.spellings(missed[firsts])
        with self._lock:  # the stemmer is not safe on threads either
            values = np.array([self._packed(self.speller.forms(word), word) for word in words], np.int64)
            for at in np.flatnonzero(keys != scan.tokens.keys[missed[firsts]]).tolist():
                values[at] = self.prefixes.longest("#" + words[at]) or values[at]
            if self._count > self._initial_count + MOST_CACHED_WORDS:
                self._table, self._count = self.initial_table, self._initial_count
            self._count += len(keys)
            if self._table is self.initial_table or hashtable.SLOTS_PER_ITEM * self._count > len(self._table):
                self._table = hashtable.regrown(self._table, room=len(keys) + self._count // 4)
            hashtable.insert(self._table, keys, values)
        return values[places]
