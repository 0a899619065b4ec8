"""The terms that a fit may give weight to, each with its starting values and priors."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from lexdb.classify.classifier import finder_of
from lexdb.classify.terms import term_keys
from lexdb.learn.fit.priors import seed_values, term_priors
from lexdb.learn.fuzzy import memberships
from lexdb.learn.job import Job, stage
from lexdb.learn.ngrams import frequent_ngrams
from lexdb.learn.topics import without_topics
from lexdb.text.jit import Array
from lexdb.text.language import Language
from lexdb.text.scanner import batches
from lexdb.text.tokens import SYMBOL
from lexdb.text.vocabulary import Vocabulary

MIN_COLLOCATION = 1.0
LEAST_LABELLED_PHRASES = 4
# How far an entry may stray from its priors. A word that no seed knows is more often a subject than a feeling.
KNOWN_FREEDOM, UNKNOWN_FREEDOM = 1.2, 0.6
FUZZY_WEIGHT = 0.5
BASE_PRIOR_SCALE = 0.3  # a fitted base has weighed its priors already


@dataclass(frozen=True)
class Candidates:
    """`terms` are in a snapshot's order, with these columns beside `term`, `n` (words) and `symbol`.

    `value` and `subjectivity` are where the fit starts, and `in_base` says that the lexicon being adapted has the term.
    `freedom` is how far it may stray from its priors, and `alone` how it leans by itself. A phrase that `inherits` is
    the sum of its words and a part of its own. A term that is not `valued` gets only subjectivity.
    """

    language: Language
    terms: pl.DataFrame
    priors: Array
    evidence: dict[str, pl.DataFrame]

    def where(self, keep: Array) -> "Candidates":
        return replace(self, terms=self.terms.filter(keep), priors=self.priors[keep])


@stage
def fit_candidates(job: Job, max_ngram: int, floor: int, keep_topics: bool, fuzzy_priors: bool) -> Candidates:
    ngrams = frequent_ngrams(job, max_ngram, floor, keep_topics)
    words = ngrams.words
    # "I" and "my" say that a tweet is personal, and not which way it leans: they get subjectivity and no value.
    listed = pl.col("word").is_in(list(words.language.stopwords))
    functional_words = words.table.filter("stopword", ~pl.col("excluded"), ~pl.col("cue"), listed)["word"]
    found = ngrams.candidates(MIN_COLLOCATION)
    phrases = _met_in_labelled(job, words.language, found.filter(pl.col("n") > 1))
    learned = pl.concat([found.filter(pl.col("n") == 1)["term"], functional_words, phrases])
    terms = _with_seeds_terms(job, words.language, learned, keep_topics)

    known = np.any(
        [seed_values(seed, terms["term"]) != 0 for seed in job.word_lists] + [terms["symbol"].to_numpy()], axis=0
    )
    terms = terms.with_columns(freedom=np.where(known, KNOWN_FREEDOM, UNKNOWN_FREEDOM))
    terms = terms.with_columns(inherits=(pl.col("n") > 1) & ~pl.col("in_base") & pl.Series(~known))
    terms = terms.with_columns(valued=~pl.col("term").is_in(functional_words.implode()) | (pl.col("value") != 0))
    priors, alone = term_priors(job, words, terms)
    priors, terms = priors * (BASE_PRIOR_SCALE if job.base else 1), terms.with_columns(alone=alone)
    if fuzzy_priors:
        # They come from the same labels, so a learned weight would trust them blindly; they get a fixed one.
        fuzzy = terms.join(
            memberships(job, words.language, terms["term"], sigmoid=False), "term", "left", maintain_order="left"
        )
        seen = fuzzy["positive"] + fuzzy["negative"]
        lean = (fuzzy["positive_membership"] - fuzzy["negative_membership"]) * seen / (seen + 2)
        terms = terms.with_columns(pl.col("value") + FUZZY_WEIGHT * lean.fill_null(0))
    return Candidates(words.language, terms, priors, ngrams.evidence)


def _with_seeds_terms(job: Job, language: Language, learned: pl.Series, keep_topics: bool) -> pl.DataFrame:
    """A seed's word may be a name in this corpus, so from seeds only listed topics are taken away."""
    zero = {"value": 0.0, "subjectivity": 0.0, "in_base": False}
    new = learned.to_frame().with_columns(**zero)
    base = [job.base.entries.select("term", "value", "subjectivity", in_base=True)] if job.base else []
    carried = pl.concat([new.clear(), *base, *(seed.entries.select("term", **zero) for seed in job.word_lists)])
    carried = carried if keep_topics else without_topics(carried, language)
    intensified = pl.col("term").str.extract(r"^(\S+) ").is_in(list(language.intensifiers)).fill_null(False)
    functional = pl.col("term").is_in([*language.stopwords, *language.contrasts])
    from_lists = carried.filter(~pl.col("in_base"), ~functional, ~intensified)
    return _distinct(pl.concat([carried.filter("in_base"), new, from_lists]), language)


def _met_in_labelled(job: Job, language: Language, counted: pl.DataFrame) -> pl.Series:
    """Phrases with enough labels. One that a larger unlabelled corpus hardly has is the labelled set's boilerplate."""
    phrases, everywhere = counted.sort("term").select("term", "count")
    finder = finder_of(phrases, language)
    counts = np.zeros(len(phrases), np.int64)
    for texts in batches(job.labelled["text"]):
        counts += np.bincount(finder.match(finder.words(texts)).entries, minlength=len(counts))
    general = (everywhere.to_numpy() >= 2 * counts) | (job.corpus.rows < 10 * job.corpus.labelled)
    return phrases.filter((counts >= LEAST_LABELLED_PHRASES) & general)


def _distinct(terms: pl.DataFrame, language: Language) -> pl.DataFrame:
    """The first of the terms that match the same text, less a seed's emoticons that this language would cut up."""
    written = terms["term"].to_list()
    words = Vocabulary(language, written).terms
    symbol = np.append((words.flags & SYMBOL) != 0, False)[words.bounds[:-1]]
    keys = pl.Series(
        [None if isinstance(key, str) else str(key) for key in term_keys(language, written)], dtype=pl.String
    )
    terms = terms.with_columns(key=keys, n=np.diff(words.bounds), symbol=symbol & (np.diff(words.bounds) == 1))
    whole = (
        pl.col("in_base") | pl.col("symbol") | pl.col("term").str.contains(r"^\p{L}[\p{L}\p{M}\d' -]*[\p{L}\p{M}\d]$")
    )
    return terms.filter(whole & pl.col("key").is_not_null()).unique("key", keep="first").drop("key").sort("term")
