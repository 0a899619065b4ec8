"""Sends each text to the lexicon of its language."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import polars as pl

from lexdb import forks
from lexdb.classify.classifier import Classifier
from lexdb.classify.languages import HEAD_ROWS, Languages, find_languages, home_language, told_languages
from lexdb.classify.lexicon import Lexicon
from lexdb.classify.results import PROBABILITY_SCHEMA, RESULT_SCHEMA
from lexdb.classify.scorer import Scorer
from lexdb.errors import LexdbError
from lexdb.text.detection import ENGLISH, LANGUAGES, detector
from lexdb.text.scanner import Scan, Utf8, plain_scanner, text_series


class ByLanguage(Scorer):
    """A lexicon is loaded, by its language's code, when a text first needs it."""

    routes = True

    def __init__(self, load: Callable[[str], Lexicon], codes: Iterable[str]) -> None:
        self._load, self._codes = load, tuple(codes)
        self._fetched: dict[str, Lexicon] = {}

    @property
    def languages(self) -> tuple[str, ...]:
        return self._codes

    def home_of(self, texts: Any, marks: pl.Series | None) -> str:
        if len(texts) < 2:
            return ENGLISH
        head = text_series(texts[:HEAD_ROWS])
        return home_language(Counter(told_languages(head, None if marks is None else marks[:HEAD_ROWS])))

    def languages_of(self, texts: pl.Series, marks: pl.Series | None, home: str) -> pl.Series:
        return find_languages(texts, marks, home)

    def _route(self, text: Utf8, lang: str | None) -> tuple[Lexicon, Scan] | None:
        scan = plain_scanner().scan(text)
        code = lang or LANGUAGES[detector().find(scan).columns.item()]
        if code not in self._codes:
            return None
        classifier = (lexicon := self._lexicon(code)).classifier
        return lexicon, scan if classifier.vocabulary.scanner.is_plain else classifier.scan(text)

    def _lexicon(self, code: str) -> Lexicon:
        """A forked worker that lacks it has it compiled elsewhere, so that a fork need not load every language."""
        if code in self._fetched:
            return self._fetched[code]
        try:
            return self._load(code)
        except LexdbError:
            if not forks.polars_is_lost:
                raise
        lexicon, classifier = Lexicon.__new__(Lexicon), Classifier.__new__(Classifier)
        lexicon.reference, compiled = forks.in_new_process(_compiled, self._load, code)
        vars(classifier).update(compiled)
        lexicon.classifier, self._fetched[code] = classifier, lexicon
        return lexicon

    def _lacks(self) -> str:
        return "no built-in lexicon reads that language"

    def score_batch(self, texts: pl.Series, marks: pl.Series | None, home: str, probabilities: bool) -> pl.DataFrame:
        """The scan that tells the languages also serves a lexicon that scans alike, so English is scanned once."""
        scan = plain_scanner().scan(Utf8.of(texts))
        codes, places = Languages(LANGUAGES, detector().find(scan, home).columns).marked(marks)
        if texts.null_count():
            places = np.where(texts.is_null().to_numpy(), len(codes), places)
        counts = np.bincount(places)[: len(codes)]
        parts, order, taken = list[pl.DataFrame](), np.full(len(texts), -1), 0  # -1 is the unscored row
        for place in (it for it in np.argsort(-counts)[: np.count_nonzero(counts)] if codes[it] in self._codes):
            lexicon, its_own = self._load(codes[place]), places == place
            classifier = lexicon.classifier
            if 2 * counts[place] > len(texts) and classifier.vocabulary.scanner.is_plain:
                rows, sums = np.arange(len(texts)), classifier.sums(scan)
                sums.readable[:] &= its_own
            else:
                rows = np.flatnonzero(its_own)
                sums = classifier.sums(classifier.scan(Utf8.of(texts.gather(rows))))
            parts.append(lexicon.results(sums, probabilities))
            order[rows], taken = np.arange(taken, taken + len(rows)), taken + len(rows)
        if len(parts) == 1 and taken == len(texts):
            return parts[0]
        return pl.concat([*parts, _unscored_row(probabilities)])[order]


@functools.cache
def _unscored_row(probabilities: bool) -> pl.DataFrame:
    return pl.DataFrame(schema=RESULT_SCHEMA | (PROBABILITY_SCHEMA if probabilities else {})).clear(1)


def _compiled(load: Callable[[str], Lexicon], code: str) -> tuple[str, dict[str, Any]]:
    return load(code).reference, load(code).classifier.compiled()
