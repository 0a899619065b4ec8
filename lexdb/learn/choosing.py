"""Choosing the texts whose labels will teach a lexicon most."""

import polars as pl

from lexdb.classify.scorer import Scorer
from lexdb.store.runner import Sql

POOL = 20_000


def most_instructive(sql: Sql, pool: pl.DataFrame, scorer: Scorer, size: int) -> pl.DataFrame:
    """`tweet_id`, `stratum` and `position` of up to `size` rows of `pool`, which is in random order."""
    scores = scorer.score_stored(pool, None)["sentiment_score"]
    doubtful = pool.with_columns(doubt=scores.abs()).drop_nulls("doubt").sort("doubt", maintain_order=True)
    return doubtful.head(size).select("tweet_id", "stratum").with_row_index("position", 1)
