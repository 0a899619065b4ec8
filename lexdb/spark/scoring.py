"""Scoring a Spark DataFrame, and `score --engine spark`."""

import functools
import json
import os
import pickle
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as column
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from lexdb.builtin import load_builtin
from lexdb.classify.lexicon import Scorer
from lexdb.classify.results import RESULT_SCHEMA
from lexdb.classify.router import ByScript, score_marked
from lexdb.errors import LexdbError, listed, quoted
from lexdb.formats.columns import LANGUAGE_NAMES
from lexdb.formats.files import PathLike, check_output
from lexdb.formats.headers import plain_name
from lexdb.formats.rows import ReadOptions
from lexdb.formats.sources import Paths, format_suffix
from lexdb.formats.tweets import conformed
from lexdb.formats.writers import output_format, write_frames
from lexdb.progress import log
from lexdb.spark.reading import SplitReader, list_files, literal_path, path_names, read_files, record_batches
from lexdb.spark.session import spark_session, without_passwords

# A batch travels as one value, because the columns of JSON Lines are not known until every line has been read.
_BATCHES = pa.schema(
    dict.fromkeys(("file", "start", "number"), pa.int64())
    | {"tally": pa.string(), "types": pa.binary(), "rows": pa.binary()}
)
_ORDER = ("file", "start", "number")
_WRITTEN_BY_SPARK = {"parquet": "parquet", "jsonl": "json"}
PART_ROWS = 500_000


def score_frame(frame: DataFrame, lexicon: Scorer | None = None, text_column: str = "text") -> DataFrame:
    """`frame` with the result columns added. `lexicon` is what `lexdb.load` returns; by default, `en` or `ar`."""
    scorer = ByScript(load_builtin) if lexicon is None else lexicon
    if not isinstance(scorer, Scorer):
        raise LexdbError(f"score_frame takes a loaded lexicon, such as lexdb.load({quoted(lexicon)})")
    if dict(frame.dtypes).get(text_column) != "string":
        raise LexdbError(f"{quoted(text_column)} is no column of text among {listed(frame.columns)}; set text_column")
    lang = next((name for usual in LANGUAGE_NAMES for name in frame.columns if plain_name(name) == usual), None)
    results = pl.DataFrame(schema=RESULT_SCHEMA).to_arrow().schema
    spark_type = from_arrow_schema(results)
    arrow_type = pa.struct(to_arrow_schema(spark_type))

    def score(texts: pa.Array, marks: pa.Array) -> pa.Array:
        scores = score_marked(scorer, pl.Series(texts), pl.Series(marks), 1)
        return scores.to_struct().rechunk().to_arrow().cast(arrow_type)

    texts, marks = (
        column.col("`" + it.replace("`", "``") + "`") if it else column.lit(None) for it in (text_column, lang)
    )
    scored = frame.withColumn("lexdb_results", column.arrow_udf(score, spark_type)(texts, marks.cast("string")))
    renamed = scored.toDF(*map(_input_name, scored.columns))
    return renamed.select("*", "lexdb_results.*").drop("lexdb_results")


def score_paths(
    scorer: Scorer,
    files: Paths | None,
    options: ReadOptions,
    output: PathLike | None,
    format: str | None,
    master: str | None,
) -> pl.DataFrame | None:
    """Executors write Parquet and JSON Lines, as a new folder. Anything else comes through the driver."""
    names = path_names(files or ())
    target = None if output in (None, "-") else os.fspath(output)
    if target and not format and not format_suffix(Path(target)):
        format = "parquet"
    kind = None if output is None else output_format(Path(target) if target else None, format)
    folder, file = (target, None) if kind in _WRITTEN_BY_SPARK else (None, target and _new_file(target))
    with spark_session(master) as spark:
        if folder and list_files(spark, literal_path(folder)) is not None:
            raise _exists(folder)
        batches = _score_files(spark, scorer, names, options).persist(StorageLevel.DISK_ONLY)
        try:
            schema, tally = _survey(batches)
            ordered = batches.repartitionByRange(1 + tally.total() // PART_ROWS, *_ORDER).sortWithinPartitions(*_ORDER)
            results = None
            if folder and kind:
                _write_folder(ordered, schema, folder, kind)
            elif kind:
                write_frames(_collected(ordered, schema), file or None, kind, options.verbatim)
            else:
                results = pl.concat(_collected(ordered, schema))
        finally:
            batches.unpersist()
    log.info("%s", ", ".join(f"{count:,} {what}" for what, count in tally.most_common() if count) or "0 rows")
    return results


def _new_file(target: str) -> Path:
    if "://" in target:
        raise LexdbError(f"{without_passwords(target)}: Spark writes only parquet or jsonl there; choose with --format")
    if Path(target).expanduser().exists():
        raise _exists(target)
    return check_output(target)


def _exists(target: str) -> LexdbError:
    return LexdbError(
        f"{without_passwords(target)}: it exists, and --engine spark overwrites nothing; choose another -o"
    )


def _input_name(name: str) -> str:
    return f"input_{name}" if name.replace("input_", "") in RESULT_SCHEMA else name


def _score_files(spark: SparkSession, scorer: Scorer, names: list[str], options: ReadOptions) -> DataFrame:
    shared = spark.sparkContext.broadcast(scorer)

    def score(reader: SplitReader, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for split, file in reader.files(batches):
            for number, (rows, columns) in enumerate(file.for_scoring()):
                tally = {
                    "broken records rejected": len(rows.rejects),
                    "records that are no posts": rows.skipped.total(),
                }
                frame = rows.frame
                if frame.width:
                    marks = frame[columns.lang] if columns.lang else None
                    frame = frame.rename(_input_name).hstack(score_marked(shared.value, columns.texts(frame), marks, 1))
                    tally |= dict(frame["sentiment_label"].fill_null("not scored").value_counts().iter_rows())
                values = (
                    split.file,
                    split.start,
                    number,
                    json.dumps(tally),
                    pickle.dumps(frame.schema),
                    pickle.dumps(frame),
                )
                yield pa.record_batch([[value] for value in values], schema=_BATCHES)

    parts = (
        frame.mapInArrow(functools.partial(score, reader), from_arrow_schema(_BATCHES))
        for frame, reader in read_files(spark, names, options)
    )
    return functools.reduce(DataFrame.unionByName, parts)


def _survey(batches: DataFrame) -> tuple[pl.Schema, Counter[str]]:
    """Every column of every batch, as text where they disagree on its type; and the counts for the summary."""
    types: dict[str, pl.DataType] = {}
    tally = Counter[str]()
    for batch in sorted(batches.drop("rows").collect()):
        tally.update(json.loads(batch.tally))
        for name, dtype in pickle.loads(batch.types).items():
            types[name] = dtype if types.get(name, dtype) == dtype else pl.String()
    inputs = {name: dtype for name, dtype in types.items() if name not in RESULT_SCHEMA} or {"text": pl.String()}
    return pl.Schema({**inputs, **RESULT_SCHEMA}), tally


def _unpacked(rows: bytes, schema: pl.Schema) -> pl.DataFrame:
    frame = pickle.loads(rows)
    return conformed(frame, schema) if frame.width else pl.DataFrame(schema=schema)


def _collected(batches: DataFrame, schema: pl.Schema) -> Iterator[pl.DataFrame]:
    yield pl.DataFrame(schema=schema)
    for batch in batches.select("rows").toLocalIterator():
        yield _unpacked(batch.rows, schema)


def _write_folder(batches: DataFrame, schema: pl.Schema, folder: str, kind: str) -> None:
    spark_schema = from_arrow_schema(pl.DataFrame(schema=schema).to_arrow().schema, prefer_timestamp_ntz=True)
    arrow_schema = to_arrow_schema(spark_schema, timezone="UTC")

    def unpack(packed: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in packed:
            for rows in batch["rows"]:
                yield from record_batches(_unpacked(rows.as_py(), schema), arrow_schema)

    writer = batches.select("rows").mapInArrow(unpack, spark_schema).write.mode("errorifexists")
    writer.format(_WRITTEN_BY_SPARK[kind]).option("ignoreNullFields", False).save(folder)
