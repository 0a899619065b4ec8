"""Dotted paths into JSON, decoded by DuckDB for a whole column of records at once.

`at`, `raw` and their kin are expressions over the frame that `decode` gives, and they name the paths that it reads.
"""

import functools
import os
from collections.abc import Iterable
from typing import Any

import polars as pl

WHOLE = ""  # the path of the record itself


def raw(path: str) -> pl.Expr:
    """The value as JSON, or null if the record has no such key."""
    return pl.col(pointer(*path.split(".")) if path else "json")


def at(*paths: str) -> pl.Expr:
    """The first of these values that is a string, a number or a boolean, as text."""
    return scalar(*map(raw, paths))


def scalar(*values: pl.Expr) -> pl.Expr:
    json = pl.coalesce(pl.when((it != "null") & ~is_nested(it)).then(it) for it in values)
    return pl.when(json.str.starts_with('"')).then(json).str.json_decode(pl.String).fill_null(json)


def has(*paths: str) -> pl.Expr:
    return pl.any_horizontal(raw(path).is_not_null() for path in paths)


def is_list(path: str) -> pl.Expr:
    return raw(path).str.starts_with("[")


def is_nested(json: Any) -> Any:
    return json.str.starts_with("{") | json.str.starts_with("[")


def pointer(*keys: str) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)


def pointers_in(expressions: Iterable[pl.Expr]) -> list[str]:
    return list(dict.fromkeys(name for it in expressions for name in it.meta.root_names()))


def decode(records: pl.Series, pointers: list[str]) -> pl.DataFrame:
    """The records as `json`, and a column of JSON for each pointer."""
    columns = {"json": records}
    if inner := [it for it in dict.fromkeys(pointers) if it != "json"]:
        # Written into the query, since binding a parameter would import pandas.
        literals = ("'" + it.replace("'", "''").replace("\0", "' || chr(0) || '") + "'" for it in inner)
        values = apply(f"json_extract(json, [{', '.join(literals)}])", records)
        columns |= values.list.to_struct(fields=inner).struct.unnest().to_dict()
    return pl.DataFrame(columns)


def items(lists: pl.Series) -> pl.DataFrame:
    """The `json` of each item in these arrays, and the `row` of its array. An empty array gives one null."""
    found = apply("json_extract(json, '$[*]')", lists).to_frame("json").with_row_index("row")
    return found.explode("json", empty_as_null=True)


def apply(sql: str, records: pl.Series) -> pl.Series:
    """An SQL expression of the column `json`, on the calling thread. Raises ValueError if a record is not JSON."""
    import duckdb

    with _database(os.getpid()).cursor() as cursor:
        try:
            result = cursor.from_arrow(records.to_frame("json").__arrow_c_stream__()).project(sql)
            return pl.DataFrame(result).to_series()
        except (duckdb.InvalidInputException, pl.exceptions.ComputeError) as error:
            raise ValueError(str(error)) from None


@functools.cache
def _database(process: int) -> Any:
    """One for each process, since a connection does not survive a fork."""
    import duckdb

    database = duckdb.connect(config={"threads": 1, "enable_external_access": False})
    return database.execute("SET enable_progress_bar = false")
