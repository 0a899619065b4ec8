"""Commands that show why a lexicon says what it says."""

from typing import Annotated

from typer import Argument

from lexdb.cli import options as flag
from lexdb.cli.options import Printer, connect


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
    Printer(database, output, format, verbatim).print(database.explain(text, lexicon))
