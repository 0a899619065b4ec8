"""`score --corpus`, whose results are stored too."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from lexdb.api.context import Context
from lexdb.api.saving import keep
from lexdb.classify.lexicon import Lexicon, Scorer
from lexdb.errors import LexdbError
from lexdb.store.corpora import describe_corpora
from lexdb.store.runner import workspace, write_scratch


def score_corpora(db: Context, scorer: Scorer, names: list[str]) -> Iterator[pl.DataFrame]:
    with workspace(db.limits) as (_, folder):
        parts, used = list[Path](), set[str]()
        with db.store.reading() as session:
            described = describe_corpora(session, names)
            for tweets in session.sql.batches("corpus/tweets", corpora=names):
                results = scorer.score(tweets["text"], db.limits.threads, marks=tweets["lang"])
                used.update(results["sentiment_lexicon"].drop_nulls().unique())
                parts.append(folder / f"{len(parts)}.parquet")
                write_scratch(tweets.hstack(results), parts[-1])
        lexica = db.lexica([scorer] if isinstance(scorer, Lexicon) else sorted(used))
        with db.store.writing() as session:
            if describe_corpora(session, names) != described:
                raise LexdbError("the corpus changed while it was being scored; run the command again")
            for lexicon in lexica:
                if not keep(session, lexicon):
                    raise LexdbError(
                        f"{lexicon.reference} is not in this store, so scores cannot be kept under its name"
                    )
                key = {"name": lexicon.name, "version": lexicon.version, "corpora": names}
                session.sql.execute("corpus/drop_scores", **key)
                session.sql.execute("corpus/add_scores", parts=list(map(str, parts)), **key)
        for part in parts:
            yield pl.read_parquet(part, glob=False, hive_partitioning=False)
