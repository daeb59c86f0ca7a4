"""The Butina split."""

from dataclasses import dataclass

import numpy as np

from molsplit.clustering.butina import butina
from molsplit.clustering.model import Clustering
from molsplit.geometry.points import Points
from molsplit.inputs.dataset import Dataset
from molsplit.runtime.errors import check_share
from molsplit.runtime.feedback import warn
from molsplit.strategies.base import Groups, Plan, Request, Strategy

NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Butina(Strategy):
    """Whole sphere-exclusion clusters to a side (Butina 1999).

    butina_similarity: a centre takes the molecules at least this similar to it. RDKit's
        argument is the distance, so 0.35 here is 0.65 there.
    """

    name = "butina"
    butina_similarity: float = 0.35

    def __post_init__(self) -> None:
        check_share("The Butina similarity", self.butina_similarity, ends=True)

    def cluster(self, points: Points, seed: int) -> Clustering:
        return butina(points, self.butina_similarity)

    def plan(self, data: Dataset, request: Request) -> Plan:
        labels, rule = self.cluster(data.points, request.seed)
        single = float((np.bincount(labels) == 1).mean())
        if single >= NEARLY_ALL:
            warn(
                f"{single:.0%} of the Butina clusters hold a single molecule, so this is close to "
                f"a random split. Lower --butina-similarity from {self.butina_similarity}."
            )
        return Groups(labels[data.point_of], details={"single_cluster_share": single}, rule=rule)
