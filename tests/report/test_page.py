import re
from pathlib import Path

import polars as pl
import pytest
import stores

from lexdb import LexdbError
from lexdb.report import page as page_module

ALWAYS = {"top", "entries", "values", "about"}
OF_ANY_CORPUS = {"overview", "scores", "coverage", "sizes", "examples"}


def sections(page):
    return set(re.findall(r'<section id="(\w+)"', page))


def test_a_full_report(db):
    tweets = stores.examples(db)
    stored = db.path.read_bytes()
    page = db.report("afinn", "c", by="airline", compare=["Bluefinch", "Tarnwing"], output="r.html")
    assert Path("r.html").read_text("utf-8") == page and db.path.read_bytes() == stored
    assert sections(page) == ALWAYS | OF_ANY_CORPUS | {"groups", "gap", "time", "accuracy", "errors"}
    assert not re.search(r'(src|href)="[^#]|url\([^#]|@import', page)
    assert f"Weighted F1 {db.evaluate('c', 'afinn')['f1_weighted'][0]:.3f}" in page

    scores = db.load("afinn").score(tweets["text"])["sentiment_score"]
    first, second = (scores.filter(tweets["airline"] == name).mean() for name in ("Bluefinch", "Tarnwing"))
    parts, gap = ([float(it) for it in re.findall(f'data-{name}="(.*?)"', page)] for name in ("part", "gap"))
    assert len(parts) > 10 and [sum(parts), *gap] == pytest.approx([first - second] * 2)
    assert db.report("afinn", "c", by="airline", compare=["Bluefinch", "Tarnwing"]) == page


def test_sections_without_data_are_left_out(db):
    assert sections(db.report("afinn")) == ALWAYS
    stores.corpus(db, text=["a good day", "a bad day"])
    assert sections(db.report("afinn", "c")) == ALWAYS | OF_ANY_CORPUS
    assert "day</p>" in db.report("afinn", "c") and "day</p>" not in db.report("afinn", "c", no_tweets=True)


def test_a_corpus_that_matches_nothing(db):
    times = ["1970-01-02T00:00:00Z", "2026-01-01T00:00:00Z"]
    stores.corpus(
        db, text=["the cat", "a dog"], label=["positive"] * 2, created_at=times, user=[{"a": "x"}, {"a": "y"}]
    )
    stores.lexicon(db, {"good": 0}, lang="en")
    page = db.report("small", "c", by="user.a")
    assert {"gap", "time", "accuracy"} <= sections(page) and not re.search(r"\bnan\b|None", page)


def test_tweets_in_another_language_are_counted_apart(db):
    stores.corpus(db, text=["good", "die Katze", "الرحلة جميلة", "bad"], lang=["en", "de", None, "und"])
    assert "<b>2</b><span>tweets scored, and 2 not" in db.report("afinn", "c")


def test_figures_on_the_training_corpus_carry_a_caution(db):
    stores.examples(db)
    db.build("own", "c", method="pmi")
    assert "learned from this corpus" in db.report("own", "c")
    assert "learned from this corpus" not in db.report("afinn", "c")


def test_a_huge_lexicon_and_many_groups_keep_the_page_small(db):
    words = pl.int_range(80_000, eager=True).cast(pl.String)
    stores.lexicon(db, dict.fromkeys("w" + words + "é", 1.234), lang="en")
    stores.corpus(db, text="w" + words[:3000] + "é", user=words[:3000])
    page = db.report("small", "c", by="user")
    assert page_module.MOST_ENTRY_BYTES / 2 < len(page.encode()) < 4_000_000
    assert "of 80,000" in page and "largest of 3,000 groups" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "carrier"}, "no tweet has a column 'carrier'. Choose from 'airline'"),
        ({"by": "airline", "compare": ["Bluefinch", "Nope"]}, "group 'Nope'. There are 'Tarnwing'"),
        ({"compare": ["a", "b"]}, "--compare takes two groups"),
        ({"output": "lexdb.duckdb"}, "overwrite the store"),
    ],
)
def test_mistakes_are_named(db, options, message):
    stores.examples(db)
    with pytest.raises(LexdbError, match=message):
        db.report("afinn", "c", **options)
