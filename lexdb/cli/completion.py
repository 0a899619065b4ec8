"""Shell completion of the store's names."""

import typer

import lexdb


def corpora(ctx: typer.Context, incomplete: str) -> list[str]:
    return sorted(_stored(ctx, "corpus"))


def lexica(ctx: typer.Context, incomplete: str) -> list[str]:
    from lexdb.builtin import BUILTIN_NAMES

    return sorted(_stored(ctx, "snapshot") if "@" in incomplete else {*BUILTIN_NAMES, *_stored(ctx, "lexicon")})


def _stored(ctx: typer.Context, kind: str) -> list[str]:
    from lexdb.api.names import stored_names

    return stored_names(lexdb.connect(ctx.params.get("db") or ctx.find_root().params.get("db")).path, kind)
