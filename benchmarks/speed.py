"""Scoring speed beside other tools, as ratios from one run.

Usage: speed.py DATA_FOLDER [library] [arabic] [command] [latency] [linear]
POLARI_PYTHON names a Python that has polari, which needs its own environment (polars==0.20.30).
Slow tools are timed on the first 30,000 of the million tweets, and their rates compared.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numba
import numpy as np
import polars as pl
from common import data_folder, distinct_tweets, row, wanted
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import lexdb
from lexdb.classify.lexicon import Lexicon
from lexdb.text.scanner import Utf8

TWEETS, SLOW_TWEETS = 1_000_000, 30_000
LEXDB = [sys.executable, "-m", "lexdb"]
VADER_SCRIPT = """
import csv, sys
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
analyser = SentimentIntensityAnalyzer()
with open(sys.argv[1], newline="") as source, open(sys.argv[2], "w", newline="") as target:
    writer = csv.writer(target)
    for [text] in csv.reader(source):
        score = analyser.polarity_scores(text)["compound"]
        writer.writerow([text, score, "positive" if score >= 0.05 else "negative" if score <= -0.05 else "neutral"])
"""
POLARI_SCRIPT = """
import sys, time, polari, polars
tweets = polars.read_parquet(sys.argv[1])
start = time.perf_counter()
tweets.select(polari.get_sentiment("text", output_type="compound"))
print(len(tweets) / (time.perf_counter() - start))
"""
# The package's code is GPL, so it runs in a process of its own.
AFINN_SCRIPT = """
import sys, time, afinn, polars
texts, scorer = polars.read_parquet(sys.argv[1])["text"].to_list(), afinn.Afinn(emoticons=True)
start = time.perf_counter()
for text in texts:
    scorer.score(text)
print(len(texts) / (time.perf_counter() - start))
"""


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process(*command, repeats=1):
    return seconds(lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True), repeats)


def each(score, texts):
    return len(texts) / seconds(lambda: [score(text) for text in texts])


def fresh(name):
    """A lexicon with its tables made and its word cache empty."""
    lexicon = Lexicon(lexdb.load(name).snapshot)
    lexicon.score_text("")
    return lexicon


def cold_rate(name, texts, threads=None):
    lexica = [fresh(name) for _ in range(3)]
    return len(texts) / seconds(lambda: lexica.pop().score(texts, threads), 3)


@numba.njit(nogil=True)
def bare_pass(data, table):
    """Split on spaces, hash each word and look it up: no Unicode, no phrases, no rules."""
    key, total = np.uint64(0), 0.0
    for byte in data:
        if byte == 32:
            total += table[key >> np.uint64(48)]
            key = np.uint64(0)
        else:
            key = (key ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
    return total


def library(tweets, folder):
    from textblob import TextBlob

    def elsewhere(python, script, count):
        tweets.head(count).to_frame().write_parquet(folder / "sample.parquet")
        return float(subprocess.check_output([python, "-c", script, folder / "sample.parquet"]))

    texts, data = tweets.to_list(), Utf8.of(tweets).data
    vader = each(SentimentIntensityAnalyzer().polarity_scores, texts[:SLOW_TWEETS])
    rates = {
        "lexdb, a Polars column": cold_rate("en", tweets),
        "lexdb, a list": cold_rate("en", texts),
        "lexdb, one core": cold_rate("en", tweets, 1),
        "lexdb, one text at a time": each(fresh("en").score_text, texts[:SLOW_TWEETS]),
        "vaderSentiment": vader,
        "AFINN": elsewhere(sys.executable, AFINN_SCRIPT, SLOW_TWEETS // 10),
        "TextBlob": each(lambda text: TextBlob(text).sentiment, texts[: SLOW_TWEETS // 3]),
        "a bare compiled pass, one core": len(texts) / seconds(lambda: bare_pass(data, np.ones(1 << 16)), 3),
    }
    if python := os.environ.get("POLARI_PYTHON"):
        rates["polari"] = elsewhere(python, POLARI_SCRIPT, 200_000)
    for name, rate in rates.items():
        row(name, f"{rate:,.0f}", f"{rate / vader:.2f}")


def arabic(tweets, data):
    texts, english, warm = distinct_tweets(data, "ar", TWEETS), cold_rate("en", tweets), fresh("ar")
    cold = len(texts) / seconds(lambda: warm.score(texts))
    for name, rate in {"cold": cold, "warm": len(texts) / seconds(lambda: warm.score(texts), 3)}.items():
        row(f"Arabic, {name}", f"{rate:,.0f}", f"{rate / english:.2f} of English")


def command(tweets, folder):
    tweets.to_frame().write_csv(folder / "all.csv")
    ours = process(*LEXDB, "score", folder / "all.csv", "-o", folder / "out.csv", repeats=3)
    tweets.head(100_000).to_frame().write_csv(folder / "some.csv")
    vader = process(sys.executable, "-c", VADER_SCRIPT, folder / "some.csv", folder / "out.csv") * len(tweets) / 100_000
    row("CSV to CSV", f"{ours:.2f} s", f"{vader / ours:.1f} times a VADER script (timed on a tenth)")


def latency():
    typer, help_ = process(sys.executable, "-c", "import typer", repeats=7), process(*LEXDB, "--help", repeats=7)
    row("--help", f"{help_:.2f} s", f"{help_ / typer:.1f} times `import typer`")
    row("score --text", f"{process(*LEXDB, 'score', '--text', 'not bad', repeats=5):.2f} s", "")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "bufsize": 0}
    with subprocess.Popen([*LEXDB, "score", "-", "--format", "jsonl"], **pipes) as stream:

        def answer():
            stream.stdin.write(b'{"text": "what a good day"}\n')
            stream.stdout.readline()

        answer()
        row("a line of a live stream", f"{1000 * max(seconds(answer) for _ in range(50)):.0f} ms", "the slowest of 50")


def linear():
    lexicon = lexdb.load("en")
    for piece in ("😭", "?", "not very ", "a."):
        short, long = (seconds(lambda text=piece * count: lexicon.score_text(text), 9) for count in (10_000, 100_000))
        row(f"100,000 of {piece!r}", f"{1000 * long:.1f} ms", f"{long / short:.1f} times 10,000")


def main():
    data = data_folder()
    tweets = distinct_tweets(data, "en", TWEETS)
    lexdb.load().score(pl.Series(["compile", "جميييل"]))
    with tempfile.TemporaryDirectory() as name:
        parts = {
            "library": lambda: library(tweets, Path(name)),
            "arabic": lambda: arabic(tweets, data),
            "command": lambda: command(tweets, Path(name)),
            "latency": latency,
            "linear": linear,
        }
        for part, measure in parts.items():
            if wanted(part):
                measure()


if __name__ == "__main__":
    main()
