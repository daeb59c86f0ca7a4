"""How the labels and the distances of the test set differ from those elsewhere."""

import math
from typing import Any

import numpy as np

from molsplit.inputs.dataset import Dataset
from molsplit.inputs.labels import Labels

MOOD_NEIGHBOURS = 5


def mean_shift(values: np.ndarray, train: np.ndarray, test: np.ndarray) -> dict[str, float | None]:
    known = ~np.isnan(values)
    sides = {"train_mean": values[train & known], "test_mean": values[test & known]}
    # fsum is exact, so the mean does not depend on the order of the rows.
    return {
        name: math.fsum(part) / len(part) if len(part) else None for name, part in sides.items()
    }


def label_shift(labels: Labels, train: np.ndarray, test: np.ndarray) -> dict[str, Any]:
    """For classes, their rates and Fisher's test; for numbers, means and Wasserstein distance."""
    from scipy import stats

    ours, theirs = (labels.values[side & labels.known] for side in (train, test))
    shift: dict[str, Any] = {"n_train": len(ours), "n_test": len(theirs)}
    shift["n_censored"] = labels.n_censored
    if not (len(ours) and len(theirs)):
        return shift
    if not labels.classes:
        distance = float(stats.wasserstein_distance(ours, theirs))
        return shift | mean_shift(labels.values, train, test) | {"wasserstein": distance}
    counts = np.array(
        [np.bincount(v.astype(int), minlength=len(labels.classes)) for v in (ours, theirs)]
    )
    rates = counts / counts.sum(axis=1, keepdims=True)
    shift["train_rates"], shift["test_rates"] = (
        dict(zip(labels.classes, side.tolist(), strict=True)) for side in rates
    )
    # With more than two classes, the one that moved most is tested against the rest.
    moved = len(labels.classes) - 1 - np.abs(rates[0] - rates[1])[::-1].round(12).argmax()
    table = np.column_stack([counts[:, moved], counts.sum(axis=1) - counts[:, moved]])
    p_value = max(float(stats.fisher_exact(table).pvalue), 1e-300)
    return shift | {
        "class": labels.classes[moved],
        "fisher_minus_log10_p": abs(math.log10(p_value)),
    }


def neighbour_distances(data: Dataset, queries: np.ndarray, references: np.ndarray) -> np.ndarray:
    """Each query member's mean distance to its five nearest reference points."""
    points, place = data.points_in(queries)
    similarities = points.nearest(data.points_in(references)[0], MOOD_NEIGHBOURS)[0]
    return points.to_distance(similarities).mean(axis=1)[place]


def representativeness(test: np.ndarray, deployment: np.ndarray) -> float:
    """1 − the Jensen–Shannon distance (base 2) between two samples' kernel densities."""
    from scipy.ndimage import gaussian_filter1d
    from scipy.spatial.distance import jensenshannon

    both = np.concatenate([test, deployment])
    margin = max(float(np.ptp(both)), 1e-6) / 2
    edges = np.linspace(both.min() - margin, both.max() + margin, 1001)

    def density(sample: np.ndarray) -> np.ndarray:
        scott = sample.std() * len(sample) ** -0.2 / (edges[1] - edges[0])
        return gaussian_filter1d(np.histogram(sample, edges)[0].astype(float), max(scott, 1))

    return 1 - float(np.nan_to_num(jensenshannon(density(test), density(deployment), base=2)))
