"""Output that is more than rows: a coloured sentence, and results of several tables."""

import json
import sys
from typing import TYPE_CHECKING

from lexdb.cli.options import Printer
from lexdb.errors import LexdbError, harmless, listed, quoted
from lexdb.progress import log

if TYPE_CHECKING:
    import polars as pl

    from lexdb.api.database import Database
    from lexdb.classify.explanation import Span
    from lexdb.classify.lexicon import Sentiment

_STYLES = {
    **{"positive": "bold green", "negative": "bold red", "neutral": "bold"},
    **{"intensifier": "yellow", "negator": "magenta", "contrast": "cyan", "": ""},
}


def print_highlighted(spans: "list[Span]", sentiment: "Sentiment | None") -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False)
    console.print(Text.assemble(*((harmless(it.text), _STYLES[it.part] + " underline" * it.negated) for it in spans)))
    if sentiment:
        verdict = (f"{sentiment.label} {round(sentiment.score, 4):+g}", _STYLES[sentiment.label])
        console.print(Text.assemble(verdict, (f" by {sentiment.lexicon}\n", "dim")))


class PartsPrinter(Printer):
    """Several named tables: a page to read, one JSON object, or in the other formats one table."""

    def __init__(self, database: "Database", output: str | None, format: str | None, verbatim: bool, part: str | None):
        as_page = format is None and part is None and output in (None, "-")
        super().__init__(database, output, "table" if as_page else format, verbatim)
        self._part = part

    def print_parts(self, parts: "dict[str, pl.DataFrame]", most_rows: int | None = None) -> None:
        from lexdb.formats.output.writers import destination, write_all

        if self._part is not None:
            if self._part not in parts:
                raise LexdbError(f"--part: there is no {quoted(self._part)} here. Choose from {listed(parts)}")
            self.print(parts[self._part])
        elif self.kind == "json":
            whole = {name: json.loads(rows.write_json()) for name, rows in parts.items()}
            with destination(self.path) as file:
                write_all(file, json.dumps(whole).encode() + b"\n")
        elif self.kind == "table" and self.path is None:
            for name, rows in parts.items():
                self._print_section(name, rows, most_rows)
        else:
            first, *others = parts
            self.print(parts[first])
            if others:
                log.info("That is the %s table; --part gives %s", quoted(first), listed(others))

    def _print_section(self, name: str, rows: "pl.DataFrame", most_rows: int | None) -> None:
        shown = rows[:most_rows]
        if name == "about":  # plain lines, so that a hash or a citation can be copied whole
            _say("\n".join(f"{fact:<12}" + value.replace("\n", "\n" + " " * 12) for fact, value in rows.rows()))
        elif rows.is_empty():
            _say(f"{name.capitalize()}: none")
        else:
            cut = f" (first {len(shown)} of {len(rows):,}; --part {name} gives all)"
            _say(name.capitalize() + (cut if len(shown) < len(rows) else ""))
            self.print(shown.select(column.name for column in shown if column.null_count() < len(shown)))
        _say("")


def _say(line: str) -> None:
    # As bytes, like the tables, so that the two stay in order and in one encoding.
    sys.stdout.buffer.write(harmless(line).encode() + b"\n")
