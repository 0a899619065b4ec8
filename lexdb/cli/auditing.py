"""Commands that show why a lexicon says what it says, and mend it."""

import sys
from typing import Annotated

from typer import Argument, Option

from lexdb.cli import completion
from lexdb.cli import options as flag
from lexdb.cli.display import PartsPrinter, print_highlighted
from lexdb.cli.options import Printer, connect, pairs

Part = Annotated[str | None, Option(help="Print this table alone, as rows.")]


def explain(
    text: Annotated[str, Argument(help="The text.")],
    lexicon: flag.OneLexicon = None,
    format: flag.Format = None,
    output: flag.Output = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
) -> None:
    """Show the matches behind a text's score."""
    database = connect(db)
    printer, scorer = Printer(database, output, format, verbatim), database.load(lexicon).lexicon_for(text)
    rows = database.explain(text, scorer)
    if printer.kind == "table" and printer.path is None and sys.stdout.isatty():
        print_highlighted(scorer.highlight(text), scorer.score_text(text))
    printer.print(rows)


def show(
    lexicon: flag.LexiconName,
    term: Annotated[str | None, Argument(help="A word, phrase or emoji to give the evidence for.")] = None,
    corpus: Annotated[
        list[str] | None,
        Option(
            help="Where to look for the term; by default, the lexicon's corpora.", autocompletion=completion.corpora
        ),
    ] = None,
    top: Annotated[int, Option(help="How many entries, neighbours or tweets to list.")] = 10,
    part: Part = None,
    format: flag.Format = None,
    output: flag.Output = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Describe a lexicon, or give the evidence for one term."""
    database = connect(db, threads, memory_limit)
    printer = PartsPrinter(database, output, format, verbatim, part)
    printer.print_parts(database.show(lexicon, term, corpus=corpus or (), top=top))


def edit(
    lexicon: flag.LexiconName,
    term: Annotated[list[str] | None, Option(metavar="TERM=VALUE", help="Add or change an entry.")] = None,
    remove: Annotated[list[str] | None, Option(metavar="TERM", help="Remove an entry.")] = None,
    from_: Annotated[list[str] | None, Option("--from", metavar="FILE", help="Add or change a file's entries.")] = None,
    negator: Annotated[list[str] | None, Option(metavar="WORD", help="Add a negator.")] = None,
    contrast: Annotated[list[str] | None, Option(metavar="WORD", help='Add a word that acts like "but".')] = None,
    intensifier: Annotated[list[str] | None, Option(metavar="WORD=FACTOR", help="Add or change one.")] = None,
    trailing_intensifier: Annotated[
        list[str] | None, Option(metavar="WORD=FACTOR", help="The same, for one that follows its entry.")
    ] = None,
    stopword: Annotated[list[str] | None, Option(metavar="WORD", help="Add a stop word.")] = None,
    remove_cue: Annotated[list[str] | None, Option(metavar="WORD", help="Take a word off those five lists.")] = None,
    set: flag.Set = None,
    name: Annotated[str | None, Option(help="Save under this name.")] = None,
    note: flag.Note = None,
    encoding: flag.Encoding = None,
    separator: flag.Separator = None,
    sheet: flag.Sheet = None,
    db: flag.Db = None,
) -> None:
    """Make the next version, with entries, cue words or rules changed. Each change's flag may be repeated."""
    given = {key: value for key, value in locals().items() if value is not None}
    for key in given.keys() & {"term", "intensifier", "trailing_intensifier", "set"}:
        given[key] = pairs(given[key], "--" + key.replace("_", "-"))
    connect(given.pop("db", None)).edit(**given)


def diff(
    old: flag.LexiconName,
    new: flag.LexiconName,
    corpus: flag.SomeCorpora = None,
    part: Part = None,
    format: flag.Format = None,
    output: flag.Output = None,
    verbatim: flag.Verbatim = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Compare two lexica; with --corpus, by the tweets whose label changes too."""
    database = connect(db, threads, memory_limit)
    printer = PartsPrinter(database, output, format, verbatim, part if corpus else part or "changes")
    printer.print_parts(database.diff(old, new, corpus=corpus or ()), most_rows=15)


def report(
    lexicon: flag.LexiconName,
    output: Annotated[str, Option("--output", "-o", help="The HTML file to write.")],
    corpus: flag.SomeCorpora = None,
    by: Annotated[str | None, Option(metavar="COLUMN", help="Group the tweets by this column.")] = None,
    compare: Annotated[
        list[str] | None, Option(metavar="GROUP", help="Give twice, to explain their gap. By default, the two largest.")
    ] = None,
    no_tweets: Annotated[bool, Option("--no-tweets", help="Quote no tweet.")] = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Write a report with charts, as one HTML page that works offline."""
    database = connect(db, threads, memory_limit)
    database.report(lexicon, corpus or (), by=by, compare=compare or (), no_tweets=no_tweets, output=output)
