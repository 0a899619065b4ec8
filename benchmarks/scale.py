"""Ingest, build and score through the command line, at the real corpus's size and at ten times that.

    python benchmarks/scale.py DATA [--keep FOLDER]

The larger corpus is synthetic: the real tweets, and nine copies in which about every fourth word has an ending of the
copy's own. So no text repeats, a copy is no near copy of its original, and each brings as many new words as the last.
"""

import argparse
import contextlib
import json
import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

TIMES = 10
DAY_TWEETS = 100_000
PAPER_TWEETS = 103_000_000
MEMORY_LIMIT = "4GB"
ENDINGS = ["ba", "ko", "vu", "zi", "fo", "gu", "ja", "wo", "xi", "qa"]
# A plain word and the three tokens after it. Links, handles and "RT" stay as they are, so noise stays noise.
WORD_AND_THREE_MORE = r"(^|\s)([A-Za-z][a-z]+)([.,!?]*(?:(?:\s+\S+){1,3}|$))"


class Cost(NamedTuple):
    seconds: float
    memory: int
    scratch: int
    messages: str


def make_corpus(data: Path, folder: Path) -> None:
    import polars as pl

    from lexdb.text.fingerprints import fingerprints

    files = sorted((data / "corpus").glob("en_*.parquet"))
    real = pl.concat(pl.read_parquet(file, columns=["text"]) for file in files)["text"].unique(maintain_order=True)
    wordings = fingerprints(real)["wording_key"]

    def altered(ending: str, rows: int) -> pl.Series:
        texts = real.head(rows).str.replace_all(WORD_AND_THREE_MORE, f"${{1}}${{2}}{ending}${{3}}")
        still_alike = fingerprints(texts)["wording_key"] == wordings.head(rows)
        interleaved = f"z{ending} " + texts.str.replace_all(r"(\S+ +\S+ +\S+ )([^@])", f"${{1}}z{ending} ${{2}}")
        return interleaved.zip_with(still_alike, texts).alias("text")

    keys = []
    for copy in range(TIMES):
        texts = altered(ENDINGS[copy], len(real)) if copy else real
        keys.append(fingerprints(texts))
        texts.to_frame().write_parquet(folder / f"copy-{copy}.parquet")
    altered(ENDINGS[0], DAY_TWEETS).to_frame().write_parquet(folder / "day.parquet")
    sizes = [
        {"tweets": len(it), "texts": it["text_key"].n_unique(), "wordings": it["wording_key"].n_unique()}
        for it in (keys[0], pl.concat(keys))
    ]
    (folder / "sizes.json").write_text(json.dumps(sizes))


def disk_used(*folders: Path) -> int:
    total = 0
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for name in names:
                with contextlib.suppress(FileNotFoundError):
                    total += Path(parent, name).stat().st_size
    return total


def run(store: Path, *arguments: object) -> Cost:
    """One whole process. Its scratch files are measured five times a second."""
    command = [sys.executable, "-m", "lexdb", *map(str, arguments), "--db", str(store), "--memory-limit", MEMORY_LIMIT]
    sizes, ended = [0], threading.Event()
    with tempfile.TemporaryDirectory(dir=store.parent) as scratch:

        def watch() -> None:
            while not ended.wait(0.2):
                sizes.append(disk_used(Path(scratch), Path(f"{store}.tmp")))

        threading.Thread(target=watch, daemon=True).start()
        start = time.perf_counter()
        with subprocess.Popen(
            command, env=os.environ | {"TMPDIR": scratch}, stderr=subprocess.PIPE, text=True
        ) as child:
            messages = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        ended.set()
    if status:
        sys.exit(f"lexdb {arguments[0]} failed:\n{messages}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), max(sizes), messages)


def measure(files: list[Path], day: Path, folder: Path) -> tuple[dict[str, Cost], int]:
    """The cost of each step, and the store's size before the day is added."""
    with tempfile.TemporaryDirectory(dir=folder) as work:
        store = Path(work, "scale.duckdb")
        costs = {"ingest": run(store, "ingest", *files, "--corpus", "tweets")}
        costs["build"] = run(store, "build", "learned", "--corpus", "tweets", "--method", "pmi")
        costs["score"] = run(store, "score", *files, "--lexicon", "learned", "-o", Path(work, "scores.parquet"))
        size = store.stat().st_size
        costs["add a day"] = run(store, "ingest", day, "--corpus", "tweets")
    taken = ", ".join(f"{step} {cost.seconds:.1f} s" for step, cost in costs.items())
    print(f"Up to {files[-1].name}: {taken}", file=sys.stderr)
    return costs, size


def gigabytes(count: float) -> str:
    return f"{count / 1e9:.2f} GB"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |")


def report(sizes: list[dict[str, int]], costs: list[dict[str, Cost]], stores: list[int]) -> None:
    for name, size, cost in zip(("Real", "Synthetic"), sizes, costs, strict=True):
        learning = next(line for line in cost["build"].messages.splitlines() if line.startswith("Learning"))
        print("{}: {tweets:,} tweets, {texts:,} texts, {wordings:,} wordings. {}".format(name, learning, **size))
    growth = PAPER_TWEETS / sizes[1]["tweets"]
    print(f"\nA day is {DAY_TWEETS:,} tweets. The memory limit is {MEMORY_LIMIT}. Pairs are real, then synthetic.\n")
    print_row("Step", "Time", "Ratio", "Peak memory", "Peak scratch disk", "Projected to 103 million")
    print_row(*["---"] * 6)
    for step in costs[0]:
        small, large = costs[0][step], costs[1][step]
        ratio = large.seconds / small.seconds
        # Start-up flatters the ratio, so work on the whole corpus is taken to grow at least in proportion to it.
        power = max(math.log(ratio, TIMES), 0 if step == "add a day" else 1)
        scratch = large.scratch * (1 if step == "add a day" else growth)
        print_row(
            step,
            f"{small.seconds:.1f} s, {large.seconds:.1f} s",
            f"{ratio:.1f}",
            f"{gigabytes(small.memory)}, {gigabytes(large.memory)}",
            f"{gigabytes(small.scratch)}, {gigabytes(large.scratch)}",
            f"{large.seconds * growth**power:,.0f} s, {gigabytes(scratch)} of scratch",
        )
    print(f"\nStore: {', '.join(map(gigabytes, stores))}; projected, {gigabytes(stores[1] * growth)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder, with corpus/en_*.parquet")
    parser.add_argument("--keep", type=Path, help="a folder in which the generated corpus is kept, and found next time")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        folder = given.keep or Path(work)
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "sizes.json").exists():
            # In a process of its own, since a child's peak memory starts from its parent's.
            maker = multiprocessing.Process(target=make_corpus, args=(given.data, folder))
            maker.start()
            maker.join()
            if maker.exitcode:
                sys.exit("the corpus could not be made")
        copies, day = [folder / f"copy-{copy}.parquet" for copy in range(TIMES)], folder / "day.parquet"
        measure([day], day, Path(work))  # compiles the kernels
        costs, stores = zip(*(measure(files, day, Path(work)) for files in (copies[:1], copies)), strict=True)
        report(json.loads((folder / "sizes.json").read_text()), list(costs), list(stores))


if __name__ == "__main__":
    main()
