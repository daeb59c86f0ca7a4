"""All the splits, measures and model fits that compare strategies on one data set."""

from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from molsplit.inputs.dataset import Dataset, report_unusable
from molsplit.inputs.labels import Labels
from molsplit.inputs.source import Source, concatenated
from molsplit.measures.leakage import sample_of
from molsplit.measures.models import Evaluation, evaluate
from molsplit.measures.shift import neighbour_distances, representativeness
from molsplit.partition.sizes import EXCLUDED, TEST, TRAIN
from molsplit.runtime.feedback import held_warnings, warn
from molsplit.runtime.parallel import map_jobs
from molsplit.strategies.base import Cut, Strategy
from molsplit.strategies.drawing import draw
from molsplit.strategies.spectral import Spectral
from molsplit.workflows.auditing import Measured, measure
from molsplit.workflows.perturbation import RunPairs, Scheme, fit_each, perturb
from molsplit.workflows.retention import Protocol, retention

RETENTION_TRIALS = 3
SPLIT_MEASURES = (
    "n_train", "n_test", "leak_share", "shared_compounds", "shared_scaffolds", "mmd",
    "scaled_leakage",
)  # fmt: skip
LABEL_MEASURES = ("wasserstein", "fisher_minus_log10_p", "ave_bias")


@dataclass
class Trial:
    """One distinct test set. `evaluations` has an entry for each target."""

    repeat: int
    cut: Cut
    measured: Measured
    values: dict[str, float]
    evaluations: list[Evaluation] = field(default_factory=list)


class Tried(NamedTuple):
    trials: list[Trial]
    retained: float
    error: str | None
    warnings: list[str]


@dataclass
class SetTrials:
    data: Dataset
    labels: list[Labels]
    tried: dict[str, Tried]
    stability: dict[str, Any] | None


def describe_failure(error: Exception) -> str:
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"


def run_trials(
    protocol: Protocol, strategies: dict[str, Strategy], labels: list[Labels], *, repeats: int,
    model: Any, scheme: Scheme | None, deployment: Source | None,
) -> SetTrials:  # fmt: skip
    data = protocol.data
    if data.has_structures:
        data.described("scaffold")  # once, before the threads need it
    deployed = None if deployment is None else _deployment_distances(data, deployment)
    work = partial(_try_strategy, protocol, labels, repeats, deployed)
    results = map_jobs(work, list(strategies.values()), "Splitting", prefer="threads")
    tried = dict(zip(strategies, results, strict=True))
    for name, result in tried.items():
        for message in result.warnings:
            warn(f"{name}: {message}")

    fits = [
        (name, trial, task) for name in tried for trial in tried[name].trials for task in labels
    ]
    tasks = [(task, trial.cut.sides, protocol.seed + trial.repeat) for _, trial, task in fits]
    evaluations = map_jobs(partial(_fit, model, data), tasks, "Fitting models", prefer="threads")
    for (name, trial, _), evaluation in zip(fits, evaluations, strict=True):
        if isinstance(evaluation, str):
            tried[name] = tried[name]._replace(error=f"The model failed: {evaluation}")
        else:
            trial.evaluations.append(evaluation)
    stability = None
    for name, strategy in strategies.items():
        if scheme and not stability and isinstance(strategy, Spectral) and tried[name].trials:
            stability = _cluster_stability(protocol, strategy, tried[name].trials[0].cut, scheme)
    return SetTrials(data, labels, tried, stability)


def _try_strategy(
    protocol: Protocol, labels: list[Labels], repeats: int, deployed: np.ndarray | None,
    strategy: Strategy,
) -> Tried:  # fmt: skip
    data, trials = protocol.data, {}
    with held_warnings() as warnings:
        try:
            for repeat, cut in enumerate(draw(data, strategy, protocol.request, repeats)):
                train, test = cut.sides == TRAIN, cut.sides == TEST
                if test.tobytes() in trials:  # counting it again would narrow the spread
                    continue
                measured = measure(data, train, test, labels, protocol.leak_threshold)
                values = _flat(measured, cut)
                if deployed is not None:
                    distances = neighbour_distances(data, sample_of(data, test), train)
                    values["representativeness"] = representativeness(distances, deployed)
                trials[test.tobytes()] = Trial(repeat, cut, measured, values)
            first = next(iter(trials.values())).cut.sides
            kept = np.array(
                [retention(protocol, strategy, first, t) for t in range(RETENTION_TRIALS)]
            )
        except Exception as error:  # one strategy's failure must not lose the others
            return Tried([], np.nan, describe_failure(error), warnings)
    kept = kept[~np.isnan(kept)]
    return Tried(list(trials.values()), kept.mean() if len(kept) else np.nan, None, warnings)


def _flat(measured: Measured, cut: Cut) -> dict[str, Any]:
    found = measured.values
    values = {
        "test_share": found["n_test"] / (cut.sides != EXCLUDED).sum(),
        "n_excluded": (cut.sides == EXCLUDED).sum(),
        "nn_median": found["nn_similarity"]["median"],
        "nn_mean": found["nn_similarity"]["mean"],
        **{name: found[name] for name in SPLIT_MEASURES},
    }
    for target, shift in found["label_shift"].items():
        suffix = f"[{target}]" if len(found["label_shift"]) > 1 else ""
        values |= {name + suffix: shift[name] for name in LABEL_MEASURES if name in shift}
    return {name: np.nan if value is None else float(value) for name, value in values.items()}


def _fit(model: Any, data: Dataset, task: tuple[Labels, np.ndarray, int]) -> Evaluation | str:
    labels, sides, seed = task
    try:
        return evaluate(model, data, labels, sides == TRAIN, sides == TEST, seed)
    except Exception as error:  # a user's estimator may refuse one split and accept the rest
        return describe_failure(error)


def _cluster_stability(
    protocol: Protocol, strategy: Spectral, cut: Cut, scheme: Scheme
) -> dict[str, Any] | None:
    if cut.rule is None:
        return None
    k = len(cut.details["eigenvalues"])
    try:
        [runs] = perturb(protocol.data, partial(fit_each, strategy, [k]), scheme, protocol.seed)
    except ValueError as error:
        warn(f"The spectral clusters' stability is not assessed. {error}")
        return None
    return {"n_clusters": k, "runs": scheme.runs, **RunPairs(runs).summary()}


def _deployment_distances(data: Dataset, deployment: Source) -> np.ndarray:
    with held_warnings():  # they would count the data's own rows again
        both = Dataset(concatenated(data.source, deployment), **asdict(data.representation))
    deployed = both.rows >= len(data.table)
    unusable = {
        row - len(data.table): why for row, why in both.reasons.items() if row >= len(data.table)
    }
    report_unusable(unusable, deployment, strict=False)
    return neighbour_distances(both, sample_of(both, deployed), ~deployed)
