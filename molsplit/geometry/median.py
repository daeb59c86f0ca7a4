"""The exact median distance over all pairs, in bounded memory."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from molsplit.geometry.points import Block, Points

BIN_SHIFT = 47  # a bin is the sign, the exponent and five bits of the mantissa of a double
N_BINS = 1 << (63 - BIN_SHIFT)
MOST_TO_SORT = 2_000_000


def median_distance(points: Points) -> float:
    """The median over all pairs, or over the positive distances if that is 0."""
    tally = points.distance_tally()
    for positive_only in (False, True):
        median = _median_of(*tally, positive_only) if tally else _by_bins(points, positive_only)
        if median > 0:
            break
    return median


def all_equally_far(points: Points) -> bool:
    """Whether there is no structure to find: one distance between all pairs."""
    first = points[:1].distances(points[1:])
    if not first.size:
        return True

    def same(values: np.ndarray) -> bool:
        return np.allclose(values, first[0, 0], rtol=1e-9, atol=0)

    return same(first) and all(_over_pairs(points, same))


def _over_pairs(points: Points, reduce: Callable[[np.ndarray], Any]) -> Iterator[Any]:
    def visit(queries: Points, refs: Points, block: Block) -> Any:
        values = queries.distances(refs)
        kept = (
            values[np.tri(len(queries), len(refs), -1, bool)] if block.triangle else values.ravel()
        )
        return reduce(np.abs(kept, out=kept))

    return (result for _, result in points.sweep(visit, None, "Median distance"))


def _middle(total: int) -> np.ndarray:
    return np.array([(total - 1) // 2, total // 2])


def _median_of(values: np.ndarray, counts: np.ndarray, positive_only: bool) -> float:
    counts = counts * (values > 0) if positive_only else counts
    return _at_ranks(values, counts, _middle(counts.sum())) if counts.any() else 0.0


def _at_ranks(values: np.ndarray, counts: np.ndarray, ranks: np.ndarray) -> float:
    order = np.argsort(values)
    return float(values[order[np.searchsorted(np.cumsum(counts[order]), ranks, "right")]].mean())


def _by_bins(points: Points, positive_only: bool) -> float:
    """Narrow down the bins that hold the middle ranks, then sort just their contents.

    Non-negative doubles sort as their bit patterns do, so bins are ranges of integers.
    """
    low, high = int(positive_only), (1 << 63) - 1
    ranks = None

    def inside(values: np.ndarray) -> np.ndarray:
        patterns = values.view(np.int64)
        return (
            patterns
            if high - low == (1 << 63) - 1
            else patterns[(patterns >= low) & (patterns <= high)]
        )

    for shift in (BIN_SHIFT, BIN_SHIFT - 14):

        def histogram(values: np.ndarray, shift: int = shift, low: int = low) -> np.ndarray:
            return np.bincount((inside(values) - low) >> shift, minlength=N_BINS)

        counts = sum(_over_pairs(points, histogram), np.zeros(N_BINS, np.int64))
        if not counts.any():
            return 0.0
        ranks = _middle(int(counts.sum())) if ranks is None else ranks
        first, last = np.searchsorted(np.cumsum(counts), ranks, "right").tolist()
        ranks = ranks - counts[:first].sum()
        low, high = low + (first << shift), low + ((last + 1) << shift) - 1
        if first != last or counts[first] <= MOST_TO_SORT:
            break
    parts = _over_pairs(points, lambda values: np.unique(inside(values), return_counts=True))
    patterns, counts = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    assert ranks is not None
    return _at_ranks(patterns.view(np.float64), counts, ranks)
