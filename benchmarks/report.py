"""The time and size of a report on a large corpus, beside the time that scoring it takes.

python benchmarks/report.py --db STORE --corpus NAME [--lexicon en]

The corpus is copied with made-up times, groups and labels, so that every section is drawn. The store is only read.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import lexdb

FURNISHED = """
SELECT
    text,
    TIMESTAMP '2025-01-01' + to_minutes(tweet_id % 525600) AS created_at,
    'brand ' || tweet_id % 7 AS brand,
    ['negative', 'neutral', 'positive'][tweet_id % 3 + 1] AS label
FROM tweets WHERE corpus = '{corpus}' LIMIT {tweets}
"""


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "lexdb", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db")
    parser.add_argument("--corpus", required=True)
    parser.add_argument("--lexicon", default="en", help="a built-in lexicon")
    parser.add_argument("--tweets", type=int, default=1_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tweets, store, page = (Path(folder, name) for name in ("tweets.parquet", "store.duckdb", "report.html"))
        query = FURNISHED.format(corpus=given.corpus.replace("'", "''"), tweets=given.tweets)
        lexdb.connect(given.db).sql(query, output=tweets)
        copy = lexdb.connect(store)
        copy.ingest(tweets, corpus="big")
        count = copy.sql("SELECT count(*) FROM tweets").item()
        scoring = seconds("score", tweets, "--lexicon", given.lexicon, "-o", Path(folder, "scores.parquet"))
        report = seconds("report", given.lexicon, "--corpus", "big", "--by", "brand", "-o", page, "--db", store)
        megabytes = page.stat().st_size / 1e6
        print(f"{count:,} tweets: report in {report:.1f} s ({report / scoring:.1f} times scoring), {megabytes:.2f} MB")


if __name__ == "__main__":
    main()
