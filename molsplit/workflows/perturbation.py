"""Refitting a clustering on random parts of the data, and comparing the runs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from molsplit.clustering.foreign import fit_foreign
from molsplit.clustering.model import Clustering
from molsplit.geometry.points import Points
from molsplit.inputs.dataset import Dataset
from molsplit.inputs.units import majority
from molsplit.measures.agreement import Agreement, Overlap
from molsplit.runtime.errors import MolsplitError, check_choice, check_count, check_share
from molsplit.runtime.parallel import map_jobs
from molsplit.strategies.base import Strategy
from molsplit.strategies.spectral import Spectral
from molsplit.workflows.retention import all_but

NOT_ASSESSED = -1
TINY_SHARE = 0.01

# From points and a seed, a clustering for each number of clusters under study.
Fit = Callable[[Points, int], list[Clustering]]


@dataclass(frozen=True)
class Scheme:
    """Runs are compared on the units that both left out (holdout) or both fitted (subsample)."""

    name: str = "holdout"
    runs: int = 20
    holdout: float = 0.3

    def __post_init__(self) -> None:
        check_choice("scheme", self.name, ("holdout", "subsample"))
        check_count("runs", self.runs, 2)
        check_share("The held-out share", self.holdout)


class Run(NamedTuple):
    labels: np.ndarray  # for each unit
    facts: dict[str, Any]
    rule: str


def fit_each(method: Any, counts: list[Any], points: Points, seed: int) -> list[Clustering]:
    """`method` is a strategy that clusters, or a scikit-learn clusterer. A count may be None."""
    if max(count or 2 for count in counts) > len(points):
        raise MolsplitError(
            f"A run fits only {len(points)} distinct points, too few for the clusters. "
            "Ask for fewer clusters, or a smaller --holdout."
        )
    if isinstance(method, Spectral):
        embedding = method.embed(points, max(counts), seed)
        return [embedding.cluster(k, seed) for k in counts]
    if isinstance(method, Strategy):
        each: list[Any] = [replace(method, **{"n_clusters": k}) if k else method for k in counts]
        return [one.cluster(points, seed) for one in each]
    return [fit_foreign(method, points, seed, k) for k in counts]


def perturb(data: Dataset, fit: Fit, scheme: Scheme, seed: int) -> list[list[Run]]:
    """For each clustering that `fit` gives, its runs."""
    work = partial(_run, data, fit, scheme, seed)
    by_run = map_jobs(work, range(scheme.runs), "Stability runs", prefer="threads")
    return [list(runs) for runs in zip(*by_run, strict=True)]


def _run(data: Dataset, fit: Fit, scheme: Scheme, seed: int, number: int) -> list[Run]:
    fitted_units = all_but(data, scheme.holdout, seed, number, -2)
    fitted = fitted_units[data.unit_of]
    points, fitted_place = data.points_in(fitted)
    held_points, held_place = data.points_in(~fitted)
    runs = []
    for clustering in fit(points, seed + 1 + number):
        assigned = clustering.rule.predict(held_points)
        by_member = np.empty(len(data), np.int64)
        by_member[fitted] = clustering.labels[fitted_place]
        by_member[~fitted] = assigned.labels[held_place]
        labels = majority(data.unit_of, by_member)
        sizes = np.bincount(clustering.labels)
        held_counts = np.bincount(labels[~fitted_units], minlength=len(sizes))
        facts = {
            "n_train_units": fitted_units.sum(),
            "n_held_out_units": (~fitted_units).sum(),
            "n_train_points": len(points),
            "train_cluster_sizes": sizes,
            "held_out_counts": held_counts,
            "vanished": np.flatnonzero(held_counts == 0),
            "tiny": np.flatnonzero(sizes < TINY_SHARE * len(points)),
            "near_boundary_share": assigned.near_boundary[held_place].mean(),
        }
        assessed = fitted_units if scheme.name == "subsample" else ~fitted_units
        runs.append(
            Run(np.where(assessed, labels, NOT_ASSESSED), facts, clustering.rule.description)
        )
    return runs


def overlap_on_shared(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, Overlap]:
    shared = np.flatnonzero((first != NOT_ASSESSED) & (second != NOT_ASSESSED))
    return shared, Overlap(first[shared], second[shared])


class RunPairs:
    """Every pair of runs, compared on the units that both assessed."""

    def __init__(self, runs: list[Run]) -> None:
        self.pairs: dict[tuple[int, int], Agreement] = {}
        kept = np.zeros(len(runs[0].labels))
        self.times_compared = np.zeros(len(kept), int)
        for a, b in combinations(range(len(runs)), 2):
            shared, overlap = overlap_on_shared(runs[a].labels, runs[b].labels)
            self.pairs[a, b] = overlap.agreement()
            if len(shared) > 1:
                kept[shared] += overlap.companions_kept()
                self.times_compared[shared] += 1
        self.steadiness = kept / np.where(self.times_compared, self.times_compared, np.nan)

    def values(self, name: str) -> np.ndarray:
        return np.array([getattr(pair, name) for pair in self.pairs.values()], float)

    def summary(self) -> dict[str, Any]:
        spreads = {name: spread(self.values(name)) for name in Agreement._fields}
        undefined = np.isnan(self.values("agreement")).sum()
        return spreads | {"n_run_pairs": len(self.pairs), "n_undefined": undefined}


def spread(values: np.ndarray) -> dict[str, float]:
    defined = values[~np.isnan(values)]
    quantiles = np.quantile(defined, [0.5, 0.05, 0, 1]) if len(defined) else [np.nan] * 4
    return dict(zip(("median", "q05", "min", "max"), quantiles, strict=True))


def best_match_jaccard(reference: np.ndarray, runs: list[Run]) -> np.ndarray:
    """For each cluster of the whole data, its mean Jaccard with its best match in each run."""
    totals, counts = np.zeros(reference.max() + 1), np.zeros(reference.max() + 1)
    for run in runs:
        shared, overlap = overlap_on_shared(reference, run.labels)
        present = np.unique(reference[shared])
        totals[present] += overlap.best_matches()
        counts[present] += 1
    return totals / np.where(counts, counts, np.nan)
