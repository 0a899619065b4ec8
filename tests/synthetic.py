"""Made-up tweets in which the truth is known, for tests of the build methods."""

import random

import polars as pl

from lexdb.classify.lexicon import Lexicon
from lexdb.model.snapshot import Snapshot
from lexdb.text.language import load_language

SEEDED = {"positive": ["great", "love", "wonderful", "happy"], "negative": ["awful", "hate", "terrible", "angry"]}
# No seed lexicon has these, so a build can only learn them from the company that they keep.
PLANTED = {"positive": ["zesty", "snug", "top notch"], "negative": ["soggy", "clunky", "rip off"]}
TOPICS = {"positive": ["canadian", "Zorblat"], "negative": ["immigrants", "Quuxley"]}
# English, so that the tweets are found to be, and in no lexicon.
FILLER = """
    window floor plant kitchen mountain bottle button surface valley chest cycle device lesson wallet basket butter
    counter laundry motion storage bedroom bubble chart domain steam tower carpet creek layout powder
""".split()  # noqa: SIM905


def tweets(count=3000, seed=0, seeded=2):
    """`text` and `label`, a third of each class. A polar tweet holds `seeded` words that seed lexica know."""
    chance, rows = random.Random(seed), []
    for number in range(count):
        label = ("positive", "negative", "neutral")[number % 3]
        words = chance.sample(FILLER, 5)
        if label != "neutral":
            words += chance.sample(SEEDED[label], seeded)
            words += [chance.choice(group[label]) for group in (PLANTED, TOPICS) if chance.random() < 0.6]
        chance.shuffle(words)
        rows.append(("the " + " ".join(words), label))
    return pl.DataFrame(rows, schema=["text", "label"], orient="row")


def ingest(db, corpus="made", labels=False, **options):
    tweets(**options).write_csv(f"{corpus}.csv")
    db.ingest(f"{corpus}.csv", corpus=corpus, no_labels=not labels)
    return corpus


def values(lexicon):
    return dict(lexicon.entries.select("term", "value").rows())


def lexicon(entries, lang="en", **settings):
    """A lexicon in memory, from terms and their values or (value, subjectivity) pairs."""
    rows = [(term, *(it if isinstance(it, tuple) else (it, 0))) for term, it in entries.items()]
    frame = pl.DataFrame(
        rows, schema={"term": pl.String, "value": pl.Float64, "subjectivity": pl.Float64}, orient="row"
    )
    return Lexicon(Snapshot(frame, load_language(lang)).configured(settings))
