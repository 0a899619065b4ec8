"""`score` and `ingest` on platforms' JSON beside a VADER script, whole process, and their memory at ten times the size.

    python benchmarks/platforms.py DATA [--records 200000] [--platform v1 v2 jetstream reddit] [--times 10]

The inputs are the records of DATA/exports, over and over, each with a new id and a distinct real tweet for its text.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import distinct_tweets, row

TEXT, ID = "@@text@@", "@@id@@"
# As its user would write it: the whole text of each post, and a CSV of scores.
VADER_SCRIPT = """
import csv, json, sys
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

analyzer = SentimentIntensityAnalyzer()
with open(sys.argv[1], encoding="utf-8") as lines, open(sys.argv[2], "w", encoding="utf-8", newline="") as out:
    writer = csv.writer(out)
    for record in map(json.loads, lines):
        for id_, text in POSTS:
            writer.writerow([id_, text, analyzer.polarity_scores(text)["compound"]])
"""
POSTS = {
    "v1": '[(record["id_str"], record.get("extended_tweet", {}).get("full_text") or record["text"])]',
    "v2": '[(tweet["id"], tweet["text"]) for tweet in record["data"]]',
    "jetstream": '[(record["commit"]["rkey"], record["commit"]["record"]["text"])]',
    "reddit": '[(record["id"], record["body"])]',
}


def templates(exports: Path, platform: str) -> list[dict]:
    if platform == "v1":
        tweets = list(map(json.loads, (exports / "twitter-v1.jsonl").read_bytes().splitlines()))
        for tweet in tweets:
            tweet |= {"id_str": ID, "lang": "en"}
            for it in (tweet, tweet.get("retweeted_status", {})):
                it.get("extended_tweet", it)["full_text" if "extended_tweet" in it else "text"] = TEXT
        return tweets
    if platform == "v2":
        page = json.loads((exports / "twarc-v2-page.jsonl").read_bytes())
        return [page | {"data": [it | {"id": ID, "text": TEXT, "lang": "en"} for it in page["data"]]}]
    if platform == "reddit":
        return [it | {"id": ID, "body": TEXT} for it in json.loads((exports / "reddit-comments.json").read_bytes())]
    events = [it for it in json.loads((exports / "bluesky-jetstream.json").read_bytes()) if "record" in it["commit"]]
    for event in events:
        event["commit"]["rkey"] = ID
        event["commit"]["record"] |= {"text": TEXT, "langs": ["en"]}
    return events


def write_input(path: Path, data: Path, platform: str, count: int) -> None:
    lines = [json.dumps(it, separators=(",", ":")) + "\n" for it in templates(data / "exports", platform)]
    texts, ids = itertools.cycle(map(json.dumps, distinct_tweets(data, "en", count))), itertools.count(10**17)
    with path.open("w") as file:
        for line in itertools.islice(itertools.cycle(lines), max(count // lines[0].count(ID), 1)):
            for mark, values in ((f'"{TEXT}"', texts), (ID, ids)):
                if platform == "v2":
                    first, *rest = line.split(mark)
                    line = first + "".join(f"{next(values)}{piece}" for piece in rest)
                else:
                    line = line.replace(mark, str(next(values)))
            file.write(line)
        file.flush()
        os.fsync(file.fileno())  # or the disk would still be busy while the first command runs


def run(*arguments: object) -> tuple[float, float, float]:
    """Seconds, processor seconds, and peak memory in GB."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as messages:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            messages.seek(0)
            sys.exit(messages.read().decode())
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def measure(data: Path, platform: str, count: int, with_vader: bool) -> dict[str, tuple[float, ...]]:
    with tempfile.TemporaryDirectory() as name:
        posts, scores, store = (Path(name, it) for it in ("posts.jsonl", "scores.csv", "store.duckdb"))
        # In a process of its own, since a child's peak memory starts at its parent's.
        run(__file__, data, "--records", count, "--platform", platform, "--write", posts)
        found = {"size": (posts.stat().st_size / 1e6,)}
        if with_vader:
            found["VADER script"] = run("-c", VADER_SCRIPT.replace("POSTS", POSTS[platform]), posts, scores)
        found["score"] = run("-m", "lexdb", "score", posts, "-o", scores, "--db", store)
        found["ingest"] = run("-m", "lexdb", "ingest", posts, "--corpus", "posts", "--db", store)
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--platform", nargs="+", choices=POSTS, default=list(POSTS))
    parser.add_argument("--times", type=int, default=10, help="the larger size, for memory; 1 leaves it out")
    parser.add_argument("--write", type=Path, help="only write the first platform's input, to this file")
    given = parser.parse_args()
    if given.write:
        write_input(given.write, given.data, given.platform[0], given.records)
        return
    measure(given.data, given.platform[0], 100, with_vader=False)  # compiles the kernels
    row(
        "Input", "Command", "Seconds", "Processor seconds", "Times VADER", "Peak GB", f"At {given.times} times the size"
    )
    row(*["---"] * 7)
    for platform in given.platform:
        found = measure(given.data, platform, given.records, with_vader=True)
        larger = measure(given.data, platform, given.records * given.times, False) if given.times > 1 else {}
        name = f"{platform}, {given.records:,} posts, {found.pop('size')[0]:,.0f} MB"
        for command, (seconds, processor, peak) in found.items():
            later = "{0:.1f} s, {2:.2f} GB".format(*larger[command]) if command in larger else ""
            ratio = found["VADER script"][0] / seconds
            row(name, command, f"{seconds:.1f}", f"{processor:.1f}", f"{ratio:.1f}", f"{peak:.2f}", later)


if __name__ == "__main__":
    main()
