"""Figures from confusion matrices: rows are the three true classes, columns the verdicts and "unscored"."""

from typing import Any

import numpy as np
import polars as pl

from lexdb.model.classes import LABELS, NEGATIVE, POSITIVE
from lexdb.store.runner import Sql
from lexdb.text.jit import Array

RESAMPLES = 2000
INTERVAL = (2.5, 97.5)


def confusion(sql: Sql, truth: Array, verdicts: Array) -> Array:
    cells = sql.frame("evaluate/confusion", judged=pl.DataFrame({"truth": truth, "verdict": verdicts}))
    matrix = np.zeros((3, 4), np.int64)
    matrix[cells["truth"].to_numpy(), cells["verdict"].to_numpy()] = cells["tweets"].to_numpy()
    return matrix


def class_figures(matrix: Array) -> tuple[Array, Array, Array, Array]:
    """Precision, recall, F1 and support of each class, for one matrix or a stack of them."""
    right = np.diagonal(matrix, axis1=-2, axis2=-1)
    support, called = matrix.sum(axis=-1), matrix.sum(axis=-2)[..., :3]
    return (
        right / np.maximum(called, 1),
        right / np.maximum(support, 1),
        2 * right / np.maximum(support + called, 1),
        support,
    )


def f1_weighted(matrix: Array) -> Any:
    _, _, f1, support = class_figures(matrix)
    return (f1 * support).sum(axis=-1) / support.sum(axis=-1)


def quick_f1(truth: Array, verdicts: Array) -> float:
    """For searches, which try thousands of settings and keep no result."""
    return float(f1_weighted(np.bincount(truth * 4 + verdicts, minlength=12).reshape(3, 4)))


def figures(matrix: Array) -> dict[str, Any]:
    """Means are over the classes that the corpus has, so in a two-class corpus "neutral" is simply wrong."""
    precision, recall, f1, support = class_figures(matrix)
    tweets, present = int(support.sum()), support > 0
    low, high = np.percentile(f1_weighted(_resampled(matrix)), INTERVAL)
    row: dict[str, Any] = {
        "tweets": tweets,
        "f1_weighted": float(f1_weighted(matrix)),
        "f1_macro": float(f1[present].mean()),
        "f1_pn": float(f1[[NEGATIVE, POSITIVE]].mean()),
        "recall_macro": float(recall[present].mean()),
        "precision_weighted": float(precision @ support / tweets),
        "accuracy": float(np.trace(matrix) / tweets),
        "f1_weighted_low": float(low),
        "f1_weighted_high": float(high),
    }
    for index, label in enumerate(LABELS):
        named = {"precision": precision, "recall": recall, "f1": f1}
        row |= {f"{name}_{label}": float(it[index]) if present[index] else None for name, it in named.items()}
    for index, label in enumerate(LABELS):
        row |= {
            f"{label}_as_{verdict}": int(it) for verdict, it in zip((*LABELS, "unscored"), matrix[index], strict=True)
        }
    return row


def difference(truth: Array, baseline: Array, verdicts: Array) -> dict[str, float]:
    """How far `verdicts` beat `baseline` in weighted F1, with a paired bootstrap interval."""
    joint = np.bincount((truth * 4 + baseline) * 4 + verdicts, minlength=48).reshape(3, 4, 4)

    def gain(tables: Array) -> Any:
        return f1_weighted(tables.sum(axis=-2)) - f1_weighted(tables.sum(axis=-1))

    low, high = np.percentile(gain(_resampled(joint)), INTERVAL)
    return {"difference": float(gain(joint)), "difference_low": float(low), "difference_high": float(high)}


def _resampled(table: Array) -> Array:
    # Drawing tweets with replacement is the same as one multinomial draw over the table's cells.
    draws = np.random.default_rng(0).multinomial(table.sum(), table.ravel() / table.sum(), RESAMPLES)
    return draws.reshape(RESAMPLES, *table.shape)
