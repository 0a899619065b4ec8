"""A lexicon in memory, as users hold it."""

import functools
import os
import pickle
import secrets
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, overload
from weakref import WeakValueDictionary

import polars as pl

from lexdb import forks
from lexdb.classify.classifier import Classifier
from lexdb.classify.explanation import Span, explain, reason, spans
from lexdb.classify.results import RESULT_SCHEMA, result_frame
from lexdb.classify.scoring import in_languages, read
from lexdb.errors import LexdbError
from lexdb.model.classes import LABELS, NO_CLASS
from lexdb.model.heads import Sums
from lexdb.model.snapshot import Snapshot
from lexdb.resources import Resources, in_parallel
from lexdb.text.scanner import BATCH_ROWS, Utf8, as_text, batches, is_pandas, text_series


class Sentiment(NamedTuple):
    score: float
    label: str
    subjectivity: float
    matches: int
    lexicon: str


class Scorer(ABC):
    """Scores columns of text: one lexicon, or one for each script."""

    def __init__(self) -> None:
        self._token = secrets.token_hex(8)
        _alive[self._token] = self

    @abstractmethod
    def score_batch(self, texts: pl.Series, probabilities: bool = False) -> pl.DataFrame: ...

    @abstractmethod
    def lexicon_for(self, text: str) -> "Lexicon": ...

    @property
    @abstractmethod
    def languages(self) -> tuple[str, ...]: ...

    @abstractmethod
    def prepare(self) -> None:
        """Do now all that `score_text` would leave until it is first needed."""

    def require_probabilities(self) -> None:  # noqa: B027
        """Among several lexica, one that has none leaves them empty."""

    @overload
    def score(
        self,
        texts: pl.Series | list[Any],
        threads: int | None = None,
        *,
        marks: Any = None,
        probabilities: bool = False,
    ) -> pl.DataFrame: ...
    @overload
    def score(
        self, texts: Any, threads: int | None = None, *, marks: Any = None, probabilities: bool = False
    ) -> Any: ...
    def score(self, texts: Any, threads: int | None = None, *, marks: Any = None, probabilities: bool = False) -> Any:
        """A row of results for each text: a Polars frame, or for a pandas Series a pandas frame with its index.

        `marks` is a column of the source's language marks. A text that is marked as another language is not scored.
        """
        forks.require_polars()
        if probabilities:
            self.require_probabilities()
        marks = marks if marks is None or isinstance(marks, pl.Series) else text_series(marks)
        read_texts = texts if marks is None else in_languages(text_series(texts), marks, self.languages)
        few = hasattr(texts, "__len__") and len(texts) <= BATCH_ROWS
        score_batch = functools.partial(self.score_batch, probabilities=probabilities)
        frames = list(in_parallel(score_batch, batches(read_texts), 1 if few else Resources.of(threads).threads))
        results = frames[0] if len(frames) == 1 else pl.concat(frames, rechunk=False)
        return results.to_pandas().set_axis(texts.index) if is_pandas(texts, "Series") else results

    def score_text(self, text: str | None) -> Sentiment | None:
        """One text, without the cost of a frame. None if it is missing, or in a script that is not read."""
        if type(text) is not str and (text := as_text(text)) is None:
            return None
        lexicon = self.lexicon_for(text)
        classifier = lexicon.classifier
        sums = classifier.sums(classifier.scan(Utf8.of_few((text,))))
        if (label := classifier.head.labels(sums).item()) == NO_CLASS:
            return None
        score, subjectivity, matches = sums.scores.item(), sums.subjectivities.item(), sums.matches.item()
        return Sentiment(score, LABELS[label], subjectivity, matches, lexicon.reference)

    def explain(self, text: str | None) -> pl.DataFrame:
        """One row for each match; the contributions add up to the score."""
        forks.require_polars()
        text = as_text(text) or ""
        return explain(self.lexicon_for(text).classifier, text)

    def reason(self, text: str | None) -> str:
        """Why the text's score gives it its label, in a sentence."""
        text = as_text(text) or ""
        return reason(self.lexicon_for(text).classifier, text)

    def highlight(self, text: str | None) -> list[Span]:
        """The text cut into pieces, each with the part that it played."""
        text = as_text(text) or ""
        return spans(self.lexicon_for(text).classifier, text)

    def expression(self, column: str | pl.Expr) -> pl.Expr:
        """A Polars expression that gives a struct of the result columns."""
        texts = pl.col(column) if isinstance(column, str) else column
        results = pl.Struct(RESULT_SCHEMA)
        return texts.map_batches(lambda it: self.score(it).to_struct(), results, is_elementwise=True).alias("sentiment")


class Lexicon(Scorer):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.snapshot = snapshot
        self.name, self.version = snapshot.provenance.name, snapshot.provenance.version
        self.reference = snapshot.provenance.reference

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
        return Classifier(self.snapshot)

    def require_probabilities(self) -> None:
        if not self.snapshot.rules.sharpness:
            raise LexdbError(
                f"{self.reference} has no calibrated probabilities. They come from a fit to labels: "
                f"lexdb build NAME --corpus LABELLED --method fit --seed {self.reference}"
            )

    def prepare(self) -> None:
        _ = self.classifier

    def lexicon_for(self, text: str) -> "Lexicon":
        return self

    def score_batch(self, texts: pl.Series, probabilities: bool = False) -> pl.DataFrame:
        return self.results(read(self.classifier, texts).sums, probabilities)

    def results(self, sums: Sums, probabilities: bool) -> pl.DataFrame:
        return result_frame(self.classifier.head.columns(sums, probabilities), self.reference)


_alive: WeakValueDictionary[str, Scorer] = WeakValueDictionary()


def _unpickled(token: str, snapshot: bytes) -> Scorer:
    """A forked worker uses the copy that it inherited. Lacking one it fails on use: a pool hangs on an error here."""
    if not forks.polars_is_lost:
        return Lexicon(pickle.loads(snapshot))
    return _alive[token] if token in _alive else Lexicon.__new__(Lexicon)


def _prepare_for_fork() -> None:
    for scorer in [] if forks.polars_is_lost else list(_alive.values()):
        scorer.prepare()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_prepare_for_fork)
