"""The accuracy of `en`, and of adapting it. Usage: english.py DATA_FOLDER [semeval] [airline] [2013-only]"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import data_folder, row, wanted
from sklearn.metrics import f1_score
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import lexdb

TESTS = [f"{year}test" for year in range(2013, 2017)]


def f1(db, corpora, lexicon):
    return db.evaluate(corpora, lexicon)["f1_weighted"].to_list()


def vader_f1(db, corpus):
    """vaderSentiment itself, with its authors' thresholds."""
    tweets, analyser = db.sql(f"SELECT text, label FROM tweets WHERE corpus = '{corpus}'"), SentimentIntensityAnalyzer()
    scores = np.array([analyser.polarity_scores(text)["compound"] for text in tweets["text"]])
    verdicts = np.select([scores >= 0.05, scores <= -0.05], ["positive", "negative"], "neutral")
    return float(f1_score(tweets["label"], verdicts, average="weighted"))


def semeval_row(name, figures):
    row(name, *figures, float(np.mean(figures)))


def airline(db, data, folder):
    train = data / "airline" / "train.csv"
    db.ingest(data / "airline" / "test.csv", "airline")
    row("vaderSentiment", vader_f1(db, "airline"))
    row("en", *f1(db, "airline", "en"))
    db.ingest(train, "unlabelled", no_labels=True)
    row("adapted without labels", *f1(db, "airline", db.build("adapted", "unlabelled")))
    tweets = pl.read_csv(train, infer_schema=False).sample(fraction=1, shuffle=True, seed=0)
    for labels in (100, 500, 2000, len(tweets)):
        tweets.head(labels).write_csv(folder / f"{labels}.csv")
        db.ingest(folder / f"{labels}.csv", f"labelled{labels}")
        row(f"fitted to {labels:,} labels", *f1(db, "airline", db.build("fitted", f"labelled{labels}")))


def main():
    data = data_folder()
    with tempfile.TemporaryDirectory() as folder, lexdb.connect(Path(folder, "english.duckdb")) as db:
        for name in (*TESTS, "2013train"):
            db.ingest(data / "semeval" / f"twitter-{name}-A.tsv", name)
        if wanted("semeval"):
            semeval_row("vaderSentiment", [vader_f1(db, name) for name in TESTS])
            semeval_row("en", f1(db, TESTS, "en"))
        if wanted("airline"):
            airline(db, data, Path(folder))
        if wanted("2013-only"):
            db.ingest(data / "corpus" / "en_*.parquet", "corpus", no_labels=True)
            semeval_row("fit to 2013train", f1(db, TESTS, db.build("fit", ["corpus", "2013train"], method="fit")))


if __name__ == "__main__":
    main()
