"""The `split` verb."""

from typing import Any

from molsplit.inputs.dataset import as_dataset, take_data_options
from molsplit.partition.sizes import Shares
from molsplit.runtime.parallel import workers
from molsplit.strategies.base import Strategy
from molsplit.strategies.drawing import check_request, draw, make_request
from molsplit.strategies.registry import check_settings, resolve
from molsplit.workflows.result import recorded_warnings
from molsplit.workflows.split_result import Split


def split(
    data: Any,
    strategy: str | Strategy = "spectral",
    *,
    test_size: float = 0.2,
    val_size: float = 0,
    folds: int | None = None,
    seed: int = 0,
    stratify: Any = None,
    target: Any = None,
    leak_threshold: float = 0.4,
    column: str | None = None,
    replace: bool = False,
    similarity: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Split:
    """Split molecules into train, validation and test sets, or into folds.

    data: a path, a DataFrame, SMILES or RDKit molecules, a numeric matrix, or a `Dataset`.
    strategy: a name, or an object such as `Spectral(n_clusters=15)`.
    test_size, val_size: a share of the usable rows or, if an integer, a count.
    stratify: label columns, or values, that each side should get its share of.
    target: label columns whose shift the summary gives; `spxy` splits on them.
    leak_threshold: a test row leaks above this similarity to train (0.4, as in Lo-Hi).
    column, replace: the name of the added column, and whether it may replace one in the input.
    similarity: fill the similarity column even above 250,000 rows.
    options: those of `Dataset`, and the strategy's settings.

    >>> s = split(["CCCO", "CCCCO", "CCO", "Cc1ccccc1", "CCc1ccccc1", "c1ccccc1"], test_size=0.5)
    >>> sorted([s.train.tolist(), s.test.tolist()])
    [[0, 1, 2], [3, 4, 5]]
    """
    data_options = take_data_options(options)
    check_settings([strategy], options)
    chosen = resolve(strategy, options | {"target": target})
    shares = Shares(test_size, val_size, folds)
    check_request(chosen, shares, seed, leak_threshold, stratify is not None)
    with workers(jobs, scheduler), recorded_warnings() as warnings:
        dataset = as_dataset(data, data_options, chosen.describes)
        strata = dataset.labels(stratify, "stratify")
        labels = strata if target is None else dataset.labels(target, "target")
        request = make_request(dataset, shares, seed, leak_threshold, strata)
        cut = next(draw(dataset, chosen, request))
    stem = column or ("fold" if folds else "split")
    return Split(dataset, chosen, request, cut, labels, stem, replace, similarity, jobs, warnings)
