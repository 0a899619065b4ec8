from pathlib import Path


def test_every_command_leaves_the_same_rows_unscored(db):
    Path("t.csv").write_text(
        "text,lang,label\nI love it,en,positive\nsuper excellent,fr,positive\nهذا جميل,,positive\n", "utf-8"
    )
    db.ingest("t.csv", corpus="t", lang="en")
    labels = ["positive", None, None]
    assert db.score("t.csv", lexicon="en")["sentiment_label"].to_list() == labels
    assert db.score(corpus="t", lexicon="en")["sentiment_label"].to_list() == labels
    assert (
        db.sql("SELECT sentiment_label(text, 'en', lang) FROM tweets ORDER BY tweet_id").to_series().to_list() == labels
    )
    assert db.evaluate("t", "en")["positive_as_unscored"].item() == 2
    assert db.coverage("en", "t")["nzs"].item() == 1 / 3
    assert "and 2 not" in db.report("en", "t")
