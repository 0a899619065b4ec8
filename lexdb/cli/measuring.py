"""Commands that measure lexica."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from lexdb.cli import completion
from lexdb.cli import options as flag
from lexdb.cli.options import Printer, connect, pairs

if TYPE_CHECKING:
    import polars as pl


def evaluate(
    corpus: flag.Corpora,
    lexicon: Annotated[
        list[str] | None,
        Option(help="A lexicon. Later ones are compared with the first.", autocompletion=completion.lexica),
    ] = None,
    method: Annotated[str | None, Option(help="Cross-validate this build method instead.")] = None,
    folds: Annotated[int, Option(help="Folds of the cross-validation.")] = 10,
    seed: flag.Seeds = None,
    set: flag.Set = None,
    errors: Annotated[bool, Option("--errors", help="List the terms behind the most mistakes instead.")] = False,
    top: Annotated[int, Option(help="How many terms --errors lists.")] = 20,
    format: flag.Format = None,
    output: flag.Output = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Measure lexica, or a build method, against labelled tweets."""
    database = connect(db, threads, memory_limit)
    printer = Printer(database, output, format, verbatim)
    rows = database.evaluate(
        corpus, lexicon or (), method=method, folds=folds, seed=seed or (), set=pairs(set), errors=errors, top=top
    )
    printer.print(_upright(rows) if printer.kind == "table" and not errors else rows)


def coverage(
    lexicon: Annotated[list[str], Argument(help="Lexica.", autocompletion=completion.lexica)],
    corpus: flag.Corpora,
    unknown: Annotated[bool, Option("--unknown", help="List the commonest words that it lacks instead.")] = False,
    top: Annotated[int, Option(help="How many words --unknown lists.")] = 50,
    format: flag.Format = None,
    output: flag.Output = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Measure how much of a corpus lexica reach."""
    database = connect(db, threads, memory_limit)
    Printer(database, output, format, verbatim).print(database.coverage(lexicon, corpus, unknown=unknown, top=top))


def _upright(rows: "pl.DataFrame") -> "pl.DataFrame":
    """Thirty figures fit a terminal as rows, and not as columns."""
    rows = rows.unique(["lexicon", "corpus"], keep="first", maintain_order=True)
    names = [f"{lexicon}\n{corpus}" for lexicon, corpus in rows.select("lexicon", "corpus").rows()]
    return rows.drop("lexicon", "corpus").transpose(include_header=True, header_name="figure", column_names=names)
