"""The one path from texts and their language marks to results."""

import functools
import re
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


def language_codes(marks: pl.Series) -> pl.Series:
    """The language that each of a source's marks names ("en-GB", "eng" and "English" are "en"), or null if none."""
    marks = marks.cast(pl.String)
    distinct = marks.drop_nulls().unique()
    codes = pl.Series(list(map(_language_code, distinct)), dtype=pl.String)
    return marks.replace_strict(distinct, codes, default=None, return_dtype=pl.String)


@functools.lru_cache(1 << 12)
def _language_code(mark: str) -> str | None:
    mark = mark.partition("(")[0].strip().lower()
    tag = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", mark)
    code = tag and tag[1]
    if mark and code not in _NO_LANGUAGE and len(code or "") != 2:
        code = _short_codes().get(code or mark, code)
    usual = {other: profile.code for profile in profiles().values() for other in profile.other_codes}
    return None if code is None or code in _NO_LANGUAGE else usual.get(code, code)


@functools.cache
def _short_codes() -> dict[str, str]:
    """Three-letter codes and English names, from Unicode's CLDR. Most sources never need them."""
    from babel.core import Locale, get_global

    codes = {name.lower(): code for code, name in Locale("en").languages.items()}
    codes |= {other: code for other, code in get_global("language_aliases").items() if len(other) == 3}
    return {other: code.partition("_")[0] for other, code in codes.items()}


def in_languages(texts: pl.Series, marks: pl.Series | None, languages: Collection[str]) -> pl.Series:
    """The texts, with those that their source marks as another language missing."""
    if marks is None or marks.null_count() == len(marks):
        return texts
    return texts.zip_with(language_codes(marks).is_in(list(languages)).fill_null(True), texts.clear(len(texts)))


def read(classifier: Classifier, texts: pl.Series, marks: pl.Series | None = None) -> Reading:
    texts = in_languages(texts, marks, [classifier.snapshot.language.code])
    words = classifier.words(texts)
    matches = classifier.match(words)
    sums = classifier.add_up(words, matches)
    if texts.null_count():
        sums.readable[texts.is_null().to_numpy()] = False
    return Reading(words, matches, sums)
