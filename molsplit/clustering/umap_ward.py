"""A two-dimensional UMAP layout, cut into Ward clusters."""

import warnings
from collections.abc import Callable

import numpy as np

from molsplit.geometry.points import Points
from molsplit.runtime.errors import MolsplitError

NEIGHBOURS = 15
MOST_FOR_WARD = 10_000  # SciPy's linkage holds all pairwise distances


def umap_layout(points: Points, seed: int) -> np.ndarray:
    try:
        from umap import UMAP
    except ImportError:
        raise MolsplitError(
            "The umap strategy needs umap-learn. In the molsplit checkout, run: "
            "pip install '.[umap]'"
        ) from None
    k = max(min(NEIGHBOURS, len(points) - 1), 2)
    # Our exact neighbours are faster than UMAP's approximate ones, and serve every metric.
    similarities, index = points.nearest(points, k)
    graph = (index, points.to_distance(similarities).astype(np.float32))
    model = UMAP(k, precomputed_knn=graph, init="random", random_state=seed % 2**32, n_jobs=1)
    with warnings.catch_warnings(action="ignore"):  # that it could not transform new data
        return model.fit_transform(np.arange(len(points), dtype=np.float32)[:, None])


def ward_tree(layout: np.ndarray, seed: int) -> Callable[[int], np.ndarray]:
    """A function from a number of clusters to each point's label."""
    from scipy.cluster.hierarchy import fcluster, ward
    from scipy.spatial import KDTree

    sample = layout[np.random.default_rng(seed).permutation(len(layout))[:MOST_FOR_WARD]]
    tree, nearest = ward(sample), KDTree(sample).query(layout)[1]
    return lambda k: fcluster(tree, k, "maxclust")[nearest].astype(np.int64) - 1
