"""What `score` was asked for, applied to a table's rows."""

from typing import NamedTuple

import polars as pl

from lexdb.classify.lexicon import Scorer
from lexdb.classify.results import PROBABILITY_SCHEMA, RESULT_SCHEMA
from lexdb.text.sentences import SENTENCE_SCHEMA, split_sentences


class Request(NamedTuple):
    scorer: Scorer
    probabilities: bool = False
    sentences: bool = False

    @property
    def schema(self) -> pl.Schema:
        """The columns that it adds."""
        before, after = SENTENCE_SCHEMA if self.sentences else {}, PROBABILITY_SCHEMA if self.probabilities else {}
        return pl.Schema({**before, **RESULT_SCHEMA, **after})

    def input_name(self, name: str) -> str:
        """An input that was scored before keeps those results, as input_sentiment_score and so on."""
        return f"input_{name}" if name.replace("input_", "") in {**self.schema, **PROBABILITY_SCHEMA} else name

    def beside(self, rows: pl.DataFrame, texts: pl.Series, marks: pl.Series | None, threads: int) -> pl.DataFrame:
        """`rows` with the results of their `texts`; by sentences, each row once for each of its sentences."""
        rows = rows.rename(self.input_name)
        if self.sentences:
            split = split_sentences(texts)
            rows, texts = rows[split["row"]].hstack(split.drop("row")), split["sentence"]
            marks = None if marks is None else marks.gather(split["row"])
        return rows.hstack(self.scorer.score(texts, threads, marks=marks, probabilities=self.probabilities))
