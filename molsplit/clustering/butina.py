"""Butina's sphere exclusion, as RDKit does it without reordering, in memory linear in N."""

import numpy as np

from molsplit.clustering.model import Clustering, NearestCentre
from molsplit.geometry.points import Points
from molsplit.runtime.feedback import Progress

CANDIDATES_AT_ONCE = 1024


def butina(points: Points, similarity: float) -> Clustering:
    """In falling order of neighbours, each free point takes all free points this similar to it."""
    floor = np.nextafter(similarity, -1)  # a tie is a neighbour
    counts = np.zeros(len(points), np.int64)
    for pairs in points.pairs_above(floor):
        np.add.at(counts, pairs.ravel(), 1)
    free = np.argsort(counts, kind="stable")[::-1]
    centre_of = np.arange(len(points))
    centres: list[int] = []
    with Progress("Butina clusters", len(points)) as progress:
        while len(free):
            new = _first_centres(points, free[:CANDIDATES_AT_ONCE], floor)
            centres += new.tolist()
            others = free[~np.isin(free, new)]
            first_near = np.full(len(others), len(new), np.int32)
            for members, near in points[others].pairs_above(floor, points[new]):
                np.minimum.at(first_near, members, near)
            taken = first_near < len(new)
            centre_of[others[taken]] = new[first_near[taken]]
            progress.advance(len(new) + int(taken.sum()))
            free = others[~taken]
    label_of = np.empty(len(points), np.int64)
    label_of[centres] = np.arange(len(centres))
    return Clustering(label_of[centre_of], NearestCentre(points[centres], np.arange(len(centres))))


def _first_centres(points: Points, candidates: np.ndarray, floor: float) -> np.ndarray:
    near = points[candidates].similarities(points[candidates]) > floor
    is_centre = np.ones(len(candidates), bool)
    for i in range(len(candidates)):
        if is_centre[i]:
            is_centre[i + 1 :] &= ~near[i, i + 1 :]
    return candidates[is_centre]
