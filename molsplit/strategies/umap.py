"""The UMAP split."""

from dataclasses import dataclass

from molsplit.clustering.umap_ward import umap_layout, ward_tree
from molsplit.inputs.dataset import Dataset
from molsplit.strategies.base import Groups, Plan, Request, Strategy
from molsplit.strategies.cluster_count import (
    check_n_clusters,
    counts_to_try,
    fewest_clusters,
    lacks_structure,
)


@dataclass(frozen=True)
class UMAP(Strategy):
    """Whole Ward clusters of a UMAP layout to a side (Guo et al. 2025). Needs the umap extra.

    n_clusters: a number, or "auto" as for the spectral split.
    """

    name = "umap"
    n_clusters: int | str = "auto"

    def __post_init__(self) -> None:
        check_n_clusters(self.n_clusters)

    def plan(self, data: Dataset, request: Request) -> Plan:
        if lacks_structure(data.points):
            return Groups()
        counts = counts_to_try(self.n_clusters, len(data.points), request)
        cut = ward_tree(umap_layout(data.points, request.seed), request.seed)
        labels, _ = fewest_clusters(data, request, counts, lambda k: (cut(k), None))
        return Groups(labels[data.point_of])
