"""A lexicon's verdicts as features for scikit-learn. Install it with `pip install lexdb[sklearn]`."""

import os
from typing import Any, Self

import numpy as np
import polars as pl

import lexdb
from lexdb.classify.classifier import row_numbers
from lexdb.classify.lexicon import Lexicon
from lexdb.classify.scoring import read
from lexdb.errors import LexdbError
from lexdb.model.classes import NEGATIVE, NO_CLASS, POSITIVE
from lexdb.text.jit import Array
from lexdb.text.scanner import batches

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ModuleNotFoundError as error:
    raise ImportError("lexdb.sklearn needs scikit-learn: pip install 'lexdb[sklearn]'") from error

FEATURES = (
    "score",
    "subjectivity",
    "verdict",
    "positive_matches",
    "negative_matches",
    "negated_matches",
    "positive_sum",
    "negative_sum",
    "strongest_positive",
    "strongest_negative",
)


class LexiconFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts into the columns of `FEATURES` for a polarity, and `words` and `category_NAME` for categories.

    A missing text, or one in another language, gives zeros.

    `lexicon` is a `Lexicon`, a built-in's name, or `name` or `name@3` in the store `db`. `fit` learns nothing: it
    loads the snapshot into `lexicon_`, so a fitted model needs no store, and later versions do not change it.
    """

    def __init__(self, lexicon: str | Lexicon = "en", db: str | os.PathLike[str] | None = None) -> None:
        self.lexicon = lexicon
        self.db = db

    def fit(self, X: Any, y: Any = None) -> Self:
        self.lexicon_ = lexdb.connect(self.db).lexicon(self.lexicon)
        return self

    def transform(self, X: Any) -> Array:
        """`X` is a list, array or Series of texts, or a table with one column."""
        check_is_fitted(self)
        parts = [self._features(texts) for texts in batches(_one_column(X))]
        return np.concatenate([np.empty((0, len(self.get_feature_names_out()))), *parts])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        lexicon = getattr(self, "lexicon_", None) or lexdb.connect(self.db).lexicon(self.lexicon)
        polarity = [f"sentiment_{name}" for name in FEATURES if lexicon.has_polarity]
        categories = lexicon.snapshot.categories
        return np.array([*polarity, *(["words", *categories.columns] if categories else [])], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _features(self, texts: pl.Series) -> Array:
        parts = [self._polarity(texts)] if self.lexicon_.has_polarity else []
        if categories := self.lexicon_.snapshot.categories:
            parts.append(self.lexicon_.score(texts, 1)[["words", *categories.columns]].fill_null(0).to_numpy())
        return np.hstack(parts, dtype=np.float64)

    def _polarity(self, texts: pl.Series) -> Array:
        classifier = self.lexicon_.classifier
        _, matches, sums, _ = read(classifier, texts)
        labels = classifier.head.labels(sums)
        rows = row_numbers(matches.bounds)

        def per_text(combine: np.ufunc, values: Array) -> Array:
            combined = np.zeros(len(texts))
            combine.at(combined, rows, values.astype(np.float64))
            return combined

        above, below = np.maximum(matches.contributions, 0), np.minimum(matches.contributions, 0)
        features = np.column_stack(
            [
                sums.scores,
                sums.subjectivities,
                (labels == POSITIVE).astype(np.int8) - (labels == NEGATIVE),
                *(per_text(np.add, it) for it in (above > 0, below < 0, matches.negated, above, below)),
                per_text(np.maximum, above),
                per_text(np.minimum, below),
            ]
        )
        features[labels == NO_CLASS] = 0
        return features


def _one_column(texts: Any) -> Any:
    shape: tuple[int, ...] = getattr(texts, "shape", ())
    if len(shape) < 2:
        return texts
    if shape[1:] != (1,):
        raise LexdbError(f"LexiconFeatures takes one column of texts, not {shape[1]}; pick it with a ColumnTransformer")
    return np.asarray(texts, object)[:, 0]
