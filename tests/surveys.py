"""A made-up corpus whose labels are hidden, and a coder who knows them."""

import datetime
import random

import polars as pl
from synthetic import FILLER, SEEDED

SHARES = {"big": (0.8, 0.1, 0.1), "small": (0.1, 0.1, 0.8)}


def posts(count=1200, seed=0, first=0, day=1):
    """A tenth are of the brand `small`. A post's one telling word is right three times in four."""
    chance, rows, labels = random.Random(seed), [], ["negative", "neutral", "positive"]
    for number in range(first, first + count):
        brand = "big" if number % 10 else "small"
        (truth,) = chance.choices(labels, SHARES[brand])
        looks = truth if chance.random() < 0.75 else chance.choice(labels)
        words = [*chance.sample(FILLER, 5), chance.choice(SEEDED.get(looks, ["table"]))]
        time = datetime.datetime(2024, 1, day + number % 3, number % 24)
        rows.append((str(1742000000000000001 + number), time, "the " + " ".join(words), brand, truth))
    return pl.DataFrame(rows, schema=["id", "created_at", "text", "brand", "hidden"], orient="row")


def ingest(db, rows=None, corpus="c", file="posts.csv", **options):
    rows = posts() if rows is None else rows
    rows.write_csv(file)
    db.ingest(file, corpus=corpus, no_labels=True, **options)
    return rows


def code(db, rows, corpus="c", **options):
    """Hand back the true labels of `rows`, which have `tweet_id`."""
    truth = db.sql("SELECT tweet_id, id, text, extra->>'hidden' AS label FROM tweets")
    db.label(truth.join(rows, "tweet_id", "semi"), corpus=corpus, **{"coder": "ann"} | options)


def tweets_where(db, condition):
    return db.sql(f"SELECT tweet_id FROM tweets WHERE {condition} ORDER BY tweet_id")


def negative(rows, **group):
    return rows.filter(label="negative", **group).row(0, named=True)


def true_share(rows):
    return (rows["hidden"] == "negative").mean()
