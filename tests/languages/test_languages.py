"""What a speaker expects of each language's built-in lexicon. The folders beside this file are model-written."""

from pathlib import Path

import polars as pl
import pytest
import synthetic

import lexdb
from lexdb.learn.fit.candidates import function_words

HERE = Path(__file__).parent
CODES = sorted(it.parent.name for it in HERE.glob("*/plain.csv"))


def rows(name):
    files = sorted(HERE.glob(f"*/{name}.csv"))
    return [(it.parent.name, *row) for it in files for row in pl.read_csv(it, infer_schema=False).rows()]


def scored(code, texts):
    return lexdb.load(code).score(texts, marks=[code] * len(texts))


@pytest.mark.parametrize("code", CODES)
def test_plain_sentences(code):
    plain = pl.read_csv(HERE / code / "plain.csv")
    assert len(plain) == 60
    assert (scored(code, plain["text"])["sentiment_label"] == plain["label"]).mean() >= 0.85


@pytest.mark.parametrize(("code", "frame", "words", "labels", "least"), rows("frames"), ids=lambda it: it[:30])
def test_frames_crossed_with_words(code, frame, words, labels, least):
    found = scored(code, list(map(frame.format, words.split())))["sentiment_label"]
    assert found.is_in(labels.split()).mean() >= float(least)


@pytest.mark.parametrize(("code", "check", "first", "second"), rows("grammar"))
def test_grammar(code, check, first, second):
    results = scored(code, [first, second])
    one, other = results["sentiment_score"]
    if second is None:
        assert results["sentiment_label"][0] == check
    else:
        holds = {"same": one == other != 0, "differs": one != other, "stronger": other and one / other > 1}
        assert holds[check], (one, other)


@pytest.mark.parametrize("code", CODES)
def test_function_words_have_no_value(code):
    lexicon = lexdb.load(code)
    values = synthetic.values(lexicon)
    assert [word for word in function_words(lexicon.snapshot.language) if values.get(word)] == []
