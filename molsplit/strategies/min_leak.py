"""The split with the fewest leaks."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from molsplit.geometry.graph import neighbour_graph
from molsplit.inputs.dataset import Dataset
from molsplit.partition.peeling import Peeler
from molsplit.partition.sizes import TRAIN
from molsplit.runtime.errors import MolsplitError, check_count, check_share
from molsplit.strategies.base import Cut, Earlier, Plan, Request, Strategy
from molsplit.strategies.drawing import check_sizes


@dataclass(frozen=True)
class MinLeak(Strategy):
    """Keeps every molecule and the sizes, with as few leaking test rows as the search can find.

    max_lone_share: the most of the test set that molecules with no neighbour at all may fill
        (or their share of the data, if that is more).
    effort: a multiple of the usual number of search steps.
    """

    name = "min-leak"
    leaves_gap: ClassVar[bool] = False
    max_lone_share: float = 0.5
    effort: int = 1

    def __post_init__(self) -> None:
        check_share("max_lone_share", self.max_lone_share, ends=True)
        check_count("effort", self.effort, 1)

    @property
    def describes(self) -> tuple[str, ...]:
        return ("mw",)  # for the summary

    def peeler(self, data: Dataset, request: Request, threshold: float) -> Peeler:
        graph = neighbour_graph(data.points, threshold, data.point_of, data.unit_of)
        return Peeler(
            graph, data.unit_sizes, data.unit_keys, request.strata, self.max_lone_share,
            self.leaves_gap, request.seed, self.effort,
        )  # fmt: skip

    def plan(self, data: Dataset, request: Request) -> Plan:
        peeler = self.peeler(data, request, request.leak_threshold)
        sides = peeler.peel(request.sizes)
        if sides is None:
            raise MolsplitError("A few large groups leave too few rows for every side.")
        check_sizes(sides, data.unit_sizes, request, "compounds")
        return cut_of_units(data, sides, peeler)

    def extend(self, data: Dataset, earlier: Earlier) -> Plan:
        """In train, a molecule near held-out ones would make them all leak, so it joins them."""
        sides = np.full(len(data), TRAIN)
        for side, near in sides_in_reach(data, earlier.sides, earlier).items():
            sides[near] = side
        return Cut(sides)


def cut_of_units(data: Dataset, sides: np.ndarray, peeler: Peeler) -> Cut:
    lone = (np.diff(peeler.graph.indptr) == 0)[data.unit_of]
    return Cut(sides[data.unit_of], lone=lone)


def sides_in_reach(data: Dataset, sides: np.ndarray, earlier: Earlier) -> dict[int, np.ndarray]:
    """For each side in rising order, the new members with a neighbour on it."""
    points, place = data.points_in(earlier.is_new)
    reach = {}
    for side in np.unique(sides[sides >= 0]).tolist():
        closest = points.nearest(data.points_in(sides == side)[0])[0][:, 0]
        reach[side] = np.zeros(len(data), bool)
        reach[side][earlier.is_new] = closest[place] > earlier.leak_threshold
    return reach
