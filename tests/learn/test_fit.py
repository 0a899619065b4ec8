import numpy as np
import polars as pl
import pytest
import synthetic

import lexdb
from lexdb.evaluate.folds import assign_folds


def accuracy(lexicon, tweets):
    return (lexicon.score(tweets["text"])["sentiment_label"] == tweets["label"]).mean()


def test_a_fit_learns_planted_words_and_no_topics(db):
    corpus = synthetic.ingest(db, labels=True, count=900, seeded=0)
    fitted = db.build("fitted", corpus, method="fit")
    values = synthetic.values(fitted)
    assert values["zesty"] > 0 > values["soggy"]
    assert not {"canadian", "immigrants", "zorblat", "quuxley"} & set(" ".join(values).split())
    assert accuracy(fitted, synthetic.tweets(300, seed=1)) > 0.8
    assert lexdb.connect(threads=1).build("fitted", corpus, method="fit").content_hash == fitted.content_hash


def test_topics_can_be_kept(db):
    fitted = db.build(
        "fitted",
        synthetic.ingest(db, labels=True, count=900, seeded=0),
        method="fit",
        set={"keep_topics": True, "penalty": 1, "min_value": 0.02},
    )
    assert synthetic.values(fitted)["immigrants"] < 0


def test_two_classes_have_no_band(db):
    tweets = synthetic.tweets(300).filter(pl.col("label") != "neutral")
    tweets.write_csv("two.csv")
    db.ingest("two.csv", corpus="two")
    fitted = db.build("fitted", "two")
    assert (fitted.snapshot.rules.lower, fitted.snapshot.rules.upper, fitted.entries["subjectivity"].abs().max()) == (
        0,
        0,
        0,
    )
    assert accuracy(fitted, tweets) == 1


def test_by_default_labels_refit_the_built_in(db):
    fitted = db.build("mine", synthetic.ingest(db, labels=True, count=600))
    assert (fitted.snapshot.provenance.method, fitted.snapshot.provenance.parent) == ("fit", "en@1")
    assert "Nielsen" in fitted.snapshot.provenance.credit
    assert synthetic.values(fitted)["delightful"] > 0.5 > -0.5 > synthetic.values(fitted)["pathetic"]


def test_by_default_no_labels_extend_the_built_in(db):
    adapted = db.build("mine", synthetic.ingest(db))
    before, after = synthetic.values(lexdb.load("en")), synthetic.values(adapted)
    assert before.items() <= after.items()
    assert after["zesty"] > 0 > after["clunky"]
    assert not {"immigrants", "quuxley", *synthetic.FILLER} & set(after)


@pytest.mark.parametrize(("labels", "method"), [(True, None), (False, None), (True, "fit")])
def test_a_tiny_corpus_is_refused(db, labels, method):
    with pytest.raises(lexdb.LexdbError, match="too small"):
        db.build("mine", synthetic.ingest(db, labels=labels, count=9), method=method)


def test_folds_are_stratified_and_keep_equal_texts_together():
    keys, classes = np.tile(np.arange(300), 2), np.tile(np.arange(300) % 3, 2).astype(np.uint8)
    folds = assign_folds(keys, classes, 5)
    assert (folds[:300] == folds[300:]).all()
    assert set(np.bincount(folds * 3 + classes)) == {40}
    assert (assign_folds(keys[::-1], classes[::-1], 5) == folds[::-1]).all()


def test_cross_validation_learns_nothing_from_a_folds_test_rows(db):
    # Each text is one word of its own, and is there twice: only a leak could label it.
    words = [first + second for first in synthetic.FILLER[:6] for second in synthetic.FILLER[:10]]
    pl.DataFrame({"text": words * 2, "label": ["positive", "negative"] * 60}).write_csv("t.csv")
    db.ingest("t.csv", corpus="t")
    assert db.evaluate("t", db.build("whole", "t", method="jaccard"))["accuracy"].item() == 1
    assert db.evaluate("t", method="jaccard", folds=3)["accuracy"].item() == 0


def test_tuning_finds_the_band_and_keeps_negation_flipping(db, tmp_path):
    (tmp_path / "l.csv").write_text("term,value\nokay,1\nsuperb,4\nmeh,-1\nvile,-4\n")
    (tmp_path / "t.csv").write_text(
        "text,label\nokay,neutral\nmeh,neutral\nsuperb,positive\nvile,negative\nnot superb,positive\n"
    )
    db.import_("l.csv", name="mine")
    db.ingest("t.csv", corpus="t")
    tuned = db.tune("mine", "t", set={"question": 0.3})
    assert (tuned.reference, tuned.snapshot.provenance.parent, tuned.snapshot.rules.question) == (
        "mine@2",
        "mine@1",
        0.3,
    )
    assert tuned.score(["okay", "meh", "superb", "vile"])["sentiment_label"].to_list() == [
        "neutral",
        "neutral",
        "positive",
        "negative",
    ]
    assert tuned.score_text("not superb").score < 0
    assert db.lexicon("mine@1").snapshot.rules.upper == 0
