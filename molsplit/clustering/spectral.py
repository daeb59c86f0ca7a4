"""Spectral clustering after Ng, Jordan and Weiss (2001), with a rule for new points."""

from dataclasses import dataclass

import numpy as np

from molsplit.clustering.eigen import too_small_to_iterate, top_eigenpairs
from molsplit.clustering.kmeans import kmeans, nearest_centroid
from molsplit.clustering.model import Assigned, Clustering, Rule
from molsplit.geometry.median import median_distance
from molsplit.geometry.points import Points
from molsplit.runtime.errors import MolsplitError
from molsplit.runtime.parallel import one_blas_thread

AFFINITIES = ("rbf", "similarity")
LAPLACIANS = ("symmetric", "random-walk", "unnormalized")
MOST_TO_FIT = 50_000
NEGLIGIBLE_DEGREE = 1e-8  # of the mean degree


@dataclass
class Extension:
    """Coordinates for any point, from its affinities to the fitted ones (the anchors)."""

    anchors: Points
    anchor_coordinates: np.ndarray
    eigenvalues: np.ndarray  # of the Laplacian
    sigma: float | None
    laplacian: str
    least_degree: float

    def coordinates(self, points: Points) -> np.ndarray:
        """Before row scaling. A point that the formula cannot place takes its nearest anchor's."""
        twin = points.find_in(self.anchors)
        result = self.anchor_coordinates[twin]
        new = np.flatnonzero(twin < 0)
        if len(new) and self.laplacian != "unnormalized":
            result[new] = self.extend(points[new])
            new = new[~np.isfinite(result[new]).all(axis=1)]
        result[new] = self.anchor_coordinates[points[new].nearest(self.anchors)[1][:, 0]]
        return result

    def extend(self, points: Points) -> np.ndarray:
        """Unlike Nyström's form, this allows for W's zero diagonal and never divides by λ."""
        vectors = np.column_stack([self.anchor_coordinates, np.ones(len(self.anchors))])
        products = points.kernel_times(vectors, self.sigma, self.anchors)
        degrees = np.where(products[:, -1:] > self.least_degree, products[:, -1:], np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            return products[:, :-1] / (1 + (1 - self.eigenvalues) * (degrees - 1))

    def scaled(self, coordinates: np.ndarray) -> np.ndarray:
        if self.laplacian != "symmetric":
            return coordinates
        lengths = np.linalg.norm(coordinates, axis=1, keepdims=True)
        return coordinates / np.where(lengths > 0, lengths, 1)


@dataclass
class SpectralRule(Extension, Rule):
    description = "nearest centroid in the extended embedding"
    centroids: np.ndarray

    def predict(self, points: Points) -> Assigned:
        return nearest_centroid(self.scaled(self.coordinates(points)), self.centroids)


class Embedding:
    """The first eigenvectors for some points. Serves any number of clusters up to its `size`."""

    extension: Extension

    def __init__(
        self, points: Points, size: int, *, affinity: str, laplacian: str, sigma: float | str,
        seed: int, exact: bool,
    ) -> None:  # fmt: skip
        self.sampled = len(points) > MOST_TO_FIT and not exact
        anchors = points
        if self.sampled:
            sample = np.random.default_rng(seed).permutation(len(points))[:MOST_TO_FIT]
            anchors = points[np.sort(sample)]
        self._sigma = None
        if affinity == "rbf":
            self._sigma = median_distance(anchors) if sigma == "median" else float(sigma)
        self._points, self._laplacian = points, laplacian
        self._anchors, self._degrees, self._floor = _connected(anchors, self._sigma)
        self.solve(size)

    def solve(self, size: int) -> None:
        anchors, sigma, laplacian = self._anchors, self._sigma, self._laplacian
        self.size = min(size, len(anchors))
        with one_blas_thread:
            values, vectors = _eigenpairs(anchors, self._degrees, sigma, laplacian, self.size)
        self.extension = Extension(anchors, vectors, values, sigma, laplacian, self._floor)
        all_fitted = anchors is self._points
        self._coordinates = vectors if all_fitted else self.extension.coordinates(self._points)

    def rows(self, k: int) -> np.ndarray:
        """What k-means sees of each point."""
        return self.extension.scaled(self._coordinates[:, :k])

    def cluster(self, k: int, seed: int) -> Clustering:
        fitted = self.extension
        coordinates = np.ascontiguousarray(fitted.anchor_coordinates[:, :k])
        centroids = kmeans(fitted.scaled(coordinates), min(k, self.size), seed)
        rule = SpectralRule(
            fitted.anchors, coordinates, fitted.eigenvalues[:k], fitted.sigma, fitted.laplacian,
            fitted.least_degree, centroids,
        )  # fmt: skip
        return Clustering(nearest_centroid(self.rows(k), centroids).labels, rule)


def _connected(points: Points, sigma: float | None) -> tuple[Points, np.ndarray, float]:
    """The points whose degree is not negligible, their degrees, and the least that counts."""
    while len(points) > 1:
        degrees = points.kernel_times(np.ones((len(points), 1)), sigma)[:, 0]
        floor = max(NEGLIGIBLE_DEGREE * degrees.mean(), 1e-20)
        if (degrees > floor).all():
            return points, degrees, floor
        points = points[degrees > floor]
    raise MolsplitError("No two points have any affinity. Use a larger sigma, or the median.")


def _eigenpairs(
    points: Points, degrees: np.ndarray, sigma: float | None, laplacian: str, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The Laplacian's smallest eigenvalues, and its eigenvectors scaled by D^−½ if normalised."""
    n, normalised = len(points), laplacian != "unnormalized"
    # The operator is S W S − diag(shift): that is I − L if normalised, and −L if not.
    scale = (degrees**-0.5 if normalised else np.ones(n))[:, None]
    shift = (np.zeros(n) if normalised else degrees)[:, None]
    if too_small_to_iterate(n, size):
        matrix = scale * points.affinities(points, sigma) * scale.T
        np.fill_diagonal(matrix, -shift)
        values, vectors = np.linalg.eigh(matrix)
        values, vectors = values[::-1][:size], vectors[:, ::-1][:, :size]
    else:
        trivial = 1 / scale[:, 0] / np.linalg.norm(1 / scale)
        values, vectors = top_eigenpairs(
            lambda block: scale * points.kernel_times(scale * block, sigma) - shift * block,
            trivial,
            size,
        )
        values, vectors = np.r_[float(normalised), values], np.column_stack([trivial, vectors])
    values[0] = normalised
    return np.maximum(float(normalised) - values, 0), scale * vectors
