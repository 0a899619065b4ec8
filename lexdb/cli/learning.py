"""Commands that learn from tweets."""

from typing import Annotated, Any

from typer import Argument, Option

from lexdb.cli import completion
from lexdb.cli import options as flag
from lexdb.cli.options import connect, pairs


def build(
    name: Annotated[str, Argument(help="The lexicon's name. Each build makes its next version.")],
    corpus: flag.SomeCorpora = None,
    method: Annotated[
        str | None,
        Option(help="pmi, graph, hybrid, fit, adapt, sigmoid or jaccard. By default the built-in lexicon is adapted."),
    ] = None,
    seed: flag.Seeds = None,
    tune_on: Annotated[
        list[str] | None, Option(help="A labelled corpus to tune the rules on.", autocompletion=completion.corpora)
    ] = None,
    search: Annotated[bool, Option("--search", help="Search the builder's parameters too.")] = False,
    set: flag.Set = None,
    lang: Annotated[str | None, Option(help="en or ar. By default, the corpus's.")] = None,
    credit: flag.Credit = None,
    note: flag.Note = None,
    engine: flag.Engine = "local",
    master: flag.Master = None,
    input: Annotated[list[str] | None, Option(help="For Spark: a file, folder or glob. May be repeated.")] = None,
    input_format: Annotated[str | None, Option(help="parquet or jsonl.")] = None,
    text_column: flag.TextColumn = None,
    id_column: flag.IdColumn = None,
    time_column: flag.TimeColumn = None,
    date_order: Annotated[str | None, Option(help="dmy or mdy.")] = None,
    label_column: flag.TextColumn = None,
    label_map: Annotated[str | None, Option(help="Such as 0=negative,4=positive.")] = None,
    no_labels: Annotated[bool, Option("--no-labels", help="Read no labels from --input.")] = False,
    encoding: flag.Encoding = None,
    skip_bad: flag.SkipBad = False,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Build a lexicon from corpora, or with Spark from files."""
    given: dict[str, Any] = dict(locals()) | {"set": pairs(set)}
    given |= {repeated: given[repeated] or () for repeated in ("corpus", "seed", "tune_on", "input")}
    connect(*map(given.pop, ("db", "threads", "memory_limit"))).build(**given)


def tune(
    lexicon: flag.LexiconName,
    corpus: flag.Corpora,
    name: Annotated[str | None, Option(help="Save under this name.")] = None,
    set: flag.Set = None,
    note: flag.Note = None,
    db: flag.Db = None,
) -> None:
    """Tune a lexicon's rules and thresholds on labelled tweets."""
    connect(db).tune(lexicon, corpus, name=name, set=pairs(set), note=note)
