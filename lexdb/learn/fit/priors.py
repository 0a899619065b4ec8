"""What is known of each term before its labels are read: the seeds' values, and what unlabelled tweets show."""

import functools
import re
import unicodedata
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import linalg

from lexdb.classify.classifier import Classifier, finder_of
from lexdb.learn.classes import afinn_scale, class_counts, terms_in_tweets
from lexdb.learn.contexts import context_counts
from lexdb.learn.job import Job
from lexdb.learn.words import CorpusWords
from lexdb.model.classes import NEGATIVE, NEUTRAL, NO_CLASS, POSITIVE
from lexdb.model.rules import Rules
from lexdb.model.snapshot import Snapshot
from lexdb.store.scanned import Chunk
from lexdb.text.jit import Array
from lexdb.text.scanner import Utf8

LEAST_TWEETS_FOR_PMI = 2_000
LEAST_TWEETS_FOR_CONTEXTS = 50_000
CUT = 2.0  # on AFINN's scale
SYMBOL_LEAN = 0.5
SMOOTHING = 12.0
CONTEXT_WORDS = 6_000
DIMENSIONS = 150
NEIGHBOURS = 20
BLOCK_ROWS = 2_000
# The penalty on a prior's weight falls with the square of its scale: seeds and PMI are nearly free.
SEED_SCALE, NEIGHBOUR_SCALE, CONTEXT_SCALE = 3.0, 9.0, 0.5


def seed_values(seed: Snapshot, terms: pl.Series) -> Array:
    """Each term's value where it is a whole entry of the seed, from -1 to 1."""
    classifier = Classifier(replace(seed, rules=Rules(negation=False, intensification=False)))
    words = classifier.words(terms)
    matches = classifier.match(words)
    rows = np.flatnonzero(np.diff(matches.bounds) == 1)
    found = matches.bounds[rows]
    whole = matches.stops[found] - matches.starts[found] == np.diff(words.bounds)[rows]
    values = np.zeros(len(terms))
    values[rows[whole]] = matches.contributions[found[whole]] * afinn_scale(seed) / 5
    return values


def term_priors(job: Job, words: CorpusWords, terms: pl.DataFrame) -> tuple[Array, Array]:
    """A row of priors for each of `terms` (`term`, `n`, `symbol`), and how each leans when it stands alone, -1 to 1.

    A phrase inherits from its words, so it has only its seeds' priors.
    """
    single, symbol = (terms["n"] == 1).to_numpy(), terms["symbol"].to_numpy()
    columns = [single * 0.3, symbol * 0.05]
    listed = np.array([seed_values(seed, terms["term"]) for seed in job.word_lists] or [np.zeros(len(terms))])
    alone = listed = listed.sum(axis=0) / np.maximum((listed != 0).sum(axis=0), 1)
    for seed in job.seeds:
        values = seed_values(seed, terms["term"])
        if seed in job.word_lists:
            values = np.where(symbol & (values == 0), _by_emoji_name(seed, terms), values)
            columns += [values > 0, values < 0]
        columns += [np.maximum(values, 0), np.minimum(values, 0)]
    unlabelled = job.corpus.rows - job.corpus.labelled
    if unlabelled >= LEAST_TWEETS_FOR_PMI and job.seeds:
        evidence = terms.join(
            company_pmi(job, words, terms.filter(single)["term"]), "term", "left", maintain_order="left"
        )
        pmi, subjectivity = (evidence[name].fill_null(0).to_numpy() / 2 for name in ("pmi", "subjectivity"))
        # PMI is relative to the corpus, where emoji keep happy company; but an emoji speaks for itself.
        lean = np.log2((int(evidence["positive"].sum()) + 1) / (int(evidence["negative"].sum()) + 1))
        pmi = np.clip(pmi + symbol * evidence["pmi"].is_not_null().to_numpy() * lean * SYMBOL_LEAN / 2, -1.25, 1.25)
        alone = np.where(symbol & (listed == 0) & bool(job.word_lists), pmi, listed)
        polar = [np.maximum(pmi, 0), np.minimum(pmi, 0)]
        columns += [*polar, subjectivity, np.tanh(3 * pmi) * symbol * 0.5, np.tanh(3 * np.abs(pmi)) * symbol * 0.5]
        # How far a prior can be trusted depends on how common the word is.
        commonness = np.log(evidence["count"].fill_null(3).to_numpy()) / 7 * (single & ~symbol)
        columns += [commonness / 2, *(column * commonness for column in columns[2:-2])]
    priors = np.column_stack(columns) * SEED_SCALE
    if job.corpus.rows >= LEAST_TWEETS_FOR_CONTEXTS:
        vectors = np.zeros((len(terms), DIMENSIONS))
        vectors[single] = _context_vectors(job, words, terms.filter(single)["term"])
        priors = np.hstack([priors, _among_neighbours(vectors, listed) * NEIGHBOUR_SCALE, vectors * CONTEXT_SCALE])
    return priors, alone


def company_pmi(job: Job, words: CorpusWords, terms: pl.Series) -> pl.DataFrame:
    """Sentiment PMI by what the seeds make of the rest of each unlabelled tweet.

    Leaving the term's own value out puts a seed's words and all others on one footing.
    """
    candidates = finder_of(terms, words.language, job.rules)
    judges = job.word_lists or job.seeds[:1]
    own = np.mean([5 * seed_values(seed, candidates.snapshot.entries["term"]) for seed in judges], axis=0)
    view = functools.partial(_company, candidates, list(map(Classifier, judges)), own)
    return job.corpus.sql.frame("learn/sentiment_pmi", counts=class_counts(job, candidates, view), smoothing=SMOOTHING)


def _company(candidates: Classifier, judges: list[Classifier], own: Array, chunk: Chunk) -> pl.DataFrame:
    scan = chunk.scan()
    scores = np.mean([judge.sums(scan).scores * afinn_scale(judge.snapshot) for judge in judges], axis=0)
    rows, entries, intensities = terms_in_tweets(candidates, scan)
    rest = scores[rows] - own[entries] * intensities
    classes = np.select([rest >= CUT, rest <= -CUT, np.abs(rest) < CUT / 4], [POSITIVE, NEGATIVE, NEUTRAL], NO_CLASS)
    return pl.DataFrame({"entry": entries, "class": classes, "own_label": False}).filter(chunk.labels[rows] == NO_CLASS)


def _telling_names(terms: pl.DataFrame) -> pl.Series:
    """The Unicode names of faces, hearts and hands, which unlike other emoji mean what they are called."""
    names = [unicodedata.name(term[0], "") if symbol else "" for term, symbol in terms.select("term", "symbol").rows()]
    return pl.Series([name if re.search("FACE|HEART|HAND|THUMBS", name) else "" for name in names], dtype=pl.String)


def _by_emoji_name(seed: Snapshot, terms: pl.DataFrame) -> Array:
    """What the seed makes of "face with tears of joy"."""
    classifier = Classifier(seed)
    scores = classifier.sums(classifier.scan(Utf8.of(_telling_names(terms)))).scores
    return np.clip(scores * afinn_scale(seed) / 5, -0.5, 0.5)


def _context_vectors(job: Job, words: CorpusWords, terms: pl.Series) -> Array:
    """Positive PMI with context words, reduced by SVD. Length shows how much evidence there is."""
    counts = context_counts(job, words, terms, words.table["word"].head(CONTEXT_WORDS)).tocoo()
    by_term, by_context = counts.sum(axis=1), counts.sum(axis=0) ** 0.75
    counts.data = np.maximum(np.log(counts.data * by_context.sum() / (by_term[counts.row] * by_context[counts.col])), 0)
    matrix = counts.tocsr().astype(np.float32)
    matrix.eliminate_zeros()
    vectors = np.zeros((len(terms), DIMENSIONS))
    if (rank := min(DIMENSIONS, min(matrix.shape) - 1)) > 0:
        left, strengths, _ = linalg.svds(matrix, rank, v0=np.ones(min(matrix.shape), np.float32), tol=1e-2)
        vectors[:, :rank] = left * np.sqrt(strengths)
    evidence = by_term / (by_term + 1000)
    return np.asarray(vectors * (evidence / np.maximum(np.linalg.norm(vectors, axis=1), 1e-9))[:, None])


def _among_neighbours(vectors: Array, values: Array) -> Array:
    """The mean value, and the mean strength, of the well-attested words whose contexts are most like each term's."""
    evidence = np.linalg.norm(vectors, axis=1)
    directions = (vectors / np.maximum(evidence, 1e-9)[:, None]).astype(np.float32)
    attested = np.flatnonzero(evidence > 0.7)
    means = np.zeros((len(vectors), 2))
    for start in range(0, len(vectors) if len(attested) > NEIGHBOURS else 0, BLOCK_ROWS):
        similarity = directions[start : start + BLOCK_ROWS] @ directions[attested].T
        similarity[similarity > 0.9999] = 0  # itself
        nearest = np.argpartition(-similarity, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        weights, near = np.take_along_axis(similarity, nearest, axis=1) ** 4 + 1e-12, values[attested][nearest]
        means[start : start + BLOCK_ROWS] = np.column_stack([np.average(it, 1, weights) for it in (near, np.abs(near))])
    return np.asarray(means * evidence[:, None])
