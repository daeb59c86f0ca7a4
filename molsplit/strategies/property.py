"""The split by a property."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from molsplit.chem.describe import PROPERTIES
from molsplit.inputs.dataset import Dataset
from molsplit.partition.sizes import EXCLUDED, UNPLACED
from molsplit.runtime.errors import MolsplitError, check_choice, quoted
from molsplit.runtime.feedback import warn
from molsplit.strategies.base import Cut, Earlier, Plan, Ranking, Request, Strategy
from molsplit.strategies.drawing import from_ranking


@dataclass(frozen=True)
class Property(Strategy):
    """One end of a property's range is the test set; folds are bands of it. Deterministic.

    property: "mw", "logp", "tpsa" or "heavy-atoms"; or a numeric column, or its values.
    test_end: "high" or "low".
    """

    name = "property"
    stratifies = False

    @property
    def deterministic(self) -> bool:
        return True

    @property
    def describes(self) -> tuple[str, ...]:
        computed = isinstance(self.property, str) and self.property in PROPERTIES
        return (self.property,) if computed else ()

    # Last, because the field hides the decorator used above.
    property: Any = "mw"
    test_end: str = "high"

    def __post_init__(self) -> None:
        check_choice("test end", self.test_end, ("high", "low"))

    def _ranks(self, data: Dataset) -> np.ndarray:
        """Rising towards the test end. A missing value ranks first, so it stays in train."""
        if self.describes:
            # A sum's last digits depend on the order of the atoms.
            values = data.described(self.property).astype(float).round(6)
        else:
            values = data.labels(self.property, "property", numeric=True)[0].values
        return np.where(np.isnan(values), -np.inf, values if self.test_end == "high" else -values)

    def plan(self, data: Dataset, request: Request) -> Plan:
        ranks = self._ranks(data)
        missing, name = int(np.isneginf(ranks).sum()), quoted(self.settings()["property"])
        if missing > request.sizes.targets[0]:
            raise MolsplitError(f"{missing:,} of {len(data):,} rows have no value of {name}.")
        if missing:
            warn(f"{missing:,} rows have no value of {name}. They go to {request.sizes.name(0)}.")
        cut = from_ranking(data, Ranking(ranks, strict=True), request)
        later = sorted(request.sizes.sides)[1:]
        cut.details = {"side_starts": [[s, float(ranks[cut.sides == s].min())] for s in later]}
        return cut

    def extend(self, data: Dataset, earlier: Earlier) -> Plan:
        ranks = self._ranks(data)
        sides = np.zeros(len(data), np.int64)
        for side, start in earlier.details["side_starts"]:
            sides[ranks >= start] = side
        lacking = np.flatnonzero(np.isneginf(ranks) & (earlier.sides == UNPLACED))
        sides[lacking] = EXCLUDED
        return Cut(sides, notes=dict.fromkeys(lacking.tolist(), "no value of the property"))
