"""Commands that take text in."""

from typing import Annotated, Any

from typer import Argument, Option

from lexdb.cli import completion
from lexdb.cli import options as flag
from lexdb.cli.options import connect


def ingest(
    files: Annotated[list[str], Argument(help="Files, folders or globs; - is standard input.")],
    corpus: Annotated[str, Option(help="The corpus to add them to.", autocompletion=completion.corpora)],
    lang: flag.Lang = None,
    label_column: flag.TextColumn = None,
    label_map: Annotated[str | None, Option(help="Such as 0=negative,4=positive.")] = None,
    no_labels: Annotated[bool, Option("--no-labels", help="Read no labels.")] = False,
    replace: Annotated[bool, Option("--replace", help="Replace a file's earlier rows and labels.")] = False,
    append: Annotated[bool, Option("--append", help="Keep both versions of a row that has changed.")] = False,
    text_column: flag.TextColumn = None,
    id_column: flag.IdColumn = None,
    time_column: flag.TimeColumn = None,
    date_order: Annotated[str | None, Option(help="dmy, mdy or ymd.")] = None,
    no_header: flag.NoHeader = False,
    encoding: flag.Encoding = None,
    input_format: flag.InputFormat = None,
    separator: flag.Separator = None,
    sheet: flag.Sheet = None,
    skip_bad: flag.SkipBad = False,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Add files of tweets to a corpus."""
    given = dict(locals())
    connect(*map(given.pop, ("db", "threads", "memory_limit"))).ingest(**given)


def score(
    files: Annotated[list[str] | None, Argument(help="Files, folders or globs; - is standard input.")] = None,
    text: Annotated[list[str] | None, Option(help="A text to score. May be repeated.")] = None,
    corpus: Annotated[
        list[str] | None,
        Option(help="A corpus to score; its scores are stored too.", autocompletion=completion.corpora),
    ] = None,
    lexicon: flag.OneLexicon = None,
    engine: flag.Engine = "local",
    master: flag.Master = None,
    text_column: flag.TextColumn = None,
    id_column: flag.IdColumn = None,
    time_column: flag.TimeColumn = None,
    no_header: flag.NoHeader = False,
    encoding: flag.Encoding = None,
    input_format: flag.InputFormat = None,
    separator: flag.Separator = None,
    sheet: flag.Sheet = None,
    skip_bad: flag.SkipBad = False,
    format: flag.Format = None,
    output: flag.Output = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Score files, standard input, a text or a corpus."""
    given: dict[str, Any] = dict(locals())
    given.update(files=files or None, text=text or None, corpus=corpus or None, output=output or "-")
    connect(*map(given.pop, ("db", "threads", "memory_limit"))).score(**given)
