"""How often a tweet's language is found, with no language column, and what finding it costs.

Usage: detection.py DATA_FOLDER [found] [speed]
"""

import time
import timeit
from collections import Counter
from pathlib import Path

import polars as pl
from common import data_folder, distinct_tweets, row, wanted

import lexdb
from lexdb.classify.languages import counted_languages, find_languages
from lexdb.classify.lexicon import Lexicon
from lexdb.formats.posts.tweet_file import TweetFile
from lexdb.formats.reading import ReadOptions
from lexdb.formats.sources import Source
from lexdb.text import detection

TESTS = {
    "semeval/twitter-201?test-A.tsv": "en",
    "english/kaggle-tse-test.parquet": "en",
    "english/vader-tweets.parquet": "en",
    "airline/test.csv": "en",
    **{f"languages/umsab-{code}-test.parquet": code for code in ("es", "fr", "it", "pt", "de")},
    "arabic/marsa-test.parquet": "ar",
    "arabic/arsarcasm-v2-test.csv": "ar",
    **{f"languages/afrisenti-{code}-test.parquet": detection.UNKNOWN for code in ("sw", "ha")},
}


def found(data):
    row("Test", "Tweets", "Language", "Found alone", "Found in its file", "Alone, the rest")
    router = lexdb.load()
    for pattern, code in TESTS.items():
        files = (TweetFile(Source(it), ReadOptions()) for it in sorted(data.glob(pattern)))
        texts = pl.concat(columns.texts(rows.frame) for it in files for rows, columns in it.for_scoring()).drop_nulls()
        alone, together = find_languages(texts), find_languages(texts, None, router.home_of(texts, None))
        rest = counted_languages(dict(Counter(alone.filter(alone != code)).most_common(3)))
        shares = ((alone == code).mean(), (together == code).mean())
        row(pattern, f"{len(texts):,}", code, *(f"{it:.2%}" for it in shares), rest)


def least(work, repeats):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeats))


def speed(data):
    """Processor time on one thread, the least of several runs."""
    texts, english = distinct_tweets(data, "en", 100_000), lexdb.load("en")
    scorers = {"en, detection off": Lexicon(english.snapshot.configured({"detection": False})), "en": english}
    row("", "A column, tweets a second", "score_text, microseconds")
    for name, scorer in (scorers | {"no lexicon named": lexdb.load()}).items():
        column = least(lambda it=scorer: it.score(texts, 1), 7)
        few = least(lambda it=scorer: [it.score_text(text) for text in texts[:1000]], 7)
        row(name, f"{len(texts) / column:,.0f}", f"{few * 1000:.0f}")
    folder = Path(detection.__file__).with_name("detector")
    row("Loading the table", f"{least(lambda: detection.Detector(folder), 5) * 1000:.0f} ms")


if __name__ == "__main__":
    for part in filter(lambda it: wanted(it.__name__), (found, speed)):
        part(data_folder())
