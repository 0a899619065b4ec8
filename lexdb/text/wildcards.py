"""`harm*`: a word of a term that stands for every word which starts so."""

import bisect
import re
from collections.abc import Iterable, Sequence

import numpy as np

from lexdb.text.scanner import Scan, Scanner, Utf8
from lexdb.text.tokens import SYMBOL

STAR = "*"
# After a letter, digit or combining mark. In ":*" and "f**" the stars are part of the spelling.
_WILDCARD = re.compile(r"(?<=[^\x00-/:-@\[-`{-\x7f\s])\*(?=\s|$)")


def without_wildcards(term: str) -> str:
    return _WILDCARD.sub("", term) if STAR in term else term


def scan_terms(scanner: Scanner, terms: Sequence[str]) -> tuple[Scan, list[int]]:
    """The terms' scan, and which of its tokens are prefixes."""
    scan = scanner.scan(Utf8.of_few(map(without_wildcards, terms)))
    stars = [(row, it.start()) for row, term in enumerate(terms) if STAR in term for it in _WILDCARD.finditer(term)]
    before = np.diff(scanner.scan(Utf8.of_few(without_wildcards(terms[row][:at]) for row, at in stars)).tokens.bounds)
    rows = np.array([row for row, _ in stars], np.int64)
    tokens = (scan.tokens.bounds[rows] + before - 1)[(before > 0) & (before <= np.diff(scan.tokens.bounds)[rows])]
    return scan, tokens[scan.tokens.flags[tokens] & SYMBOL == 0].tolist()


class Prefixes:
    """Of a vocabulary's forms, those that end in a star."""

    def __init__(self, forms: Iterable[str], ids: dict[str, int]) -> None:
        self.ids = {form.removesuffix(STAR): ids[form] for form in forms}
        self._shortest = min(map(len, self.ids), default=0)
        self._lengths: dict[str, list[int]] = {}  # by their first letters, longest first
        for prefix in sorted(self.ids, key=len, reverse=True):
            if len(prefix) not in (lengths := self._lengths.setdefault(prefix[: self._shortest], [])):
                lengths.append(len(prefix))

    def longest(self, word: str) -> int:
        """The id of the longest that `word` starts with, or 0."""
        for length in self._lengths.get(word[: self._shortest], ()):
            if found := self.ids.get(word[:length]):
                return found
        return 0

    def covered(self, spelled: Iterable[tuple[str, int]]) -> dict[int, list[int]]:
        """For each prefix's id, the ids of the spellings that start with it."""
        pairs = sorted(spelled)

        def starting(prefix: str) -> list[tuple[str, int]]:
            return pairs[bisect.bisect_left(pairs, (prefix,)) : bisect.bisect_left(pairs, (prefix + "\U0010ffff",))]

        return {own: sorted({it for _, it in starting(prefix)}) for prefix, own in self.ids.items()}
