"""Small lexica with categories."""

import polars as pl

from lexdb.classify.lexicon import Lexicon
from lexdb.model.categories import Categories
from lexdb.model.snapshot import Snapshot
from lexdb.text.language import load_language

MORAL = {"harm": ["harm*", "war", "hurt*"], "care": ["harmless", "harmon*", "take care*", "careful"], "empty": []}


def dictionary(terms=MORAL, values=None, lang="en", intercepts=(), thresholds=(), **settings):
    """`terms` has each category's terms, as a list or with their weights; `values` is a polarity beside them."""
    weighed = {name: it if isinstance(it, dict) else dict.fromkeys(it, 1) for name, it in terms.items()}
    rows = [(term, name, float(weight)) for name, it in weighed.items() for term, weight in it.items()]
    weights = pl.DataFrame(rows, schema=["term", "category", "weight"], orient="row")
    entries = dict.fromkeys(weights["term"], 0.0) | {term: float(it) for term, it in (values or {}).items()}
    categories = Categories(tuple(terms), weights, values is not None, intercepts, thresholds)
    frame = pl.DataFrame({"term": list(entries), "value": list(entries.values()), "origin": "import"})
    return Lexicon(Snapshot(frame, load_language(lang), categories=categories).configured(settings))
