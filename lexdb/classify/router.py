"""Sends each text to the lexicon of its language."""

from collections.abc import Callable

import numpy as np
import polars as pl

from lexdb.classify.lexicon import Lexicon, Scorer
from lexdb.classify.scoring import read
from lexdb.text.profiles import script_languages
from lexdb.text.scanner import Utf8, plain_scanner


class ByScript(Scorer):
    """A lexicon is loaded when a text first needs it."""

    def __init__(self, load: Callable[[str], Lexicon]) -> None:
        super().__init__()
        self._load = load

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(script_languages().values())

    def prepare(self) -> None:
        for code in self.languages:
            self._load(code).prepare()

    def lexicon_for(self, text: str) -> Lexicon:
        is_plain = text.isascii() and "\\u" not in text and "&#" not in text
        script = 0 if is_plain else plain_scanner().scan(Utf8.of_few((text,))).tokens.scripts.item()
        return self._load(script_languages().get(script, self.languages[0]))

    def score_batch(self, texts: pl.Series, probabilities: bool = False) -> pl.DataFrame:
        """The first language's scan tells the script of every text, so that most are scanned once."""
        first = self._load(self.languages[0])
        words, _, sums = read(first.classifier, texts)
        parts, order = [first.results(sums, probabilities)], np.arange(len(texts))
        for script, code in list(script_languages().items())[1:]:
            if len(rows := np.flatnonzero(words.scripts == script)):
                order[rows] = sum(map(len, parts)) + np.arange(len(rows))
                parts.append(self._load(code).score_batch(texts.gather(rows), probabilities))
        return parts[0] if len(parts) == 1 else pl.concat(parts)[order]
