import pytest

# What the authors' own program scores on these files, with their lexicon.
THEIRS = {"2013test": 0.673, "2014test": 0.665, "2015test": 0.621, "2016test": 0.603}


def test_the_authors_lexicon_scores_as_in_their_program(db, data):
    for name in ("2013train", *THEIRS):
        db.ingest(data / "semeval" / f"twitter-{name}-A.tsv", corpus=name)
    db.import_(data / "lexica" / "fredriksen-3000.csv", "theirs")
    ours = db.evaluate(list(THEIRS), db.tune("theirs", "2013train"))["f1_weighted"]
    assert ours.to_list() == pytest.approx(list(THEIRS.values()), abs=0.01)
