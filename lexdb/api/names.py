"""The names that a shell completes. It opens the store itself, to be quick and never to wait, migrate or fail."""

from pathlib import Path

import duckdb

from lexdb.store.runner import SETTINGS, sql_text


def stored_names(path: Path, kind: str) -> list[str]:
    """Each "corpus", "lexicon" or "snapshot" of the store; none if it is missing, busy or not a store."""
    try:
        with duckdb.connect(path, read_only=True, config=dict(SETTINGS)) as connection:
            return [
                name for its_kind, name in connection.sql(sql_text("catalogue/names")).fetchall() if its_kind == kind
            ]
    except duckdb.Error:
        return []
