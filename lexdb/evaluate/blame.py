"""Which terms cause a lexicon's mistakes."""

import numpy as np
import polars as pl

from lexdb.classify.rules import Rules
from lexdb.classify.verdicts import Verdicts, relabel
from lexdb.store.runner import Sql


def terms_behind_mistakes(sql: Sql, rules: Rules, top: int) -> pl.DataFrame:
    """Each `term` with its numbers, `tweets`, `mistakes`, `rescues` and an `example`, from `keep_matches`."""
    silenced = sql.frame("evaluate/without_each_term")
    scores, subjectivities = (silenced[name].to_numpy(writable=True) for name in ("score", "subjectivity"))
    without = Verdicts(scores, subjectivities, np.zeros(len(scores), np.int32), np.zeros(len(scores), np.uint8))
    relabel(without, rules.lower, rules.upper)
    return sql.frame("evaluate/errors", silenced=silenced.with_columns(verdict_without=without.labels), top=top)
