"""k-means, run until no label changes, on dense or sparse rows.

scikit-learn's takes longer to import than a small split takes, and its sums depend on the number
of threads.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from molsplit.clustering.model import Assigned, Clustering, Rule, near_boundary
from molsplit.geometry.points import Points, chunks, dense
from molsplit.runtime.compiled import kernel
from molsplit.runtime.feedback import tracked
from molsplit.runtime.parallel import map_threads, one_blas_thread

STARTS = 10
MOST_ROUNDS = 1000
VALUES_A_CALL = 2e7  # between calls of the kernel, an interrupt can get through


class Rows(NamedTuple):
    """Compressed sparse rows with their squared lengths."""

    offsets: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    lengths: np.ndarray


@dataclass
class NearestCentroid(Rule):
    description = "nearest centroid"
    centroids: np.ndarray

    def predict(self, points: Points) -> Assigned:
        return nearest_centroid(points.coordinates(), self.centroids)


def cluster_features(points: Points, k: int, seed: int) -> Clustering:
    rule = NearestCentroid(kmeans(points.coordinates(), k, seed))
    return Clustering(rule.predict(points).labels, rule)


def _squared_lengths(data: Any) -> np.ndarray:
    return np.asarray((data * data).sum(axis=1), float)


def _squared_distances(data: Any, lengths: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """A row for each centre."""
    squares = np.ascontiguousarray((data @ (-2 * centres.T)).T)
    squares += lengths
    squares += _squared_lengths(centres)[:, None]
    return np.maximum(squares, 0, out=squares)


def nearest_centroid(data: Any, centroids: np.ndarray) -> Assigned:
    """Ties go to the lowest cluster."""
    labels, unsure = np.empty(data.shape[0], np.int64), np.empty(data.shape[0], bool)
    origin = centroids[0] if isinstance(data, np.ndarray) else 0  # against cancellation
    with one_blas_thread:
        for part in chunks(len(labels), 32768):
            rows = data[part] - origin
            squares = _squared_distances(rows, _squared_lengths(rows), centroids - origin).T
            labels[part] = squares.argmin(axis=1)
            unsure[part] = near_boundary(np.sqrt(np.sort(squares, axis=1)[:, :2]))
    return Assigned(labels, unsure)


def kmeans(data: Any, k: int, seed: int) -> np.ndarray:
    """The centroids of the best start, the largest cluster first."""
    n, width = data.shape
    origin = data.mean(axis=0) if isinstance(data, np.ndarray) else 0
    data = data - origin
    if isinstance(data, np.ndarray):
        parts = (np.arange(n + 1) * width, np.tile(np.arange(width, dtype=np.uint32), n), data)
    else:
        parts = (data.indptr.astype(np.int64), data.indices.astype(np.uint32), data.data)
    rows = Rows(*parts[:2], np.ascontiguousarray(parts[2], float).ravel(), _squared_lengths(data))

    def run(start: int) -> tuple[float, np.ndarray, np.ndarray]:
        centres = _spread_centres(data, rows.lengths, k, np.random.default_rng([seed, start]))
        labels, bounds = np.full(n, -1), np.array([np.full(n, np.inf), np.zeros(n)])
        sums, counts = np.zeros((k, width)), np.zeros(k, np.int64)
        rounds = int(np.clip(VALUES_A_CALL // len(rows.values), 1, MOST_ROUNDS))
        for _ in range(MOST_ROUNDS // rounds):
            if _lloyd(rows, centres, labels, bounds, sums, counts, np.zeros((2, k)), rounds):
                break
        # The inertia is a constant minus this. Rounding lets equal optima tie.
        explained = float(f"{counts @ _squared_lengths(centres):.10g}")
        return explained, centres, counts

    results = tracked(map_threads(run, range(STARTS)), "k-means", STARTS)
    _, centres, counts = max(results, key=lambda result: result[0])
    return centres[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]] + origin


def _spread_centres(data: Any, lengths: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: of a few draws weighted by squared distance, keep the most useful."""
    centres, nearest = [], np.full(len(lengths), np.inf)
    draws = rng.integers(len(lengths), size=1)
    for _ in range(k):
        offered = dense(data[draws])
        options = np.minimum(nearest, _squared_distances(data, lengths, offered))
        best = options.sum(axis=1).argmin()
        centres.append(offered[best])
        nearest = options[best]
        cumulative = np.cumsum(nearest)
        draws = np.searchsorted(cumulative, rng.random(2 + int(math.log(k))) * cumulative[-1])
    return np.array(centres, float)


@kernel()
def _lloyd(
    rows: Rows, centres: np.ndarray, labels: np.ndarray, bounds: np.ndarray,
    sums: np.ndarray, counts: np.ndarray, scratch: np.ndarray, rounds: int,
) -> bool:  # fmt: skip
    """Lloyd's rounds with Hamerly's bounds, which skip rows that cannot have changed cluster."""
    k, width = centres.shape
    for _ in range(rounds):
        for c in range(k):
            scratch[0, c] = 0.0
            for j in range(width):
                scratch[0, c] += centres[c, j] * centres[c, j]
        changed = False
        for i in range(len(labels)):
            if bounds[0, i] < bounds[1, i]:
                continue
            if labels[i] >= 0:
                bounds[0, i] = math.sqrt(abs(_square(rows, i, centres, scratch, labels[i])))
                if bounds[0, i] < bounds[1, i]:
                    continue
            best, first, second = 0, math.inf, math.inf
            for c in range(k):
                square = _square(rows, i, centres, scratch, c)
                best = c if square < first else best
                first, second = min(first, square), min(second, max(first, square))
            bounds[0, i], bounds[1, i] = math.sqrt(abs(first)), math.sqrt(abs(second))
            if best != labels[i]:
                if labels[i] >= 0:
                    _add_row(rows, i, -1, sums, counts, labels[i])
                _add_row(rows, i, 1, sums, counts, best)
                labels[i], changed = best, True
        if not changed:
            return True
        largest_shift = 0.0
        for c in range(k):
            shift = 0.0
            for j in range(width if counts[c] else 0):
                step = sums[c, j] / counts[c] - centres[c, j]
                centres[c, j] += step
                shift += step * step
            scratch[1, c] = math.sqrt(shift)
            largest_shift = max(largest_shift, scratch[1, c])
        for i in range(len(labels)):
            bounds[0, i] += scratch[1, labels[i]]
            bounds[1, i] -= largest_shift
    return False


@kernel(inner=True)
def _square(rows: Rows, row: int, centres: np.ndarray, scratch: np.ndarray, centre: int) -> float:
    """The squared distance; the first row of `scratch` has the centres' squared lengths."""
    total = 0.0
    for entry in range(np.uint64(rows.offsets[row]), np.uint64(rows.offsets[row + 1])):
        total += rows.values[entry] * centres[centre, rows.columns[entry]]
    return rows.lengths[row] + scratch[0, centre] - 2 * total


@kernel(inner=True)
def _add_row(rows: Rows, row: int, sign: int, sums: np.ndarray, counts: np.ndarray, c: int) -> None:
    counts[c] += sign
    for entry in range(rows.offsets[row], rows.offsets[row + 1]):
        sums[c, rows.columns[entry]] += sign * rows.values[entry]
