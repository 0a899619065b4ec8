"""What the accuracy and speed benchmarks share."""

import sys
from pathlib import Path

import polars as pl


def data_folder() -> Path:
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} DATA_FOLDER [PART...]")
    return Path(sys.argv[1]).resolve()


def wanted(part: str) -> bool:
    return len(sys.argv) < 3 or part in sys.argv[2:]


def row(*cells: object) -> None:
    """One row of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def distinct_tweets(data: Path, lang: str, count: int) -> pl.Series:
    texts = pl.concat(pl.read_parquet(file, columns=["text"]) for file in sorted(data.glob(f"corpus/{lang}_*.parquet")))
    distinct = texts["text"].unique(maintain_order=True)
    return distinct.sample(min(count, len(distinct)), shuffle=True, seed=0).rechunk()
