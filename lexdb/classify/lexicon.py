"""A lexicon in memory, as users hold it."""

import functools
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import polars as pl

from lexdb.classify.classifier import Classifier
from lexdb.classify.explanation import Span, explain, spans
from lexdb.classify.results import RESULT_SCHEMA, result_frame
from lexdb.classify.rules import LABELS, UNSCORED
from lexdb.classify.snapshot import Snapshot
from lexdb.resources import Resources, in_parallel
from lexdb.text.jit import Array
from lexdb.text.scanner import BATCH_ROWS, Utf8, batches


class Sentiment(NamedTuple):
    score: float
    label: str
    subjectivity: float
    matches: int
    lexicon: str


class Scorer(ABC):
    """Scores columns of text: one lexicon, or one for each script."""

    @abstractmethod
    def score_batch(self, texts: pl.Series) -> pl.DataFrame: ...

    @abstractmethod
    def lexicon_for(self, text: str) -> "Lexicon": ...

    @property
    @abstractmethod
    def languages(self) -> tuple[str, ...]: ...

    def score(self, texts: Any, threads: int | None = None) -> pl.DataFrame:
        """One row of results for each text in a list or a Polars or pandas Series. None gives an empty row."""
        few = hasattr(texts, "__len__") and len(texts) <= BATCH_ROWS
        frames = list(in_parallel(self.score_batch, batches(texts), 1 if few else Resources.of(threads).threads))
        return frames[0] if len(frames) == 1 else pl.concat(frames, rechunk=False)

    def score_text(self, text: str) -> Sentiment | None:
        """One text, without the cost of a frame. None if it is in a script that the lexicon does not read."""
        lexicon = self.lexicon_for(text)
        classifier = lexicon.classifier
        scores, subjectivities, matches, labels = classifier.verdicts(classifier.scan(Utf8.of_few((text,))))
        if (label := labels.item()) == UNSCORED:
            return None
        return Sentiment(scores.item(), LABELS[label], subjectivities.item(), matches.item(), lexicon.reference)

    def explain(self, text: str) -> pl.DataFrame:
        """One row for each match; the contributions add up to the score."""
        return explain(self.lexicon_for(text).classifier, text)

    def highlight(self, text: str) -> list[Span]:
        """The text cut into pieces, each with the part that it played."""
        return spans(self.lexicon_for(text).classifier, text)

    def expression(self, column: str | pl.Expr) -> pl.Expr:
        """A Polars expression that gives a struct of the result columns."""
        texts = pl.col(column) if isinstance(column, str) else column
        results = pl.Struct(RESULT_SCHEMA)
        return texts.map_batches(lambda it: self.score(it).to_struct(), results, is_elementwise=True).alias("sentiment")


class Lexicon(Scorer):
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.name, self.version = snapshot.provenance.name, snapshot.provenance.version
        self.reference = snapshot.provenance.reference

    def __repr__(self) -> str:
        return f"<Lexicon {self.reference}: {len(self):,} entries, {self.snapshot.language.code}>"

    def __len__(self) -> int:
        return len(self.snapshot.entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.snapshot,)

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
        return Classifier(self.snapshot)

    def lexicon_for(self, text: str) -> "Lexicon":
        return self

    def score_batch(self, texts: pl.Series) -> pl.DataFrame:
        return self.score_with_scripts(texts)[0]

    def score_with_scripts(self, texts: pl.Series) -> tuple[pl.DataFrame, Array]:
        scan = self.classifier.scan(Utf8.of(texts))
        verdicts = self.classifier.verdicts(scan)
        if texts.null_count():
            verdicts.labels[texts.is_null().to_numpy()] = UNSCORED
        return result_frame(verdicts, self.reference), scan.tokens.scripts
