"""Keeps a small store of the current revision beside this file, for later releases to migrate."""

import gzip
import tempfile
from contextlib import chdir
from pathlib import Path

import lexdb
from lexdb.store.connection import REVISION

if __name__ == "__main__":
    kept = Path(__file__).resolve().with_name(f"{REVISION}.duckdb.gz")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), lexdb.connect("old.duckdb") as db:
        Path("old.csv").write_text("id,text,label\n1,so zesty,positive\n2,so soggy,negative\nbroken\n")
        Path("lexicon.csv").write_text("term,value\nzesty,3\nsoggy,-3\n")
        db.ingest("old.csv", "old", skip_bad=True)
        db.import_("lexicon.csv", "old")
        db.score(corpus="old", lexicon="old")
        kept.write_bytes(gzip.compress(db.path.read_bytes(), mtime=0))
