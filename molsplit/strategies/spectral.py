"""The spectral split."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from molsplit.clustering.model import Clustering
from molsplit.clustering.spectral import AFFINITIES, LAPLACIANS, Embedding, SpectralRule
from molsplit.geometry.points import Points
from molsplit.inputs.dataset import Dataset
from molsplit.partition.ordered import fill_until_full
from molsplit.runtime.errors import MolsplitError, check_choice
from molsplit.runtime.hashing import seeded
from molsplit.strategies.base import Cut, Groups, Plan, Request, Strategy
from molsplit.strategies.cluster_count import (
    check_n_clusters,
    counts_to_try,
    fewest_clusters,
    first_count,
    lacks_structure,
)
from molsplit.strategies.drawing import pack

CLUSTERS_A_SIDE = 5


@dataclass(frozen=True)
class Spectral(Strategy):
    """Whole spectral clusters to a side (Ng, Jordan and Weiss 2001; Klarner et al. 2023).

    n_clusters: a number, or "auto": 10, raised until several assignments meet the sizes.
    affinity: "rbf" on the distance, or "similarity" itself as Klarner et al. use it.
    sigma: the RBF's width; by default the median distance over all pairs.
    laplacian: "symmetric", "random-walk" (scikit-learn's) or "unnormalized".
    assignment: "balanced" meets the sizes; "fill" is the published rule, which overshoots.
    exact: fit all points even above 50,000, where a sample is fitted by default.
    """

    name = "spectral"
    n_clusters: int | str = "auto"
    affinity: str = "rbf"
    sigma: float | str = "median"
    laplacian: str = "symmetric"
    assignment: str = "balanced"
    exact: bool = False

    def __post_init__(self) -> None:
        check_n_clusters(self.n_clusters)
        check_choice("affinity", self.affinity, AFFINITIES)
        check_choice("laplacian", self.laplacian, LAPLACIANS)
        check_choice("assignment", self.assignment, ("balanced", "fill"))
        is_width = isinstance(self.sigma, Real) and 1e-12 < float(self.sigma) < np.inf
        if not (self.sigma == "median" or (is_width and self.affinity == "rbf")):
            raise MolsplitError(
                f"sigma must be 'median' or, with the rbf affinity, a positive number, "
                f"not {self.sigma!r}."
            )

    @property
    def has_folds(self) -> bool:  # type: ignore[override]
        return self.assignment == "balanced"

    stratifies = has_folds  # type: ignore[assignment]

    def embed(self, points: Points, size: int, seed: int) -> Embedding:
        return Embedding(
            points, size, affinity=self.affinity, laplacian=self.laplacian, sigma=self.sigma,
            seed=seed, exact=self.exact,
        )  # fmt: skip

    def cluster(self, points: Points, seed: int) -> Clustering:
        k = first_count(self.n_clusters, len(points))
        return self.embed(points, k, seed).cluster(k, seed)

    def plan(self, data: Dataset, request: Request) -> Plan:
        if lacks_structure(data.points):
            return Groups()
        counts = counts_to_try(self.n_clusters, len(data.points), request)
        counts = counts[:1] if self.assignment == "fill" else counts
        # More sides usually need more clusters, and one wide solve is cheaper than two.
        likely = min(CLUSTERS_A_SIDE * len(request.sizes.sides), counts[-1])
        embedding = self.embed(data.points, max(counts[0], likely), request.seed)

        def cluster(k: int) -> Clustering:
            if k > embedding.size:
                embedding.solve(counts[-1])
            return embedding.cluster(k, request.seed)

        labels, rule = fewest_clusters(data, request, counts, cluster)
        assert isinstance(rule, SpectralRule)
        details = {"sigma": rule.sigma, "eigenvalues": rule.eigenvalues.round(6).tolist()}
        if embedding.sampled:
            details["fitted_sample"] = len(rule.anchors)
        groups = Groups(labels[data.point_of], details=details, rule=rule)
        return groups if self.assignment == "balanced" else _filled(data, groups, request)


def _filled(data: Dataset, groups: Groups, request: Request) -> Cut:
    assert groups.labels is not None
    packing, group_of = pack(data, groups.labels, request)
    order = np.argsort(seeded(packing.keys, request.seed))
    sides = fill_until_full(packing.weights[order], request.sizes)[np.argsort(order)]
    request.sizes.check(
        request.sizes.count(sides, packing.weights),
        "the fill rule adds whole clusters to train until it is full",
        "Use --assignment balanced, or another seed.",
        lenient=True,
    )
    clusters = data.by_unit(groups.labels)[data.unit_of]
    return Cut(sides[group_of][data.unit_of], clusters, details=groups.details, rule=groups.rule)
