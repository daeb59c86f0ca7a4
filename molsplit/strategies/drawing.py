"""From a strategy's plan to sides, with the guarantees that hold for every strategy."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from molsplit.inputs.dataset import Dataset
from molsplit.inputs.labels import Labels
from molsplit.inputs.units import least_in_group, numbered
from molsplit.partition.balance import strata_of
from molsplit.partition.groups import Packing
from molsplit.partition.ordered import cut_ranking
from molsplit.partition.sizes import Shares
from molsplit.runtime.errors import MolsplitError, check_count, check_share
from molsplit.strategies.base import Cut, Groups, Plan, Ranking, Request, Strategy


def check_request(
    strategy: Strategy, shares: Shares, seed: int, leak_threshold: float, stratified: bool
) -> None:
    """The mistakes that can be told before any molecule is read."""
    check_count("seed", seed, 0)
    check_share("The leak threshold", leak_threshold, ends=True)
    if shares.folds and not strategy.has_folds:
        raise MolsplitError(
            f"The {strategy.name} strategy, with these settings, makes one split and has no "
            "folds. For folds, use spectral, scaffold, butina or random."
        )
    if stratified and not strategy.stratifies:
        raise MolsplitError(
            f"The {strategy.name} strategy, with these settings, fixes each molecule's side, so "
            "it cannot be stratified. Use spectral, scaffold, butina, random or min-leak."
        )


def make_request(
    data: Dataset, shares: Shares, seed: int, leak_threshold: float, stratify: list[Labels]
) -> Request:
    n_sides = shares.folds or 2 + bool(shares.val_size)
    if data.n_units < n_sides:
        joined = " once --group-by has joined them" if data.group_cells else ""
        raise MolsplitError(
            f"{n_sides} sides need at least {n_sides} different compounds, and the usable rows "
            f"hold {data.n_units}{joined}. Rows of one compound always stay together."
        )
    masks = [mask for task in stratify for mask in strata_of(task.values, bool(task.classes))]
    counts = [np.bincount(data.unit_of, mask) for mask in masks if mask.any()]
    strata = np.column_stack(counts) if counts else None
    return Request(shares.of(len(data)), seed, leak_threshold, strata)


def draw(data: Dataset, strategy: Strategy, request: Request, repeats: int = 1) -> Iterator[Cut]:
    """Up to `repeats` splits. Groups are found once, and assigned anew for each."""
    used: set[bytes] = set()
    plan: Plan | None = None
    for repeat in range(1 if strategy.deterministic else repeats):
        current = replace(request, seed=request.seed + repeat)
        if not isinstance(plan, Groups):
            plan = strategy.plan(data, current)
        if isinstance(plan, Groups):
            yield from_groups(data, plan, current, used)
        elif isinstance(plan, Ranking):
            yield from_ranking(data, plan, current)
        else:
            assert isinstance(plan, Cut)
            yield plan


def pack(data: Dataset, labels: np.ndarray | None, request: Request) -> tuple[Packing, np.ndarray]:
    """The groups as a problem of sizes, and each unit's group."""
    group_of = np.arange(data.n_units) if labels is None else numbered(data.by_unit(labels))
    strata = request.strata
    if strata is not None:
        strata = np.column_stack([np.bincount(group_of, stratum) for stratum in strata.T])
    # A group's least key outlasts small changes to the data, and so its side tends to as well.
    keys = least_in_group(data.unit_keys, group_of)
    weights = np.bincount(group_of[data.unit_of])
    return Packing(weights, keys, request.sizes, strata, exact=labels is None), group_of


def check_sizes(sides: np.ndarray, weights: np.ndarray, request: Request, kind: str) -> None:
    request.sizes.check(
        request.sizes.count(sides, weights),
        f"{kind} stay whole, and the largest of {len(weights):,} has {weights.max():,} rows",
        "Ask for other sizes, or for more and smaller groups.",
    )


def from_groups(data: Dataset, plan: Groups, request: Request, used: set[bytes]) -> Cut:
    packing, group_of = pack(data, plan.labels, request)
    sides = packing.place(request.seed, used)
    used.add(packing.signature(sides))
    check_sizes(sides, packing.weights, request, "compounds" if plan.labels is None else "groups")
    clusters = None if plan.labels is None else data.by_unit(plan.labels)[data.unit_of]
    return Cut(sides[group_of][data.unit_of], clusters, details=plan.details, rule=plan.rule)


def from_ranking(data: Dataset, plan: Ranking, request: Request) -> Cut:
    order = np.argsort(least_in_group(plan.ranks, data.unit_of), kind="stable")
    sequence = sorted(request.sizes.sides, reverse=plan.test_first)
    sides = np.empty(data.n_units, np.int64)
    sides[order] = cut_ranking(data.unit_sizes[order], request.sizes, sequence, plan.strict)
    check_sizes(sides, data.unit_sizes, request, "compounds")
    return Cut(sides[data.unit_of], details=plan.details)
