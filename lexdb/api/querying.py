"""`sql`, and `sentiment()` for any DuckDB connection."""

import functools
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import polars as pl

from lexdb.api.base import Commands
from lexdb.errors import LexdbError
from lexdb.formats.files import PathLike, check_output
from lexdb.formats.writers import output_format, write_frames


class Querying(Commands):
    def sql(
        self, query: str, *, output: PathLike | None = None, format: str | None = None, verbatim: bool = False
    ) -> pl.DataFrame | None:
        """Run one read-only query. With `output` ("-" is standard output) its rows are streamed there."""
        if output is None:
            return pl.concat(self._rows(query))
        path = None if output == "-" else check_output(output, self.path)
        if path and path.exists() and path.name in query:
            raise LexdbError(
                f"{path}: the query reads this file, and writing here would overwrite it; choose another output"
            )
        write_frames(self._rows(query), path, output_format(path, format), verbatim)
        return None

    def register(self, connection: Any) -> None:
        """Add `sentiment(text, 'lexicon')` and `sentiment_label(text, 'lexicon')` to a DuckDB connection."""
        load = functools.cache(self.lexicon)

        def column(result: str, texts: Any, lexica: Any) -> Any:
            calls = pl.DataFrame({"text": pl.Series(texts), "lexicon": pl.Series(lexica)}).with_row_index()
            parts = [
                load(str(name)).score(group["text"], 1).select(result).with_columns(group["index"])
                for (name,), group in calls.drop_nulls("lexicon").partition_by("lexicon", as_dict=True).items()
            ]
            values = (
                calls.join(pl.concat(parts), "index", how="left", maintain_order="left")[result]
                if parts
                else calls["lexicon"]
            )
            return values.to_arrow()

        def function(result: str) -> Any:
            return lambda texts, lexica: column(result, texts, lexica)

        for name, result, kind in (
            ("sentiment", "sentiment_score", "DOUBLE"),
            ("sentiment_label", "sentiment_label", "VARCHAR"),
        ):
            connection.create_function(
                name, function(result), ["VARCHAR", "VARCHAR"], kind, type="arrow", null_handling="special"
            )

    def _rows(self, query: str) -> Iterator[pl.DataFrame]:
        import duckdb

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
                yield from arrow_frames(sql.connection.execute(query).to_arrow_reader(BATCH_ROWS))
            except (duckdb.Error, OSError) as error:
                if isinstance(error, duckdb.InterruptException):
                    raise
                if not exists and isinstance(error, duckdb.CatalogException):
                    self.store.require()
                lines = str(error).partition("\n\n")[0].splitlines()[:2]
                raise LexdbError(" ".join(lines).rpartition("LexdbError: ")[2]) from None


def _refuse_writes(statements: list[Any]) -> None:
    # A read-only connection would still let COPY and ATTACH write other files. PIVOT adds statements with no text.
    written = [statement for statement in statements if statement.query or statement is statements[-1]]
    if len(written) != 1 or written[0].type.name != "SELECT":
        raise LexdbError(
            "sql is read-only, and runs one SELECT (or DESCRIBE, SHOW, SUMMARIZE or PIVOT). Save rows with -o"
        )
