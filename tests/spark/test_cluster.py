"""Real PySpark with two executor processes. The local engine is the oracle."""

import functools
import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest
import synthetic
from polars.testing import assert_frame_equal

import lexdb
from lexdb import LexdbError

pyspark = pytest.importorskip("pyspark")
pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")

SETTINGS = {"max_ngram": 3, "min_collocation": 1}
EVIDENCE = {"ngram_counts": "ngram", "pmi_scores": "term"}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from lexdb.spark.session import spark_session

    # A Spark home of its own, because a local cluster keeps its executors' logs there.
    home, installed = tmp_path_factory.mktemp("spark"), Path(pyspark.__file__).parent
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(installed / name)
    (home / "RELEASE").touch()
    (home / "conf").mkdir()
    (home / "conf/spark-defaults.conf").write_text(
        "spark.executor.memory 512m\nspark.sql.shuffle.partitions 2\n"
        "spark.sql.files.maxPartitionBytes 100k\nspark.sql.files.openCostInBytes 1k\n"
        "spark.master.rest.enabled false\nspark.executorEnv.SPARK_LOCAL_IP 127.0.0.1\n"
        "spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1\n"
        "spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with spark_session("local-cluster[2,1,1024]") as session:
            yield session


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Both formats, with every case in which the rows learned from depend on other rows or on their order."""
    folder = tmp_path_factory.mktemp("tweets") / "odd [name] 100%"
    folder.mkdir()
    made = synthetic.tweets(3600).with_row_index("id").cast({"id": pl.String})
    made = made.with_columns(label=pl.when(pl.int_range(pl.len()) % 5 == 0).then("label"), lang=pl.lit("en"))
    first, second = made[:1800], made[1800:]
    copies = [
        first[:100].with_columns(label=pl.lit("negative")),  # the same id and text in a later file: skipped
        first[100:200].with_columns(id=pl.col("id") + "a", label=pl.lit(None, pl.String)),  # repeats
        first[200:300].with_columns(id=pl.col("id") + "b", label=pl.lit("neutral")),  # labelled later
        first[300:400].with_columns(text=pl.col("text") + " #more"),  # near copies
        first[400:450].with_columns(text="RT @a: " + pl.col("text")),
        first[450:500].with_columns(text=pl.col("text") + " soooo goooood 😍 https://example.com"),
        second[:100].with_columns(lang=pl.lit("es")),  # first, so the English copies below are repeats
    ]
    first.with_columns(created_at=datetime(2024, 1, 2), **{"user.likes": 1}).write_parquet(folder / "a.parquet")
    odd = [
        {"id": "x", "text": None},
        {"delete": {"status": {"id": 1}}},
        {"id_str": "9", "text": "cut…", "extended_tweet": {"full_text": "the whole text is wonderful"}},
    ]
    lines = pl.concat([*copies, second]).write_ndjson() + "".join(json.dumps(it) + "\n" for it in odd)
    (folder / "b.jsonl").write_text(lines, "utf-8")
    (folder / "c.jsonl.gz").write_bytes(gzip.compress(b'{"text": "not bad \\ud83d", "place": "Oslo"}\n{"text": \n'))
    return folder


def executors(spark):
    """The process ids of the executors, which are children of the Java process that this module started."""
    driver = spark.sparkContext._gateway.proc.pid
    listed = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True).splitlines()
    children = [line.split() for line in listed if "CoarseGrainedExecutorBackend" in line]
    return sorted(int(process) for process, parent, *_ in children if int(parent) == driver)


def assert_built_alike(db, files, built):
    db.ingest(files, corpus="tweets", skip_bad=True)
    local = db.build("local", "tweets", method="pmi", set=SETTINGS)
    assert synthetic.values(built)["zesty"] > 0 > synthetic.values(built)["soggy"]
    for table, key in EVIDENCE.items():
        query = f"SELECT e.* EXCLUDE (build_id) FROM {table} e JOIN lexicon_versions USING (build_id) WHERE name = "
        ours, theirs = (db.sql(f"{query} '{name}' ORDER BY {key}") for name in (built.name, "local"))
        assert len(ours) > 30
        assert_frame_equal(ours, theirs, check_exact=True)
    assert db.lexicon(built.name).content_hash == local.content_hash


def test_a_build_has_the_local_hash_and_evidence(spark, db, files):
    built = db.build("spread", input=files, engine="spark", set=SETTINGS, skip_bad=True)
    assert len(executors(spark)) == 2
    assert_built_alike(db, files, built)


def test_scores_are_the_local_engines_in_order(spark, db, files, tmp_path):
    score = functools.partial(db.score, files, lexicon="vader", skip_bad=True)
    score(output=tmp_path / "local.parquet")
    score(output=tmp_path / "spread", engine="spark")
    local = pl.read_parquet(tmp_path / "local.parquet")
    spread = pl.read_parquet(sorted((tmp_path / "spread").glob("*.parquet")))
    assert local["sentiment_label"].n_unique() == 4
    assert_frame_equal(spread, local, check_exact=True)


def test_other_formats_come_through_the_driver(spark, db, tmp_path):
    pl.DataFrame({"text": ["=great", None], "at": [datetime(2024, 1, 2), None]}).write_parquet("few.parquet")
    for engine in ("local", "spark"):
        db.score(tmp_path / "few.parquet", lexicon="afinn", output=f"{engine}.csv", engine=engine)
    assert "'=great" in Path("spark.csv").read_text()
    assert Path("spark.csv").read_text() == Path("local.csv").read_text()


def test_times_survive(spark, db, tmp_path):
    noon = datetime(2024, 1, 2, 12, tzinfo=UTC)
    nanoseconds = pl.Series([noon], dtype=pl.Datetime("ns", "UTC"))
    pl.DataFrame({"text": ["good"], "seen": [noon], "created_at": nanoseconds}).write_parquet("times.parquet")
    db.score(tmp_path / "times.parquet", lexicon="afinn", output=tmp_path / "scored", engine="spark")
    assert pl.read_parquet("scored/*.parquet").row(0)[:3] == ("good", noon, nanoseconds.dt.epoch("ns").item())
    with pytest.raises(LexdbError, match="its 1 usable tweets"):
        db.build("spread", input=tmp_path / "times.parquet", engine="spark")


def test_a_dataframe_is_scored(spark):
    from lexdb.spark import score_frame

    rows = [("not bad at all", "en", 1.0), (None, None, 2.0), ("great", "es", 3.0), ("awful 😡", None, 4.0)]
    frame = spark.createDataFrame(rows, "`the.text` string, lang string, sentiment_score double")
    lexicon = lexdb.load("vader")
    scored = pl.DataFrame(score_frame(frame, lexicon, "the.text").toArrow())
    assert scored.columns[:3] == ["the.text", "lang", "input_sentiment_score"]
    assert_frame_equal(scored[:, 3:], lexicon.score(["not bad at all", None, None, "awful 😡"]), check_exact=True)
    with pytest.raises(LexdbError, match="text_column"):
        score_frame(frame, lexicon)


def test_nothing_is_overwritten(spark, db, files, tmp_path):
    (tmp_path / "kept.csv").write_text("kept")
    before = {path: path.read_bytes() for path in [*files.iterdir(), tmp_path / "kept.csv"]}
    for output in (files, files / "a.parquet", tmp_path / "kept.csv"):
        with pytest.raises(LexdbError, match="overwrites nothing"):
            db.score(files / "a.parquet", lexicon="afinn", output=output, engine="spark")
    assert before == {path: path.read_bytes() for path in [*files.iterdir(), tmp_path / "kept.csv"]}


def test_mistakes_get_short_errors(spark, db, files, tmp_path):
    (tmp_path / "table.csv").write_text("text\ngood\n")
    for path, message in [
        (tmp_path / "absent.parquet", "no such file"),
        (tmp_path / "table.csv", "reads Parquet and JSON Lines, not csv"),
        (files / "c.jsonl.gz", r"c\.jsonl\.gz, line 2: broken or cut-off JSON.*--skip-bad$"),
    ]:
        with pytest.raises(LexdbError, match=message):
            db.build("spread", input=path, engine="spark")
    with pytest.raises(LexdbError, match="leave out --master"):
        db.build("spread", input=files, engine="spark", master="local[1]")
    assert not db.path.exists()


def test_losing_an_executor_changes_nothing(spark, db, files, monkeypatch):
    from lexdb.spark.corpus import SparkCorpus

    tracker, count, killed = spark.sparkContext.statusTracker(), SparkCorpus.count, []

    def kill_during_the_next_stage():
        victim = executors(spark)[0]
        deadline = time.monotonic() + 120
        while not tracker.getActiveStageIds() and time.monotonic() < deadline:
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        killed.append(victim)

    def count_with_a_loss(corpus, step, *arguments, **inputs):
        if inputs.get("n") == 2:  # by now the executor holds scanned tweets that no other has
            threading.Thread(target=kill_during_the_next_stage, daemon=True).start()
        return count(corpus, step, *arguments, **inputs)

    monkeypatch.setattr(SparkCorpus, "count", count_with_a_loss)
    built = db.build("spread", input=files, engine="spark", set=SETTINGS, skip_bad=True)
    assert len(killed) == 1
    assert killed[0] not in executors(spark)
    assert_built_alike(db, files, built)
