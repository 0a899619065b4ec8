"""Spark finds and splits the files; the local engine's readers make tweets of each split."""

import itertools
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as column

from lexdb.errors import LexdbError
from lexdb.formats.rows import ReadOptions
from lexdb.formats.sources import FORMATS, Paths, Source, format_suffix
from lexdb.formats.tweets import TweetFile
from lexdb.spark.session import without_passwords
from lexdb.version import VERSION

READABLE = {"parquet": "parquet", "jsonl": "jsonl", "json": "jsonl"}
_SPLIT = "lexdb_split"


@dataclass(frozen=True)
class Split(Source):
    """A part of an input file, copied to a scratch file. `file` and `start` put splits in reading order."""

    name: str = ""
    file: int = 0
    start: int = 0

    def __str__(self) -> str:
        return f"{self.name}, from byte {self.start:,}" if self.start else self.name


@dataclass(frozen=True)
class SplitReader:
    """What an executor needs to read its share of the files of one format."""

    kind: str
    numbers: dict[str, int]  # of each file, by its location
    columns: list[str]
    options: ReadOptions
    version: str = VERSION

    def files(self, batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[Split, TweetFile]]:
        if self.version != VERSION:
            raise LexdbError(f"the driver has lexdb {self.version} and an executor {VERSION}; install one release")
        options = replace(self.options, input_format=self.kind)
        for (uri, start), parts in itertools.groupby(_by_split(batches, self.columns), lambda part: part[0]):
            with tempfile.TemporaryDirectory(prefix="lexdb-") as folder:
                name = _location(uri)
                split = Split(Path(folder, "split"), name=name, file=self.numbers[name], start=start)
                (_copy_parquet if self.kind == "parquet" else _copy_lines)((rows for _, rows in parts), split.path)
                yield split, TweetFile(split, options)


def path_names(paths: Paths) -> list[str]:
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not names or "-" in names:
        raise LexdbError("--engine spark reads files: name Parquet or JSON Lines files, folders or globs")
    return names


def read_files(spark: SparkSession, names: list[str], options: ReadOptions) -> list[tuple[DataFrame, SplitReader]]:
    """A frame for each format among the files, with the reader of its partitions."""
    if re.match(r"(?i)u(tf)?[-_ ]?(16|32)", options.encoding or ""):
        raise LexdbError(f"Spark cannot split {options.encoding} text into lines; use the local engine")
    kinds = {file: kind for name in names for file, kind in _data_files(spark, name, options.input_format).items()}
    numbers = {_location(file): number for number, file in enumerate(kinds)}
    split = column.struct("_metadata.file_path", "_metadata.file_block_start").alias(_SPLIT)
    frames = []
    for kind in dict.fromkeys(kinds.values()):
        files = [literal_path(unquote(file)) for file in kinds if kinds[file] == kind]
        if kind == "parquet":
            frame = spark.read.option("mergeSchema", True).parquet(*files).select("*", split)
        else:
            # As bytes, because Spark's own JSON reader turns broken records and bad UTF-8 into nulls without a word.
            frame = spark.read.text(files).select(column.col("value").cast("binary"), split)
        columns = frame.columns[:-1]
        numbered = frame.toDF(*(f"column_{it}" for it in range(len(columns))), _SPLIT)  # a dot in a name trips Spark
        frames.append((numbered, SplitReader(kind, numbers, columns, options)))
    return frames


def list_files(spark: SparkSession, pattern: str) -> list[str] | None:
    """The URIs of the files at a path, in the local engine's order; None if nothing is there."""
    try:
        found = spark.read.format("binaryFile").option("recursiveFileLookup", True).load(pattern).inputFiles()
    except AnalysisException as error:
        if error.getCondition() == "PATH_NOT_FOUND":
            return None
        raise
    return sorted(found, key=lambda uri: PurePosixPath(_location(uri)).parts)


def literal_path(path: str) -> str:
    """Spark takes every path for a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def record_batches(frame: pl.DataFrame, schema: pa.Schema) -> list[pa.RecordBatch]:
    """Rows in the very types that Spark was told to expect."""
    batches: list[pa.RecordBatch] = frame.select(schema.names).to_arrow().cast(schema).to_batches()
    return batches


def _data_files(spark: SparkSession, name: str, input_format: str | None) -> dict[str, str]:
    shown = without_passwords(name)
    files = list_files(spark, literal_path(name)) or list_files(spark, name)
    if files is None:
        raise LexdbError(f"{shown}: no such file")
    if not files:
        raise LexdbError(f"{shown}: Spark sees no file here. It passes over names that start with _ or a dot")
    kinds = {}
    for file in files:
        path = Path(_location(file))
        usual = FORMATS.get(format_suffix(path), "text" if format_suffix(path) == ".txt" else None)
        if len(files) > 1 and path.name.lower().startswith(("readme", "license", "licence")):
            continue
        if (kind := input_format or usual) in READABLE:
            kinds[file] = READABLE[kind]
        elif kind:
            raise LexdbError(f"{path}: --engine spark reads Parquet and JSON Lines, not {kind}; use the local engine")
    if not kinds:
        raise LexdbError(f"{shown}: no file here is named as Parquet or JSON Lines; say which with --input-format")
    return kinds


def _location(uri: str) -> str:
    """One spelling for the several that Spark has for a file."""
    parts = urlsplit(uri)
    return without_passwords(f"{parts.scheme}://{parts.netloc}") * bool(parts.netloc) + unquote(parts.path)


def _by_split(
    batches: Iterable[pa.RecordBatch], columns: list[str]
) -> Iterator[tuple[tuple[Any, ...], pa.RecordBatch]]:
    for batch in batches:
        rows, offset = batch.drop_columns(_SPLIT).rename_columns(columns), 0
        for length, split in pl.Series(batch[_SPLIT]).rle().struct.unnest().iter_rows():
            yield tuple(split.values()), rows.slice(offset, length)
            offset += length


def _copy_parquet(batches: Iterator[pa.RecordBatch], path: Any) -> None:
    first = next(batches)
    with pq.ParquetWriter(path, first.schema, compression="lz4") as writer:
        for batch in itertools.chain([first], batches):
            writer.write_batch(batch)


def _copy_lines(batches: Iterator[pa.RecordBatch], path: Any) -> None:
    with path.open("wb") as file:
        for batch in batches:
            file.write(b"\n".join(batch["value"].to_pylist()) + b"\n")
