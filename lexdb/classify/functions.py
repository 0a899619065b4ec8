"""`sentiment()` and `sentiment_label()`, as vectorised functions of a DuckDB connection."""

import secrets
import threading
from collections.abc import Callable
from typing import Any

import polars as pl

from lexdb.classify.lexicon import Lexicon
from lexdb.classify.results import RESULT_SCHEMA

FUNCTIONS = {"sentiment": ("sentiment_score", "DOUBLE"), "sentiment_label": ("sentiment_label", "VARCHAR")}


def add_functions(connection: Any, load: Callable[[str], Lexicon]) -> None:
    """Each lexicon is loaded once, so every row of a query meets the same version."""
    loaded: dict[str, Lexicon] = {}
    loading = threading.Lock()

    def lexicon(name: str) -> Lexicon:
        with loading:
            if name not in loaded:
                loaded[name] = load(name)
            return loaded[name]

    def function(result: str) -> Callable[[Any, Any, Any], Any]:
        def run(texts: Any, names: Any, marks: Any) -> Any:
            return _results(lexicon, pl.Series(texts), pl.Series(names), pl.Series(marks), result).to_arrow()

        return run

    for name, (result, kind) in FUNCTIONS.items():
        # A function's name is shared by every connection to a database; a temporary macro is this one's own.
        unique = f"lexdb_{name}_{secrets.token_hex(6)}"
        connection.create_function(
            unique, function(result), ["VARCHAR"] * 3, kind, type="arrow", null_handling="special"
        )
        forms = (
            f"(text, lexicon) AS {unique}(text, lexicon, NULL), (text, lexicon, lang) AS {unique}(text, lexicon, lang)"
        )
        connection.execute(f"CREATE OR REPLACE TEMP MACRO {name}{forms}")


def _results(
    lexicon: Callable[[str], Lexicon], texts: pl.Series, names: pl.Series, marks: pl.Series, result: str
) -> pl.Series:
    if len(names) and names.eq_missing(names[0]).all() and names[0] is not None:
        return lexicon(names[0]).score(texts, 1, marks=marks)[result]
    results = pl.Series(dtype=RESULT_SCHEMA[result]).extend_constant(None, len(texts))
    for name in names.drop_nulls().unique():
        rows = (names == name).arg_true()
        results.scatter(rows, lexicon(name).score(texts.gather(rows), 1, marks=marks.gather(rows))[result])
    return results
