"""The k-means split."""

from dataclasses import dataclass

from molsplit.clustering.kmeans import cluster_features
from molsplit.clustering.model import Clustering
from molsplit.geometry.points import Points
from molsplit.inputs.dataset import Dataset
from molsplit.strategies.base import Groups, Plan, Request, Strategy
from molsplit.strategies.cluster_count import (
    check_n_clusters,
    counts_to_try,
    fewest_clusters,
    first_count,
    lacks_structure,
)


@dataclass(frozen=True)
class KMeans(Strategy):
    """Whole k-means clusters of the fingerprints or descriptors to a side.

    n_clusters: a number, or "auto" as for the spectral split.
    """

    name = "kmeans"
    n_clusters: int | str = "auto"

    def __post_init__(self) -> None:
        check_n_clusters(self.n_clusters)

    def cluster(self, points: Points, seed: int) -> Clustering:
        return cluster_features(points, first_count(self.n_clusters, len(points)), seed)

    def plan(self, data: Dataset, request: Request) -> Plan:
        if lacks_structure(data.points):
            return Groups()
        counts = counts_to_try(self.n_clusters, len(data.points), request)
        labels, rule = fewest_clusters(
            data, request, counts, lambda k: cluster_features(data.points, k, request.seed)
        )
        return Groups(labels[data.point_of], rule=rule)
