"""Shell completion of the names of corpora and lexica."""

from typing import TYPE_CHECKING

import typer

import lexdb
from lexdb.deferred import deferred

if TYPE_CHECKING:
    from lexdb.api import names
else:
    names = deferred("lexdb.api.names")


def corpora(ctx: typer.Context, incomplete: str) -> list[str]:
    return _names(ctx, "corpus")


def lexica(ctx: typer.Context, incomplete: str) -> list[str]:
    return _names(ctx, "snapshot" if "@" in incomplete else "lexicon")


def _names(ctx: typer.Context, kind: str) -> list[str]:
    return names.known_names(lexdb.connect(ctx.params.get("db") or ctx.find_root().params.get("db")).path, kind)
