"""Whole groups to sides or folds, at the requested sizes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from molsplit.partition.balance import balanced, imbalance
from molsplit.partition.sizes import Sizes
from molsplit.partition.subset import choose
from molsplit.runtime.hashing import seeded

FEW_GROUPS = 64
ATTEMPTS_WITH_FEW, ATTEMPTS_WITH_MANY, ATTEMPTS_TO_IMPROVE = 300, 8, 24
MOST_ASSIGNMENTS = 600_000


@dataclass(frozen=True)
class Packing:
    """Groups to place: their rows, a key each for shuffling, and label counts to balance.

    With few groups any size within the tolerance will do, or every seed would give one answer.
    `exact` asks for the very size even then.
    """

    weights: np.ndarray
    keys: np.ndarray
    sizes: Sizes
    strata: np.ndarray | None = None
    exact: bool = False

    @property
    def _few(self) -> bool:
        return len(self.weights) <= FEW_GROUPS

    @property
    def _loose(self) -> bool:
        return self._few and not (self.exact or self.sizes.are_folds)

    def place(self, seed: int, used: Collection[bytes] = ()) -> np.ndarray:
        """A side for each group: a seeded choice, and none already `used` if another will do."""
        tried = []
        least_squares = self.sizes.miss(self.sizes.targets)[2]
        for sides in self._attempts(seed):
            invalid, missed, squares = self._miss(sides)
            repeated, uneven = self.signature(sides) in used, self._imbalance(sides)
            tried.append(((invalid, missed and squares, repeated, uneven, squares), sides))
            flaws, best = min(tried, key=lambda trial: trial[0])
            near_enough = squares <= least_squares or (self._loose and not missed)
            # Between two sides the subset sum is exact, so another order cannot do better.
            if (near_enough or len(self.sizes.sides) == 2) and not (repeated or uneven):
                break
            if len(tried) > ATTEMPTS_TO_IMPROVE and not any(flaws[:3]):
                break
        if flaws[1] and len(self.sizes.sides) > 2 and len(self.weights) <= self._most_to_enumerate:
            return min(best, self._best_of_all(), key=self._miss)
        return best

    def _miss(self, sides: np.ndarray) -> tuple[bool, bool, float]:
        return self.sizes.miss(self.sizes.count(sides, self.weights))

    @property
    def _most_to_enumerate(self) -> float:
        return np.log(MOST_ASSIGNMENTS) / np.log(len(self.sizes.sides))

    def _best_of_all(self) -> np.ndarray:
        """The nearest sizes of any assignment, which the search can miss among three sides."""
        sizes, steps = self.sizes, np.eye(len(self.sizes.wanted), dtype=int)[self.sizes.sides]
        counts = np.zeros_like(steps[:1])
        for weight in self.weights:
            counts = (counts[:, None] + weight * steps).reshape(-1, steps.shape[1])
        best = np.lexsort(sizes.flaws(counts)[::-1])[0]
        return np.array(sizes.sides)[list(np.unravel_index(best, [len(steps)] * len(self.weights)))]

    def quality(self, seed: int, several: int) -> tuple[int, float]:
        """How many assignments meet the request, up to `several`; then how near the best comes."""
        found, nearest = set(), np.inf
        for sides in islice(self._attempts(seed), 2 * ATTEMPTS_TO_IMPROVE):
            invalid, missed, squares = self._miss(sides)
            uneven = self._imbalance(sides)
            nearest = min(nearest, np.inf if invalid else 1 + squares if missed else uneven)
            if not (missed or uneven):
                found.add(self.signature(sides))
            if len(found) == several or (missed and len(self.sizes.sides) == 2):
                break
        return len(found), -nearest

    def signature(self, sides: np.ndarray) -> bytes:
        """Equal for equal assignments, whatever the numbering of folds."""
        if self.sizes.are_folds:
            _, first, sides = np.unique(sides, return_index=True, return_inverse=True)
            sides = first[sides]
        return sides.tobytes()

    def _imbalance(self, sides: np.ndarray) -> float:
        return 0.0 if self.strata is None else imbalance(sides, self.strata, self.sizes)

    def _attempts(self, seed: int) -> Iterator[np.ndarray]:
        loose = self._loose
        for attempt in range(ATTEMPTS_WITH_FEW if self._few else ATTEMPTS_WITH_MANY):
            order = np.argsort(seeded(self.keys, seed, attempt))
            sides = np.empty(len(order), np.int64)
            sides[order] = fill_in_order(self.weights[order], self.sizes, self.sizes.sides, loose)
            if self.strata is not None:
                sides = balanced(
                    sides, self.weights, self.strata, self.sizes, loose, seed + attempt
                )
            yield sides


def fill_in_order(
    weights: np.ndarray, sizes: Sizes, sequence: list[int], loose: bool
) -> np.ndarray:
    """Fill the sides in `sequence`, each from the earliest groups that let it meet its size."""
    low, high = sizes.window if loose else (sizes.targets, sizes.targets)
    sides, left = np.full(len(weights), sequence[-1]), np.arange(len(weights))
    for place, side in enumerate(sequence[:-1]):
        later, total = sequence[place + 1 :], int(weights[left].sum())
        # Share any surplus or shortfall from the earlier sides with the later ones.
        surplus = total - sizes.targets[sequence[place:]].sum()
        target = max(int(sizes.targets[side] + surplus // (len(later) + 1)), 0)
        good = (
            max(low[side], total - high[later].sum()),
            min(high[side], total - low[later].sum()),
        )
        good = (int(good[0]), int(good[1])) if good[0] <= good[1] else (target, target)
        allowed = (int(sizes.least[side]), total - int(sizes.least[later].sum()))
        taken = choose(weights[left], target, good, allowed)
        sides[left[taken]], left = side, left[~taken]
    if len(sequence) > 2:
        _even_out(sides, weights, sizes, loose)
    return sides


def _even_out(sides: np.ndarray, weights: np.ndarray, sizes: Sizes, loose: bool) -> None:
    """Divide the groups of two sides anew, for as long as that brings the sizes nearer."""
    aims, improved = sizes.aims, True
    while improved:
        counts, improved = sizes.count(sides, weights), False
        if loose and sizes.met_by(counts):
            return
        excess = counts - aims
        by_excess = sorted(sizes.sides, key=lambda side: excess[side])
        fullest, emptiest = by_excess[-1], by_excess[0]
        pairs = [(fullest, s) for s in by_excess[:-1]] + [(s, emptiest) for s in by_excess[1:-1]]
        for giver, taker in pairs:
            if excess[giver] - excess[taker] <= 1 + 1e-9:
                continue
            pool = np.r_[np.flatnonzero(sides == taker), np.flatnonzero(sides == giver)]
            both = int(counts[giver] + counts[taker])
            target = max(round(aims[taker] + (excess[giver] + excess[taker]) / 2), 0)
            allowed = (int(sizes.least[taker]), both - int(sizes.least[giver]))
            trial = sides.copy()
            trial[pool] = np.where(
                choose(weights[pool], target, (target,) * 2, allowed), taker, giver
            )
            if sizes.miss(sizes.count(trial, weights)) < sizes.miss(counts):
                sides[:], improved = trial, True
                break
