"""Section 4.2 of Fredriksen et al.: seeds pass their sentiment to terms that occur in similar contexts."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import polars as pl

from lexdb.classify.terms import term_keys
from lexdb.errors import LexdbError
from lexdb.learn.contexts import context_counts
from lexdb.learn.job import Built, Job, Method, stage
from lexdb.learn.ngrams import MOST_NGRAM, Ngrams, frequent_ngrams
from lexdb.learn.pmi import frequency_floor, rescaled
from lexdb.learn.similarity import MOST_CONTEXTS, coals_vectors, nearest_neighbours
from lexdb.model.snapshot import Snapshot
from lexdb.settings import Count, between
from lexdb.text.language import Language

LEAST_FREQUENCY = 5  # the contexts of a rarer term are chance
PRIOR_WEIGHT = 2.0  # a mean is taken as if seeds of value zero had paths of this much weight
SHARE_OF_SEED = 0.65  # of the seeds' mean strength: the default for the least value that is learned


@dataclass(frozen=True)
class GraphShape:
    """The settings that `graph` and `hybrid` share."""

    max_terms: Annotated[int, between(2, 1_000_000)] = 30_000
    contexts: Annotated[int, between(2, MOST_CONTEXTS)] = 1000
    neighbours: Annotated[int, between(1, 1000)] = 25
    min_similarity: Annotated[float, between(0.001, 1)] = 0.5
    max_path: Annotated[int, between(1, 6)] = 3
    max_seeds: Annotated[int, between(2, 10**9)] = 3000


@dataclass(frozen=True)
class GraphParameters(GraphShape):
    """None is a default that depends on the corpus or the seeds."""

    max_ngram: Annotated[int, between(1, MOST_NGRAM)] = MOST_NGRAM
    min_frequency: Count | None = None
    min_value: Annotated[float, between(0, 5)] | None = None
    propagation: Literal["mean", "sum"] = "mean"  # the paper's is the sum
    keep_topics: bool = False


@dataclass(frozen=True)
class Graph:
    nodes: pl.DataFrame  # node, term
    edges: pl.DataFrame  # node, neighbour, similarity

    @property
    def evidence(self) -> dict[str, pl.DataFrame]:
        term, neighbour = (self.nodes["term"].gather(self.edges[end]) for end in ("node", "neighbour"))
        return {"graph_edges": self.edges.select("similarity", term=term, neighbour=neighbour)}

    def summary(self) -> str:
        return f"A graph of {len(self.nodes):,} terms and {len(self.edges) // 2:,} edges"


def build_graph(job: Job, parameters: GraphParameters) -> Built[GraphParameters]:
    floor = parameters.min_frequency or max(frequency_floor(job.corpus.rows), LEAST_FREQUENCY)
    ngrams = frequent_ngrams(job, parameters.max_ngram, floor, parameters.keep_topics)
    graph, language = similarity_graph(job, ngrams, parameters), ngrams.words.language
    seeds = strongest_seeds(_seeded_nodes(job, language, graph), parameters.max_seeds)
    if not ((seeds["value"] > 0).any() and (seeds["value"] < 0).any()):
        raise job.too_small(f"{len(graph.nodes):,} frequent terms, without both a positive and a negative seed")
    reached, least = propagate(job, graph, seeds, parameters.max_path), parameters.min_value
    is_seed = pl.col("term").is_in(seeds["term"].implode())
    if parameters.propagation == "sum":
        least = least or 0.0
        entries = rescaled(reached.select("term", value="sum")).filter(pl.col("value").abs() >= least)
    else:
        least = least_value(seeds) if least is None else least
        learned = reached.select("term", value="mean").filter(~is_seed, pl.col("value").abs() >= least)
        entries = pl.concat([seeds.select("term", "value"), learned])
    entries = entries.filter(pl.col("value").abs() > 0).with_columns(
        origin=pl.when(is_seed).then(pl.lit("seed")).otherwise(pl.lit("graph"))
    )
    added = len(entries.filter(~is_seed))
    if not added:
        raise LexdbError(
            f"none of the {len(graph.nodes):,} frequent terms is close enough to the seeds: the corpus is too small to "
            "learn from, or --set min_similarity or min_value is too high"
        )
    return Built(
        Snapshot(entries, language, job.rules),
        replace(parameters, min_frequency=floor, min_value=least),
        ngrams.evidence | graph.evidence,
        [f"{graph.summary()}: {len(seeds):,} seeds gave values to {added:,} more terms"],
    )


def similarity_graph(job: Job, ngrams: Ngrams, shape: GraphShape) -> Graph:
    nodes, nearest = _nearest(job, ngrams, shape.max_terms, shape.contexts, shape.neighbours)
    return Graph(nodes, job.corpus.sql.frame("learn/graph_edges", nearest=nearest, min_similarity=shape.min_similarity))


def strongest_seeds(valued_nodes: pl.DataFrame, most: int) -> pl.DataFrame:
    """Propagation costs seeds times nodes, and a large lexicon's weak entries say little."""
    return valued_nodes.sort(pl.col("value").abs(), "node", descending=[True, False]).head(most)


def propagate(job: Job, graph: Graph, seeds: pl.DataFrame, max_path: int) -> pl.DataFrame:
    """`term`, `sum` and `mean` of what reaches each node from `seeds` (`node` and `value`)."""
    reached = job.corpus.sql.frame(
        "learn/graph_propagation", edges=graph.edges, seeds=seeds, max_path=max_path, prior_weight=PRIOR_WEIGHT
    )
    return reached.join(graph.nodes, "node").select("term", "sum", pl.col("mean").round(3))


def least_value(seeds: pl.DataFrame) -> float:
    thousandths = int((seeds["value"].abs() * 1000).round().cast(pl.Int64).sum())
    return round(SHARE_OF_SEED * thousandths / 1000 / max(len(seeds), 1), 2)


@stage
def _nearest(job: Job, ngrams: Ngrams, max_terms: int, contexts: int, most: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The commonest candidates, and the `most` nearest others to each."""
    # "not good" has the contexts of "good", and as an entry it would hide its own negator from the matcher.
    terms = ngrams.without("cue").filter("candidate")["ngram"].head(max_terms).rename("term")
    if len(terms) < 2:
        raise job.too_small(f"{len(terms)} frequent terms")
    vectors = coals_vectors(context_counts(job, ngrams.words, terms, ngrams.words.table["word"].head(contexts)))
    nodes = terms.to_frame().with_row_index("node").cast({"node": pl.Int32})
    return nodes, nearest_neighbours(vectors, most, job.corpus.threads)


def _seeded_nodes(job: Job, language: Language, graph: Graph) -> pl.DataFrame:
    """The nodes that a seed lexicon knows, under any spelling. The first lexicon to know one gives its value."""
    valued = [rescaled(seed.strongest_first().filter(pl.col("value") != 0)) for seed in job.seeds]
    entries = pl.concat(valued).filter(pl.col("value") != 0)
    keys = term_keys(language, [*entries["term"], *graph.nodes["term"]])
    pairs = zip(keys, entries["value"], strict=False)
    values = {key: value for key, value in reversed(list(pairs)) if isinstance(key, tuple)}
    found = [values.get(key) if isinstance(key, tuple) else None for key in keys[len(entries) :]]
    return graph.nodes.with_columns(value=pl.Series(found, dtype=pl.Float64)).drop_nulls()


GRAPH = Method(build_graph, GraphParameters())
