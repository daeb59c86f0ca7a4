"""How near the test rows are to the training rows. Masks and results are over members."""

from typing import Any

import numpy as np

from molsplit.inputs.dataset import Dataset
from molsplit.runtime.hashing import seeded

MOST_ROWS_FOR_ALL_PAIRS = 250_000
SAMPLED_ROWS = 10_000
QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95, "max": 1.0}


def is_too_large(data: Dataset) -> bool:
    return len(data) > MOST_ROWS_FOR_ALL_PAIRS


def sample_of(data: Dataset, members: np.ndarray, size: int = SAMPLED_ROWS) -> np.ndarray:
    """A mask of at most `size` of the members, the same each time."""
    candidates = np.flatnonzero(members)
    shuffled = candidates[np.argsort(seeded(candidates.astype(np.uint64), 0))]
    sample = np.zeros(len(data), bool)
    sample[shuffled[:size]] = True
    return sample


def nearest_in(
    data: Dataset, queries: np.ndarray, train: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each query member, its highest similarity to train, and the member that has it."""
    points, place = data.points_in(queries)
    references, first = np.unique(data.point_of[train], return_index=True)
    similarities, index = points.nearest(data.points[references])
    return similarities[place, 0], np.flatnonzero(train)[first[index[place, 0]]]


def nearest_summary(similarities: np.ndarray, threshold: float) -> dict[str, Any]:
    spread = np.quantile(similarities, list(QUANTILES.values())).tolist()
    return {
        "leak_threshold": threshold,
        "leak_share": float((similarities > threshold).mean()),
        "nn_similarity": {"mean": float(similarities.mean())}
        | dict(zip(QUANTILES, spread, strict=True)),
    }


def shared(data: Dataset, train: np.ndarray, test: np.ndarray) -> dict[str, int | None]:
    """The compounds and the Murcko scaffolds that are on both sides."""
    scaffolds = None
    if data.has_structures:
        each = data.described("scaffold")
        scaffolds = len(set(each[train]) & set(each[test]) - {""})
    compounds = len(np.intersect1d(data.compound_of[train], data.compound_of[test]))
    return {"shared_compounds": compounds, "shared_scaffolds": scaffolds}


def kernel_measures(data: Dataset, train: np.ndarray, test: np.ndarray) -> dict[str, float | None]:
    """Klarner's MMD and DataSAIL's scaled leakage, from one pass over all pairs."""
    full = np.array([train.sum(), test.sum()], float)
    if is_too_large(data):
        train, test = sample_of(data, train), sample_of(data, test)
    points, place = data.points_in(train | test)
    counts = np.column_stack([np.bincount(place, side[train | test]) for side in (train, test)])
    own = points.self_similarities()[:, None]
    sums = counts.T @ (points.kernel_times(counts, None) + own * counts)
    rows, diagonal = counts.sum(axis=0), (own * counts).sum(axis=0)
    between = sums[0, 1] / rows.prod()
    within = (sums.diagonal() - diagonal) / np.maximum(rows * (rows - 1), 1)
    across = 2 * between * full.prod()
    total = across + (within * full * (full - 1) + diagonal / rows * full).sum()
    square = float(within.sum() - 2 * between) if rows.min() > 1 else None
    return {
        "mmd": None if square is None else max(square, 0) ** 0.5,
        "mmd_squared": square,
        "scaled_leakage": float(across / total) if total else 0.0,
    }


def ave_bias(
    data: Dataset, train: np.ndarray, test: np.ndarray, classes: np.ndarray
) -> float | None:
    """(AA − AI) + (II − IA) for classes 0 and 1; None if a side lacks one of them."""
    bias = 0.0
    for own in (0, 1):
        queries = test & (classes == own)
        if is_too_large(data):
            queries = sample_of(data, queries)
        for other, sign in ((own, 1), (1 - own, -1)):
            references = train & (classes == other)
            if not (queries.any() and references.any()):
                return None
            bias += sign * float(nearest_in(data, queries, references)[0].mean())
    return bias
