"""Seeded, stratified cross-validation, in which equal texts share a fold."""

from collections.abc import Callable

import numpy as np
import polars as pl

from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError
from lexdb.model.classes import class_numbers
from lexdb.progress import progress
from lexdb.text.jit import Array


def assign_folds(text_keys: Array, classes: Array, folds: int) -> Array:
    """Each row's fold. It depends on the texts and labels, not on their order."""
    keys, groups = np.unique(text_keys, return_inverse=True)
    if not 2 <= folds <= len(keys):
        raise LexdbError(f"--folds must be from 2 to the number of distinct labelled texts, {len(keys):,}")
    group_classes = np.zeros(len(keys), np.uint8)
    np.maximum.at(group_classes, groups, classes)
    order = np.lexsort((np.random.default_rng(0).random(len(keys)), group_classes))
    group_folds = np.empty(len(keys), np.int64)
    group_folds[order] = np.arange(len(keys)) % folds
    return group_folds[groups]


def cross_validate(labelled: pl.DataFrame, folds: int, build: Callable[[pl.Series], Lexicon]) -> Array:
    """Each row's verdict from a lexicon that never saw it. `build` is handed the text keys that it must leave out."""
    assigned = assign_folds(labelled["text_key"].to_numpy(), class_numbers(labelled["label"]), folds)
    verdicts = np.empty(len(labelled), np.uint8)
    with progress("Folds", folds) as advance:
        for fold in range(folds):
            test = labelled.filter(assigned == fold)
            results = build(test["text_key"]).score(test["text"], marks=test["lang"])
            verdicts[assigned == fold] = class_numbers(results["sentiment_label"])
            advance(1)
    return verdicts
