"""Section 4.1 of Fredriksen et al.: a lexicon of the terms that lean towards positive or negative tweets."""

from dataclasses import dataclass, replace
from typing import Annotated

import polars as pl

from lexdb.classify.classifier import Classifier
from lexdb.errors import LexdbError
from lexdb.learn.chains import chain_terms
from lexdb.learn.classes import ClassCounts, Labeller, class_counts
from lexdb.learn.job import Built, Job, Method
from lexdb.learn.ngrams import MOST_NGRAM, candidate_terms, frequent_ngrams
from lexdb.learn.words import CorpusWords, corpus_words
from lexdb.model.snapshot import Snapshot
from lexdb.settings import Count, between

STRONGEST = 5.0
LEANING = 1.0  # bits: the terms that lean this far are checked for chain posts, so one check serves any `min_value`


@dataclass(frozen=True)
class PmiParameters:
    """None is a default that depends on the size of the corpus."""

    max_ngram: Annotated[int, between(1, MOST_NGRAM)] = MOST_NGRAM
    min_frequency: Count | None = None
    min_collocation: Annotated[float, between(-100, 100)] = 3.0
    min_occurrences: Count | None = None
    min_value: Annotated[float, between(0, 100)] | None = None
    positive_cut: Annotated[float, between(0.001, 1000)] | None = None
    negative_cut: Annotated[float, between(-1000, -0.001)] | None = None
    smoothing: Annotated[float, between(0.001, 10_000)] = 4.0
    forms: bool = True
    keep_topics: bool = False
    keep_chains: bool = False

    def scaled_to(self, tweets: int) -> "PmiParameters":
        # 0 at a thousand tweets, 1 at a million, and on up to the paper's hundred million.
        size = max(tweets / 1000, 1) ** (1 / 3) / 10
        floor = frequency_floor(tweets)
        defaults = {
            "min_frequency": floor,
            "min_occurrences": max(floor, 3),
            "min_value": round(min(0.6 + 2.5 * size, 2.4), 2),
            "positive_cut": round(min(2 + 2.2 * size, 10)),
            "negative_cut": -round(min(2 + 1.3 * size, 8)),
        }
        return replace(self, **{name: value for name, value in defaults.items() if getattr(self, name) is None})


def build_pmi(job: Job, given: PmiParameters) -> Built:
    parameters = given.scaled_to(job.corpus.rows)
    words, ngrams, counts = count_evidence(job, parameters)
    if not counts.positive or not counts.negative:
        raise too_small(job, counts)
    terms = learnable_terms(job, parameters)
    entries = terms.filter(
        pl.col("positive") + pl.col("negative") >= parameters.min_occurrences,
        pl.col("pmi").abs() >= parameters.min_value,
        pl.col("pmi") != 0,
    ).select("term", value="pmi", origin=pl.lit("pmi"))
    if entries.is_empty() and (given.min_occurrences or given.min_value):
        raise LexdbError(
            f"no term is in {parameters.min_occurrences:,} polar tweets with a PMI of {parameters.min_value:g} "
            "or more; lower --set min_occurrences or min_value"
        )
    if entries.is_empty():
        raise too_small(job, counts)
    if parameters.forms:
        entries = pl.concat([entries, _inflected(entries, terms, words)])
    snapshot = Snapshot(rescaled(entries), words.language, job.rules)
    return Built(snapshot, parameters, evidence_tables(ngrams, counts), [counts.summary()])


def frequency_floor(tweets: int) -> int:
    return max(round(tweets**0.5 / 30), 2)


def rescaled(entries: pl.DataFrame) -> pl.DataFrame:
    """With the strongest value at 5. The paper's rescaling moves zero; dividing keeps every sign."""
    value = pl.col("value")
    return entries.with_columns((value * STRONGEST / value.abs().max()).fill_nan(0).round(3))


def count_evidence(job: Job, parameters: PmiParameters) -> tuple[CorpusWords, pl.DataFrame, ClassCounts]:
    """The corpus's words, its frequent n-grams, and the class counts of the candidates among them."""
    words = job.once(corpus_words, parameters.min_frequency, parameters.keep_topics)
    ngrams = job.once(frequent_ngrams, parameters.max_ngram, parameters.min_frequency, parameters.keep_topics)
    return words, ngrams, job.once(_class_counts, _counting(parameters))


def learnable_terms(job: Job, parameters: PmiParameters) -> pl.DataFrame:
    """The candidates' class counts, less the wording of chain posts."""
    terms = count_evidence(job, parameters)[2].terms
    if parameters.keep_chains:
        return terms
    chains = job.once(_chains, _counting(parameters), min(LEANING, parameters.min_value or 0))
    return terms.join(chains, "term", how="anti")


def evidence_tables(ngrams: pl.DataFrame, counts: ClassCounts) -> dict[str, pl.DataFrame]:
    return {
        "ngram_counts": ngrams.drop("candidate"),
        "pmi_scores": counts.terms.select("term", "positive", "negative", "pmi"),
    }


def too_small(job: Job, counts: ClassCounts) -> LexdbError:
    return LexdbError(
        f"the corpus is too small to learn from: its {job.corpus.rows:,} usable tweets (noise and near copies aside) "
        f"give {counts.summary()}. Ingest more, or score with a built-in lexicon"
    )


def _counting(parameters: PmiParameters) -> PmiParameters:
    """With the parameters that change no count set aside, so that builds which differ only in those share counts."""
    return replace(parameters, min_occurrences=1, min_value=0, forms=False, keep_chains=False)


def _chains(job: Job, parameters: PmiParameters, least_lean: float) -> pl.DataFrame:
    """A seed's own entries stay: a template does not make "sorry" any less of a sentiment word."""
    words, _, counts = count_evidence(job, parameters)
    chains = chain_terms(job, words.language, counts.terms.filter(pl.col("pmi").abs() >= least_lean)["term"])
    return chains.filter(~pl.col("term").is_in([term for seed in job.seeds for term in seed.entries["term"]]))


def _class_counts(job: Job, parameters: PmiParameters) -> ClassCounts:
    assert parameters.positive_cut and parameters.negative_cut
    words = job.once(corpus_words, parameters.min_frequency, parameters.keep_topics)
    ngrams = job.once(frequent_ngrams, parameters.max_ngram, parameters.min_frequency, parameters.keep_topics)
    labeller = Labeller(job.once(_seed_classifiers), parameters.positive_cut, parameters.negative_cut)
    terms = candidate_terms(ngrams, parameters.min_collocation)["term"]
    return class_counts(job, words.language, terms, labeller, parameters.smoothing)


def _seed_classifiers(job: Job) -> list[Classifier]:
    return [Classifier(seed) for seed in job.seeds]


def _inflected(entries: pl.DataFrame, counted: pl.DataFrame, words: CorpusWords) -> pl.DataFrame:
    """Comparatives, superlatives and adverbs that the corpus has, unless it shows them leaning the other way."""
    inflections = words.language.profile.morphology.inflections
    pairs = [(form, value) for term, value in entries.select("term", "value").iter_rows() for form in inflections(term)]
    forms = pl.DataFrame(pairs, schema={"term": pl.String, "value": pl.Float64}, orient="row")
    met = forms.join(entries, "term", how="anti").join(counted.select("term", "pmi"), "term")
    agreeing = met.filter(pl.col("pmi") * pl.col("value") > 0).sort("term", "value").unique("term", keep="first")
    return agreeing.select("term", "value", origin=pl.lit("form"))


PMI = Method(build_pmi, PmiParameters())
