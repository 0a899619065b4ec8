"""Commands that look after the store and move lexica in and out of it."""

import sys
from typing import Annotated, Any

import typer
from typer import Argument, Option

from lexdb.cli import completion
from lexdb.cli import options as flag
from lexdb.cli.options import Printer, connect, pairs
from lexdb.errors import LexdbError, quoted


def import_(
    files: Annotated[list[str], Argument(help="Lexicon files.")],
    name: Annotated[str, Option(help="The lexicon's name. Each import makes its next version.")],
    lang: flag.Lang = None,
    set: flag.Set = None,
    credit: flag.Credit = None,
    note: flag.Note = None,
    term_column: flag.TextColumn = None,
    value_column: flag.TextColumn = None,
    no_header: flag.NoHeader = False,
    encoding: flag.Encoding = None,
    input_format: flag.InputFormat = None,
    separator: flag.Separator = None,
    sheet: flag.Sheet = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
) -> None:
    """Import a lexicon from files of terms and values."""
    given: dict[str, Any] = dict(locals())
    given["set"] = pairs(set)
    connect(given.pop("db")).import_(**given)


def export(
    lexicon: flag.LexiconName,
    format: Annotated[str | None, Option(help="csv, tsv, json, jsonl, parquet, table, afinn or vader.")] = None,
    output: flag.Output = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
) -> None:
    """Write a lexicon's entries; with -o, its rules go in a JSON file beside them."""
    connect(db).export(lexicon, output or "-", format=format, verbatim=verbatim)


def list_(
    format: flag.Format = None, output: flag.Output = None, verbatim: flag.Verbatim = False, db: flag.Db = None
) -> None:
    """List corpora and lexica."""
    database = connect(db)
    printer, rows = Printer(database, output, format, verbatim), database.list()
    printer.print(rows.drop("content_hash") if printer.kind == "table" else rows)


def sql(
    query: Annotated[str, Argument(help="One SELECT. It may call sentiment(text, 'lexicon').")],
    format: flag.Format = None,
    output: flag.Output = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Run a read-only query on the store."""
    connect(db, threads, memory_limit).sql(query, output=output or "-", format=format, verbatim=verbatim)


def drop(
    lexicon: Annotated[
        str | None, Argument(help="name for every version, or name@3 for one.", autocompletion=completion.lexica)
    ] = None,
    corpus: Annotated[str | None, Option(help="Drop this corpus instead.", autocompletion=completion.corpora)] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    db: flag.Db = None,
) -> None:
    """Remove a lexicon or a corpus."""
    if not yes and (lexicon is None) != (corpus is None):
        what = f"corpus {quoted(corpus)}"
        if lexicon is not None:
            what = quoted(lexicon) if "@" in lexicon else f"every version of {quoted(lexicon)}"
        typer.echo(f"Drop {what} for good? [y/N] ", err=True, nl=False)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise LexdbError("nothing was dropped. Answer y, or add --yes")
    connect(db).drop(lexicon, corpus=corpus)


def check(format: flag.Format = None, output: flag.Output = None, db: flag.Db = None) -> None:
    """Audit the store, and verify each snapshot's hash."""
    database = connect(db)
    printer, rows = Printer(database, output, format), database.check()
    printer.print(rows)
    if failed := rows.filter(~rows["ok"])["check"].to_list():
        raise LexdbError(f"{database.path}: failed {', '.join(failed)}")
