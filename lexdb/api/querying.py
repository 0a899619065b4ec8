"""`sql`, and `sentiment()` for any DuckDB connection."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import polars as pl

from lexdb.api.base import Commands, parse_reference
from lexdb.builtin import is_builtin
from lexdb.classify.functions import add_functions
from lexdb.classify.lexicon import Lexicon
from lexdb.errors import LexdbError
from lexdb.formats.output.paths import PathLike, check_output
from lexdb.formats.output.writers import output_format, write_frames

_PIVOT_STEPS = ("CREATE", "SET", "TRANSACTION")


class Querying(Commands):
    def sql(
        self, query: str, *, output: PathLike | None = None, format: str | None = None, verbatim: bool = False
    ) -> pl.DataFrame | None:
        """Run one read-only query. With `output` ("-" is standard output) its rows are streamed there."""
        if output is None:
            return pl.concat(self._rows(query, printing=False), how="vertical_relaxed")
        path = None if output == "-" else check_output(output, self.path)
        if path and path.exists() and path.name in query:
            raise LexdbError(
                f"{path}: the query reads this file, and writing here would overwrite it; choose another output"
            )
        kind = output_format(path, format)
        write_frames(self._rows(query, printing=kind != "parquet"), path, kind, verbatim)
        return None

    def register(self, connection: Any) -> None:
        """Add `sentiment(text, 'lexicon')` and `sentiment_label(text, 'lexicon')` to a DuckDB connection.

        A name keeps the version that it had when a query first used it. Register again to take up newer ones.
        """
        from lexdb.store.borrowed import BorrowedStore
        from lexdb.store.snapshots import read_snapshot

        borrowed = BorrowedStore.find(connection, self.path)

        def load(reference: str) -> Lexicon:
            name, version = parse_reference(reference)
            if borrowed is None or (is_builtin(name, version)):
                return self.lexicon(reference)
            with borrowed.reading() as session:
                return Lexicon(read_snapshot(session, name, version))

        add_functions(connection, load)

    def _rows(self, query: str, printing: bool) -> Iterator[pl.DataFrame]:
        import duckdb

        from lexdb.formats.output.query_results import result_frames, with_holdable_types
        from lexdb.store.runner import BATCH_ROWS, arrow_frames, workspace

        with ExitStack() as held:
            exists = self.store.exists()
            sql = (
                held.enter_context(self.store.reading()).sql
                if exists
                else held.enter_context(workspace(self.limits))[0]
            )
            try:
                _refuse_writes(sql.connection.extract_statements(query))
                self.register(sql.connection)
                relation = sql.connection.sql(query)
                batches = arrow_frames(with_holdable_types(relation, printing).to_arrow_reader(BATCH_ROWS))
                yield from result_frames(batches, relation.columns)
            except (duckdb.Error, OSError) as error:
                if isinstance(error, duckdb.InterruptException):
                    raise
                if not exists and isinstance(error, duckdb.CatalogException):
                    self.store.require()
                lines = str(error).partition("\n\n")[0].splitlines()[:2]
                raise LexdbError(" ".join(lines).rpartition("LexdbError: ")[2]) from None


def _refuse_writes(statements: list[Any]) -> None:
    # A read-only connection would still let COPY and ATTACH write other files. PIVOT adds statements with no text.
    kinds = [it.type.name for it in statements if it.query or it.type.name not in _PIVOT_STEPS]
    if kinds != ["SELECT"]:
        raise LexdbError(
            "sql is read-only, and runs one SELECT (or DESCRIBE, SHOW, SUMMARIZE or PIVOT). Save rows with -o"
        )
