"""Sends each text to the lexicon of its language."""

from collections.abc import Callable

import numpy as np
import polars as pl

from lexdb.classify.lexicon import Lexicon, Scorer
from lexdb.classify.results import emptied
from lexdb.text.language import LANGUAGES
from lexdb.text.scanner import Utf8, plain_scanner
from lexdb.text.tokens import IN_ARABIC

# Twitter's codes for a tweet of only links, hashtags, emoji and so on, and the standard ones for "no language".
_NO_LANGUAGE = ["und", "unk", "zxx", "art", "mul", "qam", "qct", "qht", "qme", "qst", "na", "nan"]
_LONG_CODES = {"eng": "en", "ara": "ar", "arz": "ar"}


class ByScript(Scorer):
    """Arabic script goes to `ar`, and the rest to `en`. A lexicon is loaded when a text first needs it."""

    def __init__(self, load: Callable[[str], Lexicon]) -> None:
        super().__init__()
        self._load = load

    def prepare(self) -> None:
        for code in LANGUAGES:
            self._load(code).prepare()

    @property
    def languages(self) -> tuple[str, ...]:
        return LANGUAGES

    def lexicon_for(self, text: str) -> Lexicon:
        if text.isascii() and "\\u" not in text and "&#" not in text:
            return self._load("en")
        script = plain_scanner().scan(Utf8.of_few((text,))).tokens.scripts[0]
        return self._load("ar" if script == IN_ARABIC else "en")

    def score_batch(self, texts: pl.Series) -> pl.DataFrame:
        results, scripts = self._load("en").score_with_scripts(texts)
        arabic = np.flatnonzero(scripts == IN_ARABIC)
        if not len(arabic):
            return results
        order = np.arange(len(texts))
        order[arabic] = len(texts) + np.arange(len(arabic))
        return pl.concat([results, self._load("ar").score_batch(texts.gather(arabic))])[order]


def language_codes(marks: pl.Expr) -> pl.Expr:
    """The language that a source's mark names ("en-GB" is "en"), or null if it names none."""
    code = marks.cast(pl.String).str.strip_chars().str.to_lowercase().str.extract(r"^([a-z]{2,3})(?:[-_]\w+)*$")
    return pl.when(~code.is_in(_NO_LANGUAGE)).then(code.replace(_LONG_CODES))


def score_marked(scorer: Scorer, texts: pl.Series, marks: pl.Series | None, threads: int | None) -> pl.DataFrame:
    """Scores, left empty for the texts that their source marks as a language that `scorer` does not read."""
    results = scorer.score(texts, threads)
    if marks is None or marks.null_count() == len(marks):
        return results
    foreign = pl.select(~language_codes(pl.lit(marks)).is_in(scorer.languages)).to_series().fill_null(False)
    return emptied(results, foreign.to_numpy())
