"""Points paired with label values, under SPXY's joint distance."""

from typing import Any, Self

import numpy as np

from molsplit.geometry.farthest import farthest_pair
from molsplit.geometry.points import Points
from molsplit.geometry.vectors import VectorPoints


class LabelledPoints(Points):
    """Feature distance plus label distance, each divided by its largest value."""

    bounded = False

    def __init__(self, points: Points, labels: np.ndarray) -> None:
        self._parts = (points, VectorPoints(labels, "euclidean"))
        self._scales = [farthest_pair(part)[0] or 1.0 for part in self._parts]
        self.rows = np.arange(len(points))

    def distances(self, refs: Self) -> np.ndarray:
        features, labels = (part[self.rows].distances(part[refs.rows]) for part in self._parts)
        features /= self._scales[0]
        labels /= self._scales[1]
        return np.add(features, labels, out=features)

    def coordinates(self) -> Any:
        return self._parts[0][self.rows].coordinates()

    def identities(self) -> np.ndarray:
        return self.rows
