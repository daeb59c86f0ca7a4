"""The `compare` verb."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from molsplit.inputs.benchmarks import BENCHMARKS, load_benchmark
from molsplit.inputs.dataset import Dataset, as_dataset, take_data_options
from molsplit.inputs.source import Source, load_source
from molsplit.measures.models import check_model
from molsplit.partition.sizes import Shares
from molsplit.runtime.errors import MolsplitError, check_count
from molsplit.runtime.feedback import held_warnings, warn
from molsplit.runtime.parallel import map_jobs, workers
from molsplit.strategies.base import Strategy
from molsplit.strategies.drawing import check_request
from molsplit.strategies.registry import check_settings, kind_of, resolve
from molsplit.tables.files import kind_of as kind_of_file
from molsplit.tables.files import split_name
from molsplit.tables.frames import is_frame
from molsplit.workflows.comparison import Comparison
from molsplit.workflows.perturbation import Scheme
from molsplit.workflows.result import recorded_warnings
from molsplit.workflows.retention import Protocol
from molsplit.workflows.trials import SetTrials, describe_failure, run_trials

DEFAULT_STRATEGIES = ("random", "kennard-stone", "scaffold", "butina", "spectral", "min-leak")

_Loaded = tuple[Source | Dataset, Any]  # the data, and its target


@dataclass(frozen=True)
class _Study:
    """What is done to each data set."""

    strategies: list[Any]
    settings: dict[str, Any]
    data_options: dict[str, Any]
    shares: Shares
    seed: int
    leak_threshold: float
    target: Any
    stratify: Any
    repeats: int
    model: Any
    scheme: Scheme | None
    deployment: Source | None

    def strategies_for(self, target: Any) -> dict[str, Strategy]:
        named: dict[str, Strategy] = {}
        for one in self.strategies:
            strategy = resolve(one, self.settings | {"target": target})
            check_request(strategy, self.shares, self.seed, self.leak_threshold, False)
            copies = sum(other.name == strategy.name for other in named.values())
            named[f"{strategy.name} {copies + 1}" if copies else strategy.name] = strategy
        return named

    def load(self, data: Any) -> _Loaded:
        """Done before work is sent away, since a worker may not see the same files."""
        target = self.target
        if _is_benchmark(data):
            data = load_benchmark(data)
            target = data.attrs["targets"] if target is None else target
        if not isinstance(data, Dataset):
            data = load_source(data, self.data_options.get("smiles_column"))
        return data, target

    def run(self, loaded: _Loaded) -> SetTrials:
        data, target = loaded
        strategies = self.strategies_for(target)
        describe = {"scaffold", *(name for one in strategies.values() for name in one.describes)}
        dataset = as_dataset(data, self.data_options, sorted(describe))
        stratify = dataset.labels(self.stratify, "stratify")
        return run_trials(
            Protocol(dataset, self.shares, self.seed, self.leak_threshold, stratify),
            strategies,
            dataset.labels(target, "target"),
            repeats=self.repeats, model=self.model, scheme=self.scheme, deployment=self.deployment,
        )  # fmt: skip


def compare(
    data: Any,
    strategies: Any = None,
    *,
    target: Any = None,
    repeats: int = 5,
    test_size: float = 0.2,
    model: Any = "forest",
    deployment: Any = None,
    stratify: Any = None,
    runs: int = 20,
    seed: int = 0,
    leak_threshold: float = 0.4,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Comparison:
    """Split the same data in several ways, and show what each costs a model.

    data: anything that `split` takes, or a benchmark set's name; or a list of paths, names,
        DataFrames or Datasets; or a dict of any of these by name.
    strategies: names or objects. By default random, Kennard–Stone, scaffold, Butina, spectral and
        min-leak; `date_column` adds time.
    target: label columns, or values. With none, no model is fitted. Named sets bring their own.
    model: "forest", "knn" or a scikit-learn estimator.
    deployment: the molecules that the model will meet, to rank the strategies against.
    runs: for the stability of the spectral clusters; 0 skips it.
    options: those of `Dataset`, and settings for whichever strategies have them.
    """
    strategies = options.pop("strategy", None) or strategies or DEFAULT_STRATEGIES
    chosen = [strategies] if isinstance(strategies, str | Strategy) else list(strategies)
    if options.get("date_column") is not None and "time" not in (kind_of(s).name for s in chosen):
        chosen.append("time")
    data_options = take_data_options(options)
    check_settings(chosen, options)
    check_count("repeats", repeats, 1)
    check_model(model)
    sets = _named_sets(data)
    study = _Study(
        chosen, options, data_options, Shares(test_size), seed, leak_threshold, target, stratify,
        repeats, model, Scheme(runs=runs) if runs else None,
        None if deployment is None else load_source(deployment),
    )  # fmt: skip
    # Mistakes in the settings would fail every set alike, so they are raised now.
    deterministic = [name for name, one in study.strategies_for("any").items() if one.deterministic]
    with workers(jobs, scheduler), recorded_warnings() as warnings:
        if len(sets) == 1:
            results: dict[str, Any] = {name: study.run(study.load(s)) for name, s in sets.items()}
        else:
            results = _run_each(study, sets)
    settings = {
        "repeats": repeats, "test_size": test_size, "seed": seed, "leak_threshold": leak_threshold,
        "model": model if isinstance(model, str) else type(model).__name__,
    }  # fmt: skip
    comparison = Comparison(
        results, settings, deterministic, [*sets.values(), deployment], warnings
    )
    if not any(
        one.trials for r in results.values() if not isinstance(r, str) for one in r.tried.values()
    ):
        raise MolsplitError(f"Nothing could be compared. {comparison.failures()[0]}")
    return comparison


def _run_each(study: _Study, sets: dict[str, Any]) -> dict[str, Any]:
    """Each set's trials, or the message of its failure."""
    outcomes = {name: _guarded(study.load, one) for name, one in sets.items()}
    loaded = {name: one for name, (one, _) in outcomes.items() if not isinstance(one, str)}
    work = partial(_guarded, study.run)
    finished = map_jobs(work, list(loaded.values()), "Data sets", prefer="processes")
    for name, (result, messages) in zip(loaded, finished, strict=True):
        outcomes[name] = result, outcomes[name][1] + messages
    for name, (_, messages) in outcomes.items():
        for message in messages:
            warn(f"{name}: {message}")
    return {name: result for name, (result, _) in outcomes.items()}


def _guarded(step: Callable[[Any], Any], data: Any) -> tuple[Any, list[str]]:
    with held_warnings() as messages:
        try:
            return step(data), messages
        except Exception as error:  # one set's failure must not lose the others
            return describe_failure(error), messages


def _is_benchmark(data: Any) -> bool:
    return isinstance(data, str) and data.lower() in BENCHMARKS and not os.path.isfile(data)


def _is_a_set(item: Any) -> bool:
    """Whether an item of a list is a whole data set, and not one molecule."""
    if isinstance(item, str):
        return _is_benchmark(item) or bool(kind_of_file(item)) or os.path.isfile(item)
    return isinstance(item, os.PathLike | Dataset) or is_frame(item)


def _named_sets(data: Any) -> dict[str, Any]:
    if isinstance(data, Mapping) and data:
        return {str(name): one for name, one in data.items()}
    several = isinstance(data, list | tuple) and any(map(_is_a_set, data[:20]))
    sets: dict[str, Any] = {}
    for one in data if several else [data]:
        path: Any = one.source.path if isinstance(one, Dataset) else one
        is_path = isinstance(path, str | os.PathLike)
        name = split_name(path)[0] if is_path else getattr(one, "attrs", {}).get("name", "data")
        sets[f"{name} {len(sets) + 1}" if name in sets else name] = one
    return sets
