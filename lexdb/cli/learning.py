"""Commands that learn from tweets."""

from typing import Annotated

from typer import Argument, Option

from lexdb.cli import options as flag
from lexdb.cli.options import connect, pairs


def build(
    name: Annotated[str, Argument(help="The lexicon's name. Each build makes its next version.")],
    corpus: flag.Corpora,
    method: Annotated[
        str | None,
        Option(help="pmi, graph, hybrid, fit, adapt, sigmoid or jaccard. By default the built-in lexicon is adapted."),
    ] = None,
    seed: flag.Seeds = None,
    tune_on: Annotated[list[str] | None, Option(help="A labelled corpus to tune the rules on.")] = None,
    search: Annotated[bool, Option("--search", help="Search the builder's parameters too.")] = False,
    set: flag.Set = None,
    lang: Annotated[str | None, Option(help="en or ar. By default, the corpus's.")] = None,
    credit: flag.Credit = None,
    note: flag.Note = None,
    db: flag.Db = None,
    threads: flag.Threads = None,
    memory_limit: flag.MemoryLimit = None,
) -> None:
    """Build a lexicon from corpora."""
    connect(db, threads, memory_limit).build(
        name,
        corpus,
        method=method,
        seed=seed or (),
        tune_on=tune_on or (),
        search=search,
        set=pairs(set),
        lang=lang,
        credit=credit,
        note=note,
    )


def tune(
    lexicon: Annotated[str, Argument(help="name or name@3.")],
    corpus: flag.Corpora,
    name: Annotated[str | None, Option(help="Save under this name.")] = None,
    set: flag.Set = None,
    note: flag.Note = None,
    db: flag.Db = None,
) -> None:
    """Tune a lexicon's rules and thresholds on labelled tweets."""
    connect(db).tune(lexicon, corpus, name=name, set=pairs(set), note=note)
