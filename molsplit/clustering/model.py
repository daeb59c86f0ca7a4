"""What every clustering gives: labels, and a rule for new points."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from molsplit.geometry.points import Points

BOUNDARY_RATIO = 1.1


class Assigned(NamedTuple):
    labels: np.ndarray
    near_boundary: np.ndarray


class Rule(ABC):
    """A fitted rule for new points. Rules are dataclasses of arrays, so that they can be saved.

    A field named `anchors` holds points, and fields named `anchor_*` have a row for each.
    """

    description: ClassVar[str]

    @abstractmethod
    def predict(self, points: Points) -> Assigned: ...


class Clustering(NamedTuple):
    labels: np.ndarray
    rule: Rule


def near_boundary(nearest_first: np.ndarray) -> np.ndarray:
    """From distances to the nearest centres in rising order, whether the second is a near miss."""
    if nearest_first.shape[1] < 2:
        return np.zeros(len(nearest_first), bool)
    return nearest_first[:, 1] < BOUNDARY_RATIO * nearest_first[:, 0]


@dataclass
class NearestCentre(Rule):
    description = "nearest centre"
    anchors: Points
    anchor_labels: np.ndarray

    def predict(self, points: Points) -> Assigned:
        similarities, index = points.nearest(self.anchors, 2)
        distances = points.to_distance(similarities)
        return Assigned(self.anchor_labels[index[:, 0]], near_boundary(distances))


def medoids(points: Points, labels: np.ndarray) -> np.ndarray:
    """For each cluster in order, the position of the point most similar to the rest of it."""
    order = np.argsort(labels, kind="stable")
    clusters = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    totals = (
        points[members].kernel_times(np.ones((len(members), 1)), None) for members in clusters
    )
    return np.array([members[t.argmax()] for members, t in zip(clusters, totals, strict=True)])
