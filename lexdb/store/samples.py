"""Draws of tweets to label: recording a random one, and keeping all of them true when tweets are replaced."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl
import sqlalchemy as sa

from lexdb.store.connection import Session
from lexdb.store.groups import Grouping
from lexdb.store.schema import sample_frames, samples

_renumbered = sa.table("renumbered", sa.column("old_id"), sa.column("new_id"))


def draw_at_random(session: Session, by: Grouping, size: int, **keys: Any) -> None:
    """`keys` are the columns of `samples` that the whole draw shares."""
    session.sql.execute("sample/define_cells", by=by, **keys)
    session.sql.execute("sample/for_estimate", size=size, **keys)
    session.core.execute(sample_frames.delete().where(sample_frames.c.corpus == keys["corpus"]))
    session.sql.execute("sample/keep_frame", **keys)


def waiting_tweets(session: Session, corpus: str, purpose: str, draw: int | None = None) -> pl.DataFrame:
    """`tweet_id`, `id`, `text` and an empty `label`. Labelled in this order, any part of a random draw is random."""
    return session.sql.frame("sample/waiting", corpus=corpus, purpose=purpose, draw=draw)


@contextmanager
def draws_following(session: Session, corpus: str) -> Iterator[None]:
    """Tweets that the block drops and adds again keep their places in draws. The others lose them."""
    if session.sql.frame("sample/next_draw", corpus=corpus).item() == 1:
        yield
        return
    session.sql.execute("sample/start_places")
    session.sql.execute("sample/note_places", corpus=corpus, is_after=False)
    yield
    session.sql.execute("sample/note_places", corpus=corpus, is_after=True)
    session.sql.execute("sample/pair_places")
    old_id, new_id = _renumbered.c
    for table in (samples, sample_frames):
        theirs, tweet_id = table.c.corpus == corpus, table.c.tweet_id
        session.core.execute(table.delete().where(theirs, tweet_id.not_in(sa.select(old_id))))
        session.core.execute(table.update().where(theirs, tweet_id == old_id, old_id != new_id).values(tweet_id=new_id))
