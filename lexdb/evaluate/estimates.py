"""Each class's share of a corpus, corrected by people's labels of a random sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from shlex import quote
from typing import Any

import numpy as np
import polars as pl

from lexdb.classify.scorer import Scorer
from lexdb.errors import LexdbError
from lexdb.evaluate.calibration import Calibration, features
from lexdb.evaluate.fairness import fair_scorer
from lexdb.model.classes import LABELS
from lexdb.progress import progress
from lexdb.resources import Resources, in_parallel
from lexdb.store.connection import Session
from lexdb.store.corpora import describe_corpora
from lexdb.store.groups import grouping
from lexdb.store.runner import Sql, arrow_stream, workspace

COLUMNS = ("label", "tweets", "labelled", "counted", "share", "low", "high")
MOST_EXAMPLES = 5000  # a calibration has 21 coefficients
FIRST_SAMPLE = 300


@dataclass(frozen=True)
class Estimates:
    """A corpus read once, from which shares by any of the columns in `by` are quick. It needs no store."""

    by: list[str]
    tallies: pl.DataFrame
    notes: list[str]  # sentences on what the figures rest on and cover

    def shares(self, sql: Sql, by: Sequence[str] = ()) -> pl.DataFrame:
        """The groups' columns, then COLUMNS. `share`, `low` and `high` are null if there is no sample."""
        rows = _shares(sql, self.tallies, [self.by.index(name) + 1 for name in by])
        names = [name + "_group" * (name in COLUMNS) for name in by]
        return rows.select(*(rows["groups"].list.get(place).alias(it) for place, it in enumerate(names)), *COLUMNS)


def estimates(
    session: Session,
    corpora: list[str],
    scorer: Scorer,
    limits: Resources,
    by: Sequence[str] = (),
    assume_random: bool = False,
) -> Estimates:
    """Score the corpora, and weigh their samples. The session is only read."""
    described = describe_corpora(session, corpora)
    shown = grouping(session, corpora, by)
    if any(column["kind"] == "label" for column in shown):
        raise LexdbError("--by label would group the tweets by what is being estimated; leave it out")
    usable = session.sql.frame("estimate/usable", corpora=corpora, assume_random=assume_random)
    history = session.sql.frame("estimate/history", corpora=corpora).row(0, named=True)
    designs = session.sql.frame("estimate/designs", corpora=corpora, usable=usable)

    corrector: Scorer | None = scorer
    calibration = None
    if len(usable):
        since = history["first_ingested" if usable["is_assumed"].any() else "first_drawn"]
        corrector = fair_scorer(session, scorer, described, usable.filter("may_be_learned"), since)
        known = session.sql.frame("estimate/examples", corpora=corpora, usable=usable, most=MOST_EXAMPLES)
        calibration = Calibration.fit(
            features(known["text"], _score(corrector, known)), known["label"], known["text_key"]
        )

    def predict(tweets: pl.DataFrame) -> pl.DataFrame:
        results = scorer.score_stored(tweets)
        chances = np.zeros((len(tweets), len(LABELS)))
        if calibration:
            found = features(tweets["text"], results if corrector is scorer else _score(corrector, tweets))
            chances = calibration.probabilities(found, tweets["text_key"])
        predicted = dict(zip(LABELS, chances.T, strict=True))
        return tweets.drop("text", "lang", "language", "text_key").with_columns(
            verdict=results["sentiment_label"], **predicted
        )

    def batches() -> Iterator[pl.DataFrame]:
        for batch in session.sql.batches("estimate/tweets", corpora=corpora, by=shown):
            yield batch
            advance(len(batch))

    with workspace(limits) as (sql, _), progress("Scoring", sum(it["tweets"] for it in described)) as advance:
        predicted = arrow_stream(in_parallel(predict, batches(), limits.threads))
        tallies = sql.frame("estimate/tallies", predicted=predicted, usable=usable, designs=designs)
        if tallies.is_empty():
            raise LexdbError("the corpus has no tweet with a text")
        overall = _shares(sql, tallies, []).row(0, named=True)
    notes = [*_basis(corpora, tallies, overall | history, assume_random), *_reach(tallies, overall | history)]
    if corrector is not scorer and overall["labelled"] < overall["tweets"]:
        notes.append(
            f"The lexicon may have learned from these labels, so it gives only `counted`. "
            f"The correction uses {getattr(corrector, 'reference', 'no lexicon')}"
        )
    return Estimates(list(by), tallies, notes)


def _score(scorer: Scorer | None, tweets: pl.DataFrame) -> pl.DataFrame | None:
    return None if scorer is None else scorer.score_stored(tweets)


def _shares(sql: Sql, tallies: pl.DataFrame, places: list[int]) -> pl.DataFrame:
    return sql.frame("estimate/shares", tallies=tallies, places=places)


def _basis(corpora: list[str], tallies: pl.DataFrame, facts: dict[str, Any], assume_random: bool) -> Iterator[str]:
    """Which labels were used, and how to get more."""

    def command(size: int) -> str:
        corpus = quote(corpora[0]) if len(corpora) == 1 else "CORPUS"
        return f"lexdb sample --corpus {corpus} --size {size} -o sample.xlsx"

    if facts["labelled"] == facts["tweets"]:
        yield "Every tweet has a label, so the shares are exact"
        return
    unused = int(tallies.filter(pl.col("label").is_not_null())["tweets"].sum()) - facts["labelled"]
    if facts["share"] is None:
        yield (
            "No random sample has been labelled, so there is only `counted`: the share of the lexicon's verdicts, "
            f"which can be far from the truth. Draw one with `{command(FIRST_SAMPLE)}`, "
            "and hand it back with `lexdb label`"
        )
    elif facts["uncovered"]:
        yield (
            f"{facts['uncovered']:,} of {facts['tweets']:,} tweets had no chance to be among the {facts['labelled']:,} "
            "labelled ones: they came after the draw, or their stratum has no label. The intervals allow for their "
            f"being of any class. To narrow them, label what was drawn, or more: `{command(FIRST_SAMPLE)}`"
        )
    else:
        more = facts["more_to_halve"]
        yield (
            f"95% intervals from {facts['labelled']:,} labels of {facts['tweets']:,} tweets. "
            f"About {more:,} more would halve them: `{command(more)}`"
        )
    if facts["unanswered"]:
        rest = "yet" if facts["share"] is None else "and the labelled ones stand for them"
        yield f"{facts['unanswered']:,} drawn tweets have no label {rest}"
    if unused:
        yield f"{unused:,} labels are not part of a random sample. If they were chosen at random, add --assume-random"
    if assume_random and facts["for_learning"]:
        yield f"{facts['for_learning']:,} labels were drawn for learning, not at random, so the intervals may be wrong"


def _reach(tallies: pl.DataFrame, facts: dict[str, Any]) -> Iterator[str]:
    if facts["empty"]:
        yield f"{facts['empty']:,} tweets have no text, and are left out"
    if unscored := tallies.filter(pl.col("verdict").is_null())["tweets"].sum():
        yield f"The lexicon cannot read {unscored:,} tweets. They count in `share`, and not in `counted`"
