"""The MaxMin split."""

from dataclasses import dataclass

import numpy as np

from molsplit.geometry.farthest import farthest_first
from molsplit.inputs.dataset import Dataset
from molsplit.partition.sizes import TEST, TRAIN
from molsplit.runtime.errors import check_choice
from molsplit.strategies.base import Plan, Ranking, Request, Strategy


@dataclass(frozen=True)
class MaxMin(Strategy):
    """Diverse picks from a seeded first molecule (Ashton et al. 2002).

    diverse: the side that gets the picks, "test" (a hard split) or "train" (an easy one).
    """

    name = "maxmin"
    has_folds = stratifies = False
    diverse: str = "test"

    def __post_init__(self) -> None:
        check_choice("diverse side", self.diverse, ("test", "train"))

    def plan(self, data: Dataset, request: Request) -> Plan:
        test_first = self.diverse == "test"
        start = int(np.random.default_rng(request.seed).integers(len(data.points)))
        enough = len(data) - request.sizes.targets[TRAIN if test_first else TEST]
        order = farthest_first(data.points, [start], np.bincount(data.point_of), enough)
        return Ranking(np.argsort(order)[data.point_of], test_first)
