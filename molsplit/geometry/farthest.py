"""Farthest-first traversal, as Kennard–Stone, SPXY and MaxMin use it."""

from collections.abc import Sequence

import numpy as np

from molsplit.geometry.points import Block, Points
from molsplit.runtime.feedback import Progress

FEWEST_CANDIDATES, MOST_CANDIDATES = 128, 1024


def farthest_pair(points: Points) -> tuple[float, list[int]]:
    """The largest distance and the first pair found at it."""

    def visit(queries: Points, refs: Points, block: Block) -> tuple[float, list[int]]:
        distances = queries.distances(refs)
        query, ref = divmod(int(distances.argmax()), len(refs))
        return distances[query, ref], sorted({block.queries.start + query, block.refs.start + ref})

    best = (0.0, [0])
    for _, found in points.sweep(visit, None, "Farthest pair"):
        if found[0] > best[0]:
            best = found
        if best[0] == points.largest_possible:
            break
    return best


def farthest_first(
    points: Points, start: Sequence[int], weights: np.ndarray, enough: float
) -> np.ndarray:
    """All points in order: picks until their weights reach `enough`, then the rest by distance.

    Each round picks among the currently farthest candidates for as long as no other point could
    win, then updates all points in one sweep. That is the plain algorithm's result, ties
    included (the lowest position wins), at the speed of the tiled kernels.
    """
    order: list[int] = []
    picks = list(start)
    left, closeness = np.arange(len(points)), np.full(len(points), -np.inf)
    with Progress("Picking diverse molecules", 1) as progress:
        pairs_to_do = max(1 - (1 - min(enough / weights.sum(), 1)) ** 2, 1e-9) * len(points) ** 2
        while True:
            order += picks
            enough -= weights[picks].sum()
            unpicked = ~np.isin(left, picks)
            left, closeness = left[unpicked], closeness[unpicked]
            closeness = np.maximum(closeness, points[left].nearest(points[picks])[0][:, 0])
            progress.advance(2 * len(left) * len(picks) / pairs_to_do)
            if enough <= 0 or not len(left):
                return np.concatenate([order, left[np.argsort(closeness, kind="stable")]])
            count = int(np.clip(4 * len(picks), FEWEST_CANDIDATES, MOST_CANDIDATES))
            picks = _pick_round(points, left, closeness, count)


def _pick_round(points: Points, left: np.ndarray, closeness: np.ndarray, count: int) -> list[int]:
    rival = (np.inf, 0)
    chosen = np.arange(len(left))
    if count < len(left):
        near_front = np.flatnonzero(closeness <= np.partition(closeness, count)[count])
        ranked = near_front[np.argsort(closeness[near_front], kind="stable")]
        chosen, rival = np.sort(ranked[:count]), (closeness[ranked[count]], left[ranked[count]])
    candidates, closeness = left[chosen], closeness[chosen]
    block = points[candidates].similarities(points[candidates])
    picks: list[int] = []
    while True:
        best = closeness.argmin()
        if (closeness[best], candidates[best]) >= rival:
            return picks
        picks.append(int(candidates[best]))
        np.maximum(closeness, block[best], out=closeness)
        closeness[best] = np.inf
