"""Sets of labelled tweets, named by their content, so that they outlive their corpus and any change to it."""

import hashlib

import polars as pl
import sqlalchemy as sa

from lexdb.store.connection import Session
from lexdb.store.schema import category_evaluations, evaluations, lessons, row_sets


def keep_rows(session: Session, tweets: pl.DataFrame) -> str:
    """Store the `text_key` and `label` of each tweet, unless the store has that set. Returns its hash."""
    rows = tweets.select("text_key", "label").sort(pl.all())
    rows_hash = hashlib.sha256(rows.write_csv(include_header=False).encode()).hexdigest()
    if not session.core.scalar(sa.select(sa.exists().where(row_sets.c.rows_hash == rows_hash))):
        session.sql.append(row_sets.name, rows.with_columns(rows_hash=pl.lit(rows_hash, pl.Categorical)))
    return rows_hash


def drop_unused_rows(session: Session) -> None:
    users = (lessons, evaluations, category_evaluations)
    in_use = sa.union(*(sa.select(it.c.rows_hash).where(it.c.rows_hash.is_not(None)) for it in users))
    session.core.execute(row_sets.delete().where(row_sets.c.rows_hash.not_in(in_use)))
