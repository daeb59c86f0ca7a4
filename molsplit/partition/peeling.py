"""Sides with few or no edges between them, peeled off a graph of units one at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from molsplit.partition.balance import SHARE_TOLERANCE
from molsplit.partition.groups import Packing
from molsplit.partition.separator import lightest_border
from molsplit.partition.separator_kernel import BORDER, INSIDE, OUTSIDE, Problem
from molsplit.partition.sizes import EXCLUDED, TEST, TOLERANCE, Sizes
from molsplit.partition.subset import choose
from molsplit.runtime.hashing import seeded

LABEL_PRICE = 2.0


@dataclass(frozen=True)
class Peeler:
    """With `gap`, a side's border is excluded. Without, it belongs to the side, and leaks."""

    graph: Any
    weights: np.ndarray
    keys: np.ndarray
    strata: np.ndarray | None
    lone_cap: float
    gap: bool
    seed: int
    effort: float

    def peel(self, sizes: Sizes) -> np.ndarray | None:
        """A side for each unit, or None if some side cannot be found."""
        sides = np.full(len(self.weights), sizes.sides[-1])
        lone = np.diff(self.graph.indptr) == 0
        left = np.argsort(seeded(self.keys, self.seed))
        for place, side in enumerate(sizes.sides[:-1]):
            # A side may round down, but a gap split promises to reach its size.
            target = int(np.ceil(sizes.wanted[side] - 1e-9) if self.gap else sizes.targets[side])
            if self.weights[left].sum() <= target:
                return None
            most = max(int(sizes.wanted[side] + TOLERANCE * sizes.total + 1e-9), target)
            # Folds share the lone units evenly; otherwise the first would take them all.
            cap = 0 if sizes.are_folds else self.lone_cap
            state = self._one_side(
                left, lone[left], target, most, cap, sizes.least[sizes.sides[place + 1 :]].sum()
            )
            if state is None:
                return None
            sides[left[state == INSIDE]], sides[left[state == BORDER]] = side, EXCLUDED
            left = left[state == OUTSIDE]
        return sides

    def _one_side(
        self, units: np.ndarray, lone: np.ndarray, target: int, most: int, cap: float, reserve: int
    ) -> np.ndarray | None:
        from scipy.sparse.csgraph import connected_components

        weights, graph = self.weights[units], self.graph[units][:, units]
        component_of = connected_components(graph, directed=False)[1]
        # Numbered by first appearance, the components inherit the units' seeded order.
        component_of = np.unique(component_of, return_index=True)[1][component_of]
        lone_rows, high = int(weights[lone].sum()), most if self.gap else target
        fair = int(target * lone_rows / weights.sum())
        for lone_target in sorted({fair, max(fair, min(lone_rows, int(cap * target)))}):
            taken = np.zeros(len(units), bool)
            taken[lone] = self._whole(units[lone], component_of[lone], lone_target, lone_target)
            rest = target - int(weights[taken].sum())
            taken[~lone] = self._whole(
                units[~lone], component_of[~lone], rest, rest + high - target
            )
            if target <= weights[taken].sum() <= high and self._is_balanced(units[taken], target):
                return np.where(taken, INSIDE, OUTSIDE)

        state = np.where(taken, INSIDE, OUTSIDE)
        linked = np.flatnonzero(~lone)
        if len(linked):
            found = self._search(
                graph[linked][:, linked], units[linked], taken[linked], units[taken & lone],
                rest, rest + high - target,
            )  # fmt: skip
            if found is None and self.gap:
                return None
            state[linked] = state[linked] if found is None else found
        if self.gap:
            return state if target <= weights[state == INSIDE].sum() <= high else None
        # Any shortfall is made up from the units with the fewest neighbours left in train.
        outside = state == OUTSIDE
        order = np.lexsort((graph @ outside.astype(int), lone & outside, -state))
        allowed = (-(-target // 4), int(weights.sum() - reserve))
        chosen = choose(weights[order], target, (target, target), allowed)[np.argsort(order)]
        return np.where(chosen, INSIDE, OUTSIDE)

    def _whole(
        self, units: np.ndarray, component_of: np.ndarray, low: int, high: int
    ) -> np.ndarray:
        """Whole components of `low` to `high` rows together, or else as many rows as fit."""
        _, first, group_of = np.unique(component_of, return_index=True, return_inverse=True)
        weights = np.bincount(group_of, self.weights[units]).astype(np.int64)
        taken = choose(weights, low, (low, low), (0, high))
        if self.strata is not None and 0 < weights[taken].sum() == low < weights.sum():
            strata = np.column_stack([np.bincount(group_of, s) for s in self.strata[units].T])
            sizes = Sizes(np.array([weights.sum() - low, 0.0, low]), False)
            packing = Packing(
                weights, self.keys[units[first]], sizes, strata[:, strata.any(axis=0)], True
            )
            balanced = packing.place(self.seed) == TEST
            taken = balanced if weights[balanced].sum() == low else taken
        return taken[group_of]

    def _shares(self) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's share of each stratum, and how far a side's share may be off."""
        strata = np.empty((len(self.weights), 0)) if self.strata is None else self.strata
        totals = strata.sum(axis=0)
        return strata / totals, np.maximum(SHARE_TOLERANCE / 2, 1 / totals)

    def _is_balanced(self, units: np.ndarray, target: int) -> bool:
        shares, slack = self._shares()
        return bool((abs(shares[units].sum(axis=0) - target / self.weights.sum()) <= slack).all())

    def _search(
        self, graph: Any, units: np.ndarray, start: np.ndarray, placed: np.ndarray,
        low: int, high: int,
    ) -> np.ndarray | None:  # fmt: skip
        shares, slack = self._shares()
        total = int(self.weights.sum())
        problem = Problem(
            graph.indptr.astype(np.int64), graph.indices.astype(np.uint32), self.weights[units],
            shares[units], slack, LABEL_PRICE * total / max(len(slack), 1), low, high,
            int(not self.gap),
        )  # fmt: skip
        excess = shares[placed].sum(axis=0) - (low + self.weights[placed].sum()) / total
        return lightest_border(graph, problem, start, excess, self.seed, self.effort)
