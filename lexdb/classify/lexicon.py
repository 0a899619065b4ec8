"""A lexicon in memory, as users hold it."""

import functools
import os
import pickle
import secrets
from typing import Any
from weakref import WeakValueDictionary

import polars as pl

from lexdb import forks
from lexdb.classify.categories import Categoriser
from lexdb.classify.classifier import Classifier
from lexdb.classify.languages import language_name
from lexdb.classify.results import RESULT_SCHEMA, category_frame, category_schema, result_frame
from lexdb.classify.scorer import Scorer
from lexdb.classify.scoring import own_rows, read, taken_for
from lexdb.errors import LexdbError
from lexdb.model.heads import Sums
from lexdb.model.snapshot import Snapshot
from lexdb.text.scanner import Scan, Utf8


class Lexicon(Scorer):
    def __init__(self, snapshot: Snapshot) -> None:
        self._token = secrets.token_hex(8)
        _alive[self._token] = self
        self.snapshot = snapshot
        self.name, self.version = snapshot.provenance.name, snapshot.provenance.version
        self.reference = snapshot.provenance.reference
        self.categories = snapshot.categories.names if snapshot.categories else ()
        self.has_polarity = snapshot.has_polarity

    def __repr__(self) -> str:
        return f"<Lexicon {self.reference}: {len(self):,} entries, {self.snapshot.language.code}>"

    def __len__(self) -> int:
        return len(self.snapshot.entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._token, pickle.dumps(self.snapshot))

    @property
    def entries(self) -> pl.DataFrame:
        return self.snapshot.entries.clone()

    @property
    def content_hash(self) -> str:
        return self.snapshot.content_hash

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.snapshot.language.code,)

    @functools.cached_property
    def classifier(self) -> Classifier:
        forks.require_polars()
        return self.categoriser.classifier if self.categoriser and not self.has_polarity else Classifier(self.snapshot)

    @functools.cached_property
    def categoriser(self) -> Categoriser | None:
        return Categoriser(self.snapshot) if self.categories else None

    @property
    def schema(self) -> pl.Schema:
        if not self.categoriser:
            return RESULT_SCHEMA
        before = RESULT_SCHEMA if self.has_polarity else {"sentiment_lexicon": pl.String}
        return pl.Schema({**before, **category_schema(self.categories, self.categoriser.head.dtype)})

    def require_probabilities(self) -> None:
        if not self.snapshot.rules.sharpness:
            raise LexdbError(
                f"{self.reference} has no calibrated probabilities. They come from a fit to labels: "
                f"lexdb build NAME --corpus LABELLED --method fit --seed {self.reference}"
            )

    def _route(self, text: Utf8, lang: str | None) -> tuple["Lexicon", Scan] | None:
        scan = self.classifier.scan(text)
        return (self, scan) if lang or own_rows(self.classifier, text, scan).item() else None

    def _lacks(self) -> str:
        return f"{self.reference} reads only {language_name(self.languages[0])}"

    def languages_of(self, texts: pl.Series, marks: pl.Series | None, home: str) -> pl.Series:
        return taken_for(self.classifier, texts, marks)

    def score_batch(self, texts: pl.Series, marks: pl.Series | None, home: str, probabilities: bool) -> pl.DataFrame:
        words, matches, sums, scan = read(self.classifier, texts, marks)
        results = self.results(sums, probabilities)
        if not (categoriser := self.categoriser):
            return results
        if self.has_polarity:
            words = categoriser.classifier.vocabulary.encode(scan)
            matches = categoriser.classifier.match(words)
        added = categoriser.add_up(words, matches)
        found = category_frame(
            self.categories, added.words, added.totals, categoriser.head.decide(added), sums.readable
        )
        return (results if self.has_polarity else results.select("sentiment_lexicon")).hstack(found)

    def results(self, sums: Sums, probabilities: bool) -> pl.DataFrame:
        return result_frame(self.classifier.head.columns(sums, probabilities), self.reference)


_alive: WeakValueDictionary[str, Lexicon] = WeakValueDictionary()


def _unpickled(token: str, snapshot: bytes) -> Lexicon:
    """A forked worker uses the copy that it inherited. Lacking one it fails on use: a pool hangs on an error here."""
    if not forks.polars_is_lost:
        return Lexicon(pickle.loads(snapshot))
    return _alive[token] if token in _alive else Lexicon.__new__(Lexicon)


def _prepare_for_fork() -> None:
    for lexicon in [] if forks.polars_is_lost else list(_alive.values()):
        _ = lexicon.classifier


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_prepare_for_fork)
