"""The names that a shell completes. It opens the store itself, to be quick and never to wait, migrate or fail."""

from contextlib import suppress
from pathlib import Path

import duckdb

from lexdb.builtin import RELEASED
from lexdb.store.runner import SETTINGS, sql_text


def known_names(path: Path, kind: str) -> list[str]:
    """Each "corpus", "lexicon" or "snapshot". Only built-ins, if the store is missing, busy or not a store."""
    rows = [row for name, version in RELEASED for row in (("lexicon", name), ("snapshot", f"{name}@{version}"))]
    with suppress(duckdb.Error), duckdb.connect(path, read_only=True, config=dict(SETTINGS)) as connection:
        rows += connection.sql(sql_text("catalogue/names")).fetchall()
    return sorted({name for its_kind, name in rows if its_kind == kind})
