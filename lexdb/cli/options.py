"""Flags that several commands share, and printing rows."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import lexdb
from lexdb.cli import completion
from lexdb.errors import LexdbError, quoted

if TYPE_CHECKING:
    import polars as pl

    from lexdb.api.database import Database


Db = Annotated[str | None, Option("--db", help="The store; else $LEXDB_DB, else ./lexdb.duckdb.")]
Threads = Annotated[int | None, Option(help="Threads to use; all cores by default.")]
MemoryLimit = Annotated[str | None, Option(help="Such as 4GB. Past it, work spills to disk.")]

Format = Annotated[
    str | None,
    Option(help="table, csv, tsv, json, jsonl, parquet or xlsx. A table on a terminal, else CSV."),
]
Output = Annotated[str | None, Option("--output", "-o", help="A file; its suffix gives the format.")]
Verbatim = Annotated[bool, Option("--verbatim", help="Add or remove no apostrophes before formulas in CSV and TSV.")]

TextColumn = Annotated[str | None, Option(help="A name, or a number from 1.")]
IdColumn = Annotated[str | None, Option(help="A name, a number from 1, or none.")]
TimeColumn = IdColumn
NoHeader = Annotated[bool, Option("--no-header", help="The first row is data.")]
Encoding = Annotated[str | None, Option(help="Such as utf-16, cp1252 or cp1256. UTF-8 by default.")]
InputFormat = Annotated[str | None, Option(help="csv, tsv, json, jsonl, parquet, xlsx or text.")]
Separator = Annotated[str | None, Option(help="One character, or tab.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Go on past broken records.")]

_CORPUS = Option("--corpus", help="A corpus. May be repeated.", autocompletion=completion.corpora)
Corpora = Annotated[list[str], _CORPUS]
SomeCorpora = Annotated[list[str] | None, _CORPUS]
LexiconName = Annotated[str, Argument(help="name or name@3.", autocompletion=completion.lexica)]
OneLexicon = Annotated[
    str | None,
    Option(
        "--lexicon",
        help="name or name@3. By default en or ar, by each text's script.",
        autocompletion=completion.lexica,
    ),
]
Seeds = Annotated[
    list[str] | None,
    Option("--seed", help="A lexicon to learn from. May be repeated.", autocompletion=completion.lexica),
]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A rule or parameter. May be repeated.")]
Lang = Annotated[str | None, Option(help="en or ar. By default, found from the script.")]
Credit = Annotated[str | None, Option(help="Whose data it rests on; kept in the snapshot.")]
Note = Annotated[str | None, Option(help="A note to keep with the version.")]
Engine = Annotated[str, Option(help="local, or spark for files that Spark can reach.")]
Master = Annotated[str | None, Option(help="Spark's master URL.")]

# Flags given before the command's name.
shared: dict[str, Any] = {}


def connect(db: str | None, threads: int | None = None, memory_limit: str | None = None) -> "Database":
    return lexdb.connect(db or shared.get("db"), threads=threads, memory_limit=memory_limit)


def pairs(assignments: list[str] | None, flag: str = "--set") -> dict[str, str]:
    """KEY=VALUE flags. The last = parts them, since a term may hold one."""
    parts = [assignment.rpartition("=") for assignment in assignments or ()]
    for key, _, value in parts:
        if not key.strip():
            raise LexdbError(f"{flag} takes KEY=VALUE, not {quoted(value)}")
    return {key.strip(): value for key, _, value in parts}


class Printer:
    """Made before a command's work, so that a bad output is refused before anything is stored."""

    def __init__(self, database: "Database", output: str | None, format: str | None, verbatim: bool = False) -> None:
        from lexdb.formats.output.paths import check_output
        from lexdb.formats.output.writers import output_format

        self.path: Path | None = None if output in (None, "-") else check_output(output, database.path)
        self.kind, self._verbatim = output_format(self.path, format), verbatim

    def print(self, rows: "pl.DataFrame") -> None:
        from lexdb.formats.output.writers import write_frames

        write_frames([rows], self.path, self.kind, self._verbatim)
