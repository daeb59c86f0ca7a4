"""A user's own scikit-learn clusterer, behind our interface."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from molsplit.clustering.model import Assigned, Clustering, NearestCentre, Rule, medoids
from molsplit.geometry.points import Points, dense
from molsplit.runtime.memory import require_memory


def _input_for(estimator: Any, points: Points) -> np.ndarray:
    if "precomputed" in (getattr(estimator, "metric", None), getattr(estimator, "affinity", None)):
        require_memory(8 * len(points) ** 2, "A precomputed matrix", "Use a built-in clustering.")
        wants_distances = getattr(estimator, "metric", None) == "precomputed"
        return points.distances(points) if wants_distances else points.similarities(points)
    return dense(points.coordinates())


@dataclass
class OwnPredict(Rule):
    description = "the clusterer's predict"
    estimator: Any

    def predict(self, points: Points) -> Assigned:
        labels = np.asarray(self.estimator.predict(dense(points.coordinates())), np.int64)
        return Assigned(labels, np.full(len(points), np.nan))


def fit_foreign(template: Any, points: Points, seed: int, n_clusters: int | None) -> Clustering:
    """New points go by the clusterer's `predict`, or else to the nearest medoid."""
    from sklearn.base import clone

    estimator = clone(template)
    if n_clusters:
        estimator.set_params(n_clusters=n_clusters)
    if estimator.get_params().get("random_state", 0) is None:
        estimator.set_params(random_state=seed % 2**32)
    labels = np.asarray(estimator.fit_predict(_input_for(estimator, points)), np.int64)
    if hasattr(estimator, "predict") and labels.min() >= 0:
        return Clustering(labels, OwnPredict(estimator))
    noise = labels < 0  # such points resemble nothing, so each is a cluster
    labels[noise] = labels.max() + 1 + np.arange(noise.sum())
    centres = medoids(points, labels)
    return Clustering(labels, NearestCentre(points[centres], labels[centres]))
