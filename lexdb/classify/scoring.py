"""The one path from texts and their language marks to results."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from lexdb.classify.classifier import Classifier
from lexdb.classify.matcher import Matches
from lexdb.model.heads import Sums
from lexdb.text.profiles import profiles
from lexdb.text.vocabulary import Words

# Twitter's codes for a tweet of only links, hashtags, emoji and so on, and the standard ones for "no language".
_NO_LANGUAGE = ["und", "unk", "zxx", "art", "mul", "qam", "qct", "qht", "qme", "qst", "na", "nan"]


class Reading(NamedTuple):
    words: Words
    matches: Matches
    sums: Sums


def language_codes(marks: pl.Expr) -> pl.Expr:
    """The language that a source's mark names ("en-GB" is "en"), or null if it names none."""
    code = marks.cast(pl.String).str.strip_chars().str.to_lowercase().str.extract(r"^([a-z]{2,3})(?:[-_]\w+)*$")
    usual = {other: profile.code for profile in profiles().values() for other in profile.other_codes}
    return pl.when(~code.is_in(_NO_LANGUAGE)).then(code.replace(usual))


def in_languages(texts: pl.Series, marks: pl.Series | None, languages: Collection[str]) -> pl.Series:
    """The texts, with those that their source marks as another language missing."""
    if marks is None or marks.null_count() == len(marks):
        return texts
    foreign = ~language_codes(pl.lit(marks)).is_in(list(languages))
    return pl.select(pl.when(~foreign.fill_null(False)).then(texts)).to_series()


def read(classifier: Classifier, texts: pl.Series, marks: pl.Series | None = None) -> Reading:
    texts = in_languages(texts, marks, [classifier.snapshot.language.code])
    words = classifier.words(texts)
    matches = classifier.match(words)
    sums = classifier.add_up(words, matches)
    if texts.null_count():
        sums.readable[texts.is_null().to_numpy()] = False
    return Reading(words, matches, sums)
