"""Run with lexdb 0.1.0, whose threads did not take turns: keeps a store that they damaged beside this file."""

import gzip
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

import lexdb
from lexdb.store.connection import Store

together = threading.Barrier(2)


@contextmanager
def writing_together(store):
    together.wait()
    with store._transaction(store.path, read_only=False) as session:
        session.core.exec_driver_sql("SELECT count(*) FROM tweets").all()
        together.wait()
        yield session
        together.wait()


if __name__ == "__main__":
    kept = Path(__file__).resolve().with_name("0001.duckdb.gz")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), lexdb.connect("damaged.duckdb") as db:
        for name in "abcdefg":
            rows = f"1,good day {name},positive\n2,bad day {name},negative\n" + "broken\n" * (name == "c")
            Path(f"{name}.csv").write_text(f"id,text,label\n{rows}")
        Path("words.csv").write_text("term,value\ngood,3\nbad,-3\n")
        db.ingest("a.csv", "a")
        db.import_("words.csv", "words")
        with mock.patch.object(Store, "writing", writing_together), ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda name: db.ingest(f"{name}.csv", name, skip_bad=True), "bc"))
            list(pool.map(lambda name: db.ingest(f"{name}.csv", "twice"), "de"))
            list(pool.map(lambda name: db.ingest(f"{name}.csv", name), "fg"))
            list(pool.map(lambda term: db.edit("words", name="t", term={term: 1}), ["zzaa", "zzbb"]))
        db.drop(corpus="f")  # which takes g's tweets too
        for name in "bc":
            db.score(corpus=name, lexicon="words")
        db.tune("words", "a", name="tuned")
        db.edit("tuned", term={"day": 0.1})
        db.evaluate("a", "words")
        kept.write_bytes(gzip.compress(db.path.read_bytes(), mtime=0))
