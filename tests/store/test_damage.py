"""A store that 0.1.0's threads damaged; damaged/make.py says how."""

import gzip
from pathlib import Path

import pytest

from lexdb import LexdbError


@pytest.fixture(autouse=True)
def damaged(db):
    db.path.write_bytes(gzip.decompress((Path(__file__).parent / "damaged" / "0001.duckdb.gz").read_bytes()))


def faults(db):
    return dict(db.check().filter(ok=False).select("check", "faults").rows())


def test_check_names_the_damage(db, cli):
    found = faults(db)
    assert found["numbers_are_unique"] == "corpus twice, file 2 (in b and c), file 3 (in twice), lexicon t"
    assert found["corpora_have_files"] == "g"
    assert "two snapshots have that number" in found["hash of t@1"]
    assert {"tweets_are_sound", "snapshots_are_whole"} < set(found)
    assert "numbers_are_unique" in cli("check", fails=True).stdout


def test_drop_takes_only_what_it_is_asked_to_and_mends_the_store(db):
    db.drop(corpus="b")
    tables = ("tweets", "scores", "sources", "rejected_rows JOIN sources USING (source_id)")
    assert [db.sql(f"SELECT count(*) FROM {it} WHERE corpus = 'c'").item() for it in tables] == [2, 2, 1, 1]
    db.drop(corpus="twice")
    db.drop(corpus="g")
    db.drop("t@1")
    assert db.edit("words", name="t", term={"fine": 1}).version == 2
    assert faults(db) == {}


def test_replace_leaves_the_corpus_that_shares_its_numbers(db):
    Path("b.csv").write_text("id,text,label\n1,good day b,positive\n2,bad day b,negative\n")
    Path("new.csv").write_text("id,text,label\n1,good day b,neutral\n")
    db.ingest(["b.csv", "new.csv"], "b", replace=True)
    labels = db.sql("SELECT corpus, label FROM tweets WHERE corpus IN ('b', 'c') ORDER BY corpus, id").rows()
    assert labels == [("b", "neutral"), ("b", "negative"), ("c", "positive"), ("c", "negative")]


def test_what_cannot_be_used_says_why(db):
    with pytest.raises(LexdbError, match="t@1 is damaged"):
        db.lexicon("t")
    Path("more.txt").write_text("more\n")
    with pytest.raises(LexdbError, match="corpus 'twice' is damaged"):
        db.ingest("more.txt", "twice")
    assert db.list().filter(name="twice")["rows"].to_list() == [4]


def test_its_figures_are_kept_and_its_tuning_is_remembered(db):
    assert db.sql("SELECT name, tweets, rows_hash FROM evaluations").rows() == [("words", 2, None)]
    assert db.evaluate(["a", "b"], ["tuned", "words"])["tweets_tuned_on"].to_list() == [2, 0, 0, 0]
