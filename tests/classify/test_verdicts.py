"""Probabilities, reasons and sentences."""

import io
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import synthetic

import lexdb
from lexdb.classify.router import ByLanguage
from lexdb.text.sentences import split_sentences

TWEETS = Path(__file__).parents[2] / "examples" / "tweets.csv"
CHANCES = [f"sentiment_p_{label}" for label in ("negative", "neutral", "positive")]


@pytest.mark.parametrize("two_classes", [False, True])
def test_probabilities_add_up_and_agree_with_the_label(db, two_classes):
    lexicon = db.edit("en", name="two", set={"neutral_class": False}) if two_classes else lexdb.load("en")
    results = lexicon.score([*pl.read_csv(TWEETS)["text"], "the", "I am"], probabilities=True)
    chances = results[CHANCES].to_numpy()
    assert chances.sum(axis=1) == pytest.approx(1)
    own = chances[np.arange(len(results)), [CHANCES.index(f"sentiment_p_{it}") for it in results["sentiment_label"]]]
    assert (own == chances.max(axis=1)).all()


def test_a_text_or_a_lexicon_without_probabilities(cli):
    routed = ByLanguage({"en": lexdb.load("en"), "ar": lexdb.load("ar@1")}.__getitem__, ("en", "ar"))
    rows = routed.score([None, "رائع", "great"], probabilities=True)
    assert rows["sentiment_p_positive"].is_null().to_list() == [True, True, False]
    assert "--method fit" in cli("score", "--text", "good", "--lexicon", "afinn", "--probabilities", fails=True).stderr


def test_the_reason_names_the_band_that_decided(cli):
    lexicon = synthetic.lexicon({"fine": 0.88, "wow": (0.25, 0.9)}, lower=-1, upper=1, sharpness=1)
    assert "+0.88, is inside this text's neutral band, -1.00 to +1.00" in lexicon.reason("fine")
    assert "+0.25, is above this text's neutral band, -0.10 to +0.10. Its subjectivity, 0.90" in lexicon.reason("wow")
    assert cli("explain", "I love it").stderr.startswith("Positive (")


def test_the_report_has_a_reliability_plot_and_reasons(db):
    db.ingest(TWEETS, corpus="t")
    assert 'id="reliability"' in db.report("en", corpus="t")
    assert "neutral band" in db.report("en", corpus="t")
    assert 'id="reliability"' not in db.report("afinn", corpus="t")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee was kind.", "The wait was 2.5 hours!", "Why?"],
        ["See https://example.com/a.b for more.", 'She said "never again."', "Bye"],
        ["Lovely room. 😍", "Awful food..."],
        ["الأكل رائع؟", "الخدمة سيئة"],
        ["1. Great food.", "Bad service"],
        ["!!!"],
    ],
)
def test_sentences_are_cut_as_written(sentences):
    assert split_sentences(pl.Series([" ".join(sentences)]))["sentence"].to_list() == sentences


def test_a_row_for_each_sentence_from_every_source(db, cli):
    pl.DataFrame({"id": ["a", "b", "c"], "text": ["Lovely room. Awful food.", None, "It is at nine"]}).write_csv(
        "t.csv"
    )
    db.ingest("t.csv", corpus="t")
    for source in (["t.csv"], ["--corpus", "t"]):
        rows = pl.read_csv(io.StringIO(cli("score", *source, "--sentences", "--probabilities").stdout))
        assert rows.select("id", "sentence_number", "sentiment_label").rows() == [
            *[("a", 1, "positive"), ("a", 2, "negative"), ("b", 1, None), ("c", 1, "neutral")]
        ]
        assert rows.columns[-3:] == CHANCES
    assert db.sql("SELECT count(*) FROM scores").item() <= 3
