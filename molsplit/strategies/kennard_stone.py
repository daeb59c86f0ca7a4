"""The Kennard–Stone split."""

from dataclasses import dataclass

import numpy as np

from molsplit.geometry.farthest import farthest_first, farthest_pair
from molsplit.geometry.points import Points
from molsplit.inputs.dataset import Dataset
from molsplit.partition.sizes import TEST
from molsplit.strategies.base import Plan, Ranking, Request, Strategy


@dataclass(frozen=True)
class KennardStone(Strategy):
    """Train spans the data and test lies inside it (Kennard and Stone 1969). Deterministic."""

    name = "kennard-stone"
    has_folds = stratifies = False

    @property
    def deterministic(self) -> bool:
        return True

    def space(self, data: Dataset) -> tuple[Points, np.ndarray]:
        """The points to pick from, and each member's point."""
        return data.points, data.point_of

    def plan(self, data: Dataset, request: Request) -> Plan:
        points, point_of = self.space(data)
        enough = len(data) - request.sizes.targets[TEST]
        order = farthest_first(points, farthest_pair(points)[1], np.bincount(point_of), enough)
        return Ranking(np.argsort(order)[point_of])
