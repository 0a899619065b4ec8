"""Each file goes whole to one task, where the local engine's reader reads it. Spark parses nothing."""

import functools
import itertools
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as column
from pyspark.sql.pandas.types import from_arrow_schema

from lexdb.errors import LexdbError
from lexdb.formats.sources import STDIN, Paths, Source, files_of_posts, find_sources, long_posts_of
from lexdb.spark.session import hadoop_path, without_passwords
from lexdb.version import VERSION

TASKS_A_CORE = 4
# Spark's text reader is the one that streams a file of any size. So set, it gives every byte but the line feeds.
_RAW = {
    "lineSep": "\n",
    "io.compression.codecs": "org.apache.hadoop.io.compress.PassthroughCodec",
    "ignoreCorruptFiles": "false",
    "ignoreMissingFiles": "false",
}
# The suffix of the files that are left packed. Hadoop's shaded jars have the option under the longer name.
_PASSED_THROUGH = ("io.compress.passthrough.extension", "org.apache.hadoop.shaded.io.compress.passthrough.extension")


@dataclass(frozen=True)
class InputFile(Source):
    """`uri` is set if Spark has to fetch it, and `number` is its place in reading order."""

    name: str = ""
    uri: str = ""
    size: int = 0
    number: int = 0

    def __str__(self) -> str:
        return self.name


Work = Callable[[InputFile], Iterable[pa.RecordBatch]]


def path_names(paths: Paths) -> list[str]:
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not names or STDIN in names:
        raise LexdbError("--engine spark reads files: name files, folders or globs")
    return names


def map_files(spark: SparkSession, names: list[str], work: Work, schema: pa.Schema) -> DataFrame:
    """The rows that `work` makes of each file, in no order."""
    found = (file for name in names for file in _find(spark, name))
    at_hand, fetched = list[InputFile](), defaultdict[str, list[InputFile]](list)
    for number, file in enumerate(found):
        (fetched[Path(file.name).suffix] if file.size else at_hand).append(replace(file, number=number))
    tasks = min(len(at_hand), TASKS_A_CORE * spark.sparkContext.defaultParallelism) or 1
    frames = [(spark.range(len(at_hand), numPartitions=tasks), functools.partial(_opened, at_hand))]
    frames += [(_lines(spark, files, suffix), functools.partial(_fetched, files)) for suffix, files in fetched.items()]
    parts = (
        frame.mapInArrow(functools.partial(_task, VERSION, files, work), from_arrow_schema(schema))
        for frame, files in frames
    )
    return functools.reduce(DataFrame.unionByName, parts)


def record_batches(frame: pl.DataFrame, schema: pa.Schema) -> list[pa.RecordBatch]:
    """Rows in the very types that Spark was told to expect."""
    batches: list[pa.RecordBatch] = frame.select(schema.names).to_arrow().cast(schema).to_batches()
    return batches


def _find(spark: SparkSession, name: str) -> Iterator[InputFile]:
    shown, (storage, path) = without_passwords(name), hadoop_path(spark, name)
    if storage.getUri().getScheme() == "file" and not name.startswith("file:"):
        for source in find_sources(name):
            if not (source.path and source.rereadable):
                raise source.error("--engine spark cannot read a pipe; name a file")
            yield InputFile(source.path.absolute(), name=str(source))
        return
    if "**" in name:
        raise LexdbError(f"{shown}: Spark's globs have no **; name the folder, or put a * for each level")
    matches = [storage.getFileStatus(path)] if storage.exists(path) else storage.globStatus(path) or []
    # As in a shell, a wildcard matches no name that starts with a dot.
    hidden = f"{path.makeQualified(storage)}".count("/.")
    matches = [it for it in matches if f"{it.getPath()}".count("/.") <= hidden]
    if not matches:
        raise LexdbError(f"{shown}: no such file")
    for match in sorted(matches, key=_place):
        listing, files = storage.listFiles(match.getPath(), True), {}
        while listing.hasNext():
            file = listing.next()
            files[_place(file)] = file
        for place in files_of_posts(_place(match), files) if match.isDirectory() else files:
            notes = long_posts_of(place)
            if notes and storage.exists(files[place].getPath().getParent().suffix(f"/{notes.name}")):
                raise LexdbError(f"{shown}: an archive's tweets need the {notes.name} beside them; give a local path")
            uri = f"{files[place].getPath().toUri()}"
            yield InputFile(place, name=without_passwords(unquote(uri)), uri=uri, size=files[place].getLen())


def _place(status: Any) -> Path:
    return Path(status.getPath().toUri().getPath())


def _location(uri: str) -> tuple[str, str]:
    """One spelling for the several that Spark has for a file."""
    parts = urlsplit(uri)
    return unquote(parts.netloc), unquote(parts.path)


def _lines(spark: SparkSession, files: list[InputFile], suffix: str) -> DataFrame:
    """A partition for each file, given the session's settings."""
    paths = {re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", unquote(it.uri)) for it in files}  # Spark takes any path for a glob
    frame = spark.read.options(**_RAW, **dict.fromkeys(_PASSED_THROUGH, suffix or ".")).text(sorted(paths))
    seen = set(map(_location, frame.inputFiles()))
    if hidden := [file for file in files if _location(file.uri) not in seen]:
        raise hidden[0].error("Spark hides this file, as it does any whose name starts with _ or a dot; rename it")
    return frame.select(column.col("value").cast("binary"), "_metadata.file_path")


def _task(
    version: str,
    files: Callable[[Iterable[pa.RecordBatch]], Iterator[InputFile]],
    work: Work,
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    if version != VERSION:
        raise LexdbError(f"the driver has lexdb {version} and an executor {VERSION}; install one release")
    for file in files(batches):
        yield from work(file)


def _opened(files: list[InputFile], batches: Iterable[pa.RecordBatch]) -> Iterator[InputFile]:
    for file in (files[index] for batch in batches for index in batch["id"].to_pylist()):
        yield from _copy([file], ()) if file.uri else [file]  # Spark would pass over an empty file


def _fetched(files: list[InputFile], batches: Iterable[pa.RecordBatch]) -> Iterator[InputFile]:
    for location, lines in itertools.groupby(batches, lambda batch: _location(batch["file_path"][0].as_py())):
        yield from _copy([file for file in files if _location(file.uri) == location], lines)


def _copy(mentions: list[InputFile], lines: Iterable[pa.RecordBatch]) -> Iterator[InputFile]:
    """One file in a scratch folder, once for each time that it was named."""
    with tempfile.TemporaryDirectory(prefix="lexdb-") as folder:
        copy = Path(folder, Path(mentions[0].name).name)
        with copy.open("wb") as file:
            file.writelines(b"\n".join(batch["value"].to_pylist()) + b"\n" for batch in lines)
            # The file may have ended without a line feed, and Spark drops the 3 bytes of a byte order mark.
            surplus = file.tell() - mentions[0].size
            if surplus not in (0, 1, -3, -2):
                raise mentions[0].error("it changed while Spark was reading it, or Spark did not deliver it whole")
            file.truncate(file.tell() - surplus % 3)
        yield from (replace(it, path=copy) for it in mentions)
