"""The kernels in their order, for one snapshot: scan, encode, match, add up. Arrays in and out."""

from typing import Any

import numpy as np
import polars as pl

from lexdb.classify.fuzzy import match_overlapping, weigh_by_jaccard
from lexdb.classify.matcher import UNIT_COLUMNS, match_rows, unit_roles
from lexdb.classify.matches import Matches
from lexdb.classify.phrases import compile_phrases
from lexdb.classify.sums import sum_rows
from lexdb.model.heads import Sums, head_of
from lexdb.model.rules import Rules
from lexdb.model.snapshot import Snapshot
from lexdb.text.jit import Array, empty
from lexdb.text.language import Language
from lexdb.text.scanner import Scan, Utf8
from lexdb.text.vocabulary import Words

_MATCH_TYPES = (np.int32, np.int32, np.int32, np.float64, np.bool_, np.float64, np.float64)
OVERLAPPING = Rules(classifier="sigmoid")


class Classifier:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.head = snapshot, head_of(snapshot.rules)
        self.language, self._kind = snapshot.language, snapshot.rules.classifier
        self.vocabulary, self._phrases = compile_phrases(snapshot)
        self._rules = snapshot.rules.packed()
        self.script = snapshot.language.profile.script_flag
        overlapping = snapshot.rules.classifier != "sum"
        self._most_matches_per_word = int(np.diff(self.vocabulary.terms.bounds).max(initial=1)) if overlapping else 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Classifier, (self.snapshot,)

    def compiled(self) -> dict[str, Any]:
        """All that scoring one text needs. Unlike the snapshot, it unpickles without Polars."""
        return {name: value for name, value in vars(self).items() if name != "snapshot"}

    def scan(self, texts: Utf8, trace: bool = False) -> Scan:
        return self.vocabulary.scanner.scan(texts, trace)

    def words(self, texts: pl.Series) -> Words:
        return self.vocabulary.encode(self.scan(Utf8.of(texts)))

    def match(self, words: Words, rules: Array | None = None) -> Matches:
        """`rules`, packed, stand in for the snapshot's while they are tuned."""
        rules = self._rules if rules is None else rules
        most = len(words.ids) * self._most_matches_per_word
        matches = Matches(*(empty(most, kind) for kind in _MATCH_TYPES), np.empty_like(words.bounds))  # type: ignore[call-arg]
        if self._kind == "sum":
            units = empty(most * UNIT_COLUMNS, np.int32).reshape(most, UNIT_COLUMNS)
            count = match_rows(words, self._phrases, rules, units, matches)
        else:
            count = match_overlapping(words, self._phrases, matches)
        if self._kind == "jaccard":
            weigh_by_jaccard(self._phrases, rules, np.zeros(len(self._phrases.numbers), np.int32), matches)
        return Matches(*(column[:count] for column in matches[:-1]), matches.bounds)  # type: ignore[call-arg]

    def add_up(self, words: Words, matches: Matches) -> Sums:
        rows = len(words.scripts)
        sums = Sums(np.empty(rows), np.empty(rows), np.empty(rows, np.int32), np.empty(rows, np.bool_))
        sum_rows(words, matches, self._phrases.numbers, self._rules, self.script, sums)
        return sums

    def subjectivity_factors(self, matches: Matches) -> Array:
        """What a unit of each match's subjectivity adds to its text's."""
        return matches.weights * (matches.intensities if self.snapshot.rules.intense_subjectivity else 1)

    def roles(self, words: Words) -> Array:
        roles = np.empty(len(words.ids), np.uint16)
        unit_roles(words, self._phrases, np.empty((len(roles), UNIT_COLUMNS), np.int32), roles)
        return roles

    def sums(self, scan: Scan) -> Sums:
        words = self.vocabulary.encode(scan)
        return self.add_up(words, self.match(words))


def row_numbers(bounds: Array) -> Array:
    """The row of each word or match."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def finder_of(terms: pl.Series, language: Language, rules: Rules = OVERLAPPING) -> Classifier:
    """Finds `terms`, which it numbers in sorted order. By default every occurrence counts, inside a longer term too."""
    return Classifier(Snapshot(pl.DataFrame({"term": terms, "value": 1.0}), language, rules))
