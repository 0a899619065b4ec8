"""Small corpora and lexica, put into a store in one line."""

from pathlib import Path

import polars as pl

EXAMPLES = Path(__file__).parent.parent / "examples"


def corpus(db, name="c", **columns):
    pl.DataFrame(columns).write_ndjson(f"{name}.jsonl")
    db.ingest(f"{name}.jsonl", corpus=name)
    return name


def lexicon(db, values, name="small", subjectivity=0.0, **options):
    entries = {"term": list(values), "value": [float(it) for it in values.values()], "subjectivity": subjectivity}
    pl.DataFrame(entries).write_parquet(f"{name}.parquet")
    return db.import_(f"{name}.parquet", name, middle=0, **options)


def examples(db, name="c", file="tweets.csv", **options):
    db.ingest(EXAMPLES / file, corpus=name, **options)
    return pl.read_csv(EXAMPLES / file)
