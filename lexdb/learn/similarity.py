"""COALS context vectors (Rohde et al.), and each term's nearest neighbours by their cosine."""

from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from lexdb.progress import progress
from lexdb.resources import in_parallel
from lexdb.text.jit import Array

# Vectors hold whole numbers and are about this long, so every partial sum of a product is a whole number under 2^24.
# float32 holds those exactly: the cosines do not depend on the order in which a processor's BLAS adds them.
VECTOR_LENGTH = 4000
MOST_CONTEXTS = 20_000  # rounding lengthens a vector by at most half the root of this
BLOCK_CELLS = 16_000_000  # of one thread's product
DECIMALS = 4


def coals_vectors(counts: Any) -> Array:
    """From sparse counts, terms by contexts: each cell's correlation, negatives to zero, the rest squared."""
    cells = counts.tocoo()
    of_term, of_context = (np.asarray(counts.sum(axis, dtype=np.int64), np.float64).ravel() for axis in (1, 0))
    total, term, context = of_term.sum(), of_term[cells.row], of_context[cells.col]
    spread = term * (total - term) * context * (total - context)
    # A pair that was never seen is negatively correlated, so the stored cells are all that can count.
    weights = np.maximum(total * cells.data - term * context, 0) ** 2 / np.maximum(spread, 1)
    lengths = np.sqrt(np.bincount(cells.row, weights**2, counts.shape[0]))
    vectors = np.zeros(counts.shape, np.float32)
    vectors[cells.row, cells.col] = np.rint(weights * VECTOR_LENGTH / np.where(lengths > 0, lengths, 1)[cells.row])
    return vectors


def nearest_neighbours(vectors: Array, most: int, threads: int) -> pl.DataFrame:
    """`node`, `neighbour` and `similarity`: for each row, the `most` others with the highest cosine above zero."""
    size = len(vectors)
    inverse_lengths = (1 / np.sqrt(np.maximum(np.einsum("ij,ij->i", vectors, vectors), 1))).astype(np.float32)
    step, last = max(BLOCK_CELLS // size, 1), max(size - most, 0)

    def block(start: int) -> pl.DataFrame:
        products = vectors[start : start + step] @ vectors.T
        products *= inverse_lengths
        np.fill_diagonal(products[:, start:], 0)
        least = np.maximum(np.partition(products, last)[:, last], np.finfo(np.float32).tiny)
        rows, columns = np.nonzero(products >= least[:, None])
        cosines = products[rows, columns].astype(np.float64) * inverse_lengths[start + rows]
        found = pl.DataFrame({"node": start + rows, "neighbour": columns, "similarity": cosines.round(DECIMALS)})
        ranked = found.sort("node", "similarity", "neighbour", descending=[False, True, False])
        return ranked.filter(pl.int_range(pl.len()).over("node") < most)

    blocks = []
    with threadpool_limits(1, "blas"), progress("Comparing contexts", size) as advance:
        for found in in_parallel(block, range(0, size, step), threads):
            blocks.append(found)
            advance(step)
    return pl.concat(blocks).cast({"node": pl.Int32, "neighbour": pl.Int32})
