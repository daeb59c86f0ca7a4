"""The `stability` verb."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from molsplit.inputs.dataset import Dataset, as_dataset, take_data_options
from molsplit.inputs.units import NO_GROUP, group_keys, majority, numbered
from molsplit.measures.leakage import is_too_large, nearest_in, sample_of
from molsplit.partition.sizes import TEST, TRAIN, Shares
from molsplit.runtime.errors import MolsplitError, check_count, listed
from molsplit.runtime.feedback import held_warnings, warn
from molsplit.runtime.parallel import map_jobs, workers
from molsplit.strategies.base import Cut, Groups, Strategy
from molsplit.strategies.cluster_count import first_count, lacks_structure
from molsplit.strategies.drawing import check_request, draw, from_groups
from molsplit.strategies.registry import check_settings, resolve
from molsplit.strategies.spectral import Spectral
from molsplit.workflows.perturbation import NOT_ASSESSED, RunPairs, Scheme, fit_each, perturb
from molsplit.workflows.result import recorded_warnings
from molsplit.workflows.retention import Protocol, retention
from molsplit.workflows.stability_result import Clusters, Stability

RETENTION_TRIALS = 5
AS_STABLE = 0.02  # adjusted Rand indices this close count as equal when recommending


def stability(
    data: Any,
    strategy: Any = "spectral",
    *,
    n_clusters: Any = None,
    runs: int = 20,
    holdout: float = 0.3,
    scheme: str = "holdout",
    labels: Any = None,
    test_size: float = 0.2,
    seed: int = 0,
    leak_threshold: float = 0.4,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Stability:
    """Measure how well clusters, and the split made from them, survive a different sample.

    strategy: any strategy, or a scikit-learn clusterer. Spectral, k-means, Butina and your own
        clusterer have their clusters assessed; every strategy has its test set assessed.
    n_clusters: by default what `split` would use; a range, or text such as "5:20", sweeps.
    runs, holdout: how often to refit, and the share of units that each run leaves out.
    scheme: compare runs on the units that both left out ("holdout") or both fitted ("subsample").
    labels: a column of external labels, or its values, to compare each run with.
    options: those of `Dataset`, and the strategy's settings.
    """
    design, shares, counts = Scheme(scheme, runs, holdout), Shares(test_size), _counts(n_clusters)
    data_options = take_data_options(options)
    method = strategy
    if hasattr(strategy, "fit_predict"):
        if options or (counts and "n_clusters" not in strategy.get_params()):
            unknown = listed(options or ["n_clusters"])
            raise MolsplitError(f"{unknown} cannot be set here. Set up the clusterer itself.")
        check_count("seed", seed, 0)
    else:
        check_settings([strategy], options | ({"n_clusters": None} if counts else {}))
        method = resolve(strategy, options | {"n_clusters": counts[0] if counts else None})
        check_request(method, shares, seed, leak_threshold, False)
    with workers(jobs, scheduler), recorded_warnings() as warnings:
        dataset = as_dataset(data, data_options, getattr(method, "describes", ()))
        protocol = Protocol(dataset, shares, seed, leak_threshold, [])
        clusters, sweep, cut = None, None, None
        if hasattr(method, "cluster") or not isinstance(method, Strategy):
            if lacks_structure(dataset.points):
                raise MolsplitError("All distances are equal, so there are no clusters to assess.")
            if not counts and isinstance(method, Strategy) and hasattr(method, "n_clusters"):
                cut = _split_or_none(protocol, method)
                default = first_count(method.n_clusters, len(dataset.points))
                counts = [len(cut.rule.centroids) if cut else default]  # type: ignore[union-attr]
            clusters, sweep = _assess(protocol, method, counts or [None], design)
            if sweep and isinstance(method, Strategy):
                method = replace(method, **{"n_clusters": clusters.n_clusters})
        elif labels is not None or len(counts) > 1:
            raise MolsplitError(f"The {method.name} strategy has no clusters to refit and compare.")
        kept = np.empty(0)
        if isinstance(method, Strategy):
            cut = cut or (
                _split_or_none(protocol, method)
                if clusters
                else next(draw(dataset, method, protocol.request))
            )
            if cut:
                work = partial(retention, protocol, method, cut.sides)
                kept = np.array(
                    list(map_jobs(work, range(RETENTION_TRIALS), "Dropping rows", prefer="threads"))
                )
        external = None if labels is None else _external_labels(dataset, labels)
    return Stability(protocol, method, design, clusters, sweep, external, kept, warnings)


def _counts(n_clusters: Any) -> list[Any]:
    if n_clusters is None or (isinstance(n_clusters, str) and n_clusters == "auto"):
        return []
    if isinstance(n_clusters, str):
        ends = n_clusters.split(":")
        if len(ends) <= 2 and all(end.strip().isdecimal() for end in ends):
            n_clusters = range(int(ends[0]), int(ends[-1]) + 1) or n_clusters
    many = hasattr(n_clusters, "__len__") and not isinstance(n_clusters, str)
    counts = list(n_clusters) if many else [n_clusters]
    for count in counts:
        check_count("n_clusters, unless it is a range such as 5:20,", count, 2)
    return sorted(set(map(int, counts)))


def _split_or_none(protocol: Protocol, strategy: Strategy) -> Cut | None:
    """Clusters can be assessed even where they allow no split of the size."""
    try:
        return next(draw(protocol.data, strategy, protocol.request))
    except MolsplitError as error:
        warn(f"The test set is not assessed. {error}")
        return None


def _assess(
    protocol: Protocol, method: Any, counts: list[Any], design: Scheme
) -> tuple[Clusters, dict[str, Any] | None]:
    data, fit = protocol.data, partial(fit_each, method, counts)
    # A sweep's last eigengap needs one more eigenvalue.
    extra = (
        [counts[-1] + 1]
        if isinstance(method, Spectral) and len(counts) > 1 and counts[-1] < len(data.points)
        else []
    )
    wholes = fit_each(method, counts + extra, data.points, protocol.seed)
    each = [
        Clusters(
            k or int(whole.labels.max()) + 1, whole.labels[data.point_of], runs, RunPairs(runs)
        )
        for k, whole, runs in zip(
            counts, wholes, perturb(data, fit, design, protocol.seed), strict=False
        )
    ]
    if len(each) == 1:
        return each[0], None
    eigenvalues = getattr(wholes[-1].rule, "eigenvalues", ())
    rows = [_sweep_row(protocol, clusters, eigenvalues) for clusters in each]
    best, reason = _recommend(rows)
    return each[best], {"rows": rows, "recommended": counts[best], "reason": reason}


def _sweep_row(protocol: Protocol, clusters: Clusters, eigenvalues: Any) -> dict[str, Any]:
    k, data, summary = clusters.n_clusters, protocol.data, clusters.pairs.summary()
    row = {
        "n_clusters": k,
        "agreement": summary["agreement"]["median"],
        "adjusted_rand": summary["adjusted_rand"]["median"],
        "eigengap": eigenvalues[k] - eigenvalues[k - 1] if k < len(eigenvalues) else np.nan,
    }
    try:
        with held_warnings():
            sides = from_groups(data, Groups(clusters.labels), protocol.request, set()).sides
    except MolsplitError:
        return row | {"test_share": np.nan, "meets_size": False, "leak_share": np.nan}
    test, sizes = sides == TEST, protocol.request.sizes
    nearest = nearest_in(
        data, sample_of(data, test) if is_too_large(data) else test, sides == TRAIN
    )[0]
    return row | {
        "test_share": test.mean(),
        "meets_size": sizes.met_by(sizes.count(sides)),
        "leak_share": (nearest > protocol.leak_threshold).mean(),
    }


def _recommend(rows: list[dict[str, Any]]) -> tuple[int, str]:
    index = np.nan_to_num([row["adjusted_rand"] for row in rows], nan=-1)
    leaks = np.nan_to_num([row["leak_share"] for row in rows], nan=2)
    meets = np.array([row["meets_size"] for row in rows])
    eligible = meets if meets.any() else ~meets
    stable = eligible & (index >= index[eligible].max() - AS_STABLE)
    gaps = np.nan_to_num([row["eigengap"] for row in rows])
    best = int(np.lexsort((-gaps, leaks, ~stable))[0])
    among = (
        "Of the counts that reach the test size"
        if meets.any()
        else "None reaches the test size; of all"
    )
    if stable.sum() == 1:
        return best, f"{among}, it is the most reproducible (adjusted Rand {index[best]:.2f})."
    return best, (
        f"{among}, {stable.sum()} are about equally reproducible (adjusted Rand "
        f"{index[best]:.2f}), and none of those leaks less."
    )


def _external_labels(data: Dataset, labels: Any) -> np.ndarray:
    """A label for each unit; those with none are not assessed."""
    table, column = data.column(labels, "labels")
    keys = group_keys(table.texts(column))[data.rows]
    known = keys != NO_GROUP
    by_unit = np.full(data.n_units, NOT_ASSESSED)
    found = majority(data.unit_of[known], numbered(keys[known]))
    by_unit[: len(found)] = found
    return by_unit
