"""The commands, in the order that help shows them."""

import functools
from collections.abc import Callable
from typing import Annotated, Any

import typer

from lexdb.cli import auditing, learning, lexica, measuring, options, tweets
from lexdb.version import VERSION

app = typer.Typer(
    help="Turn tweets into sentiment lexica that you can read, query, version and cite, and score text with them.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich would triple the time that help takes
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _before(
    db: options.Db = None, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    if version:
        typer.echo(f"lexdb {VERSION}")
        raise typer.Exit
    options.shared["db"] = db


def _quiet_on_closed_pipe(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
        except BrokenPipeError:
            raise BrokenPipeError from None  # without its errno, which Typer would turn into a failure

    return run


COMMANDS: dict[str, Callable[..., None]] = {
    "ingest": tweets.ingest,
    "score": tweets.score,
    "explain": auditing.explain,
    "build": learning.build,
    "tune": learning.tune,
    "evaluate": measuring.evaluate,
    "coverage": measuring.coverage,
    "show": auditing.show,
    "edit": auditing.edit,
    "diff": auditing.diff,
    "report": auditing.report,
    "import": lexica.import_,
    "export": lexica.export,
    "list": lexica.list_,
    "sql": lexica.sql,
    "drop": lexica.drop,
    "check": lexica.check,
}
for _name, _command in COMMANDS.items():
    app.command(_name)(_quiet_on_closed_pipe(_command))
