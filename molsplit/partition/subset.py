"""Choosing groups whose sizes add up to a target, preferring those early in the order."""

import numpy as np

POOL_FOR_EACH_SIZE = 32

Range = tuple[int, int]


def choose(sizes: np.ndarray, target: int, good: Range, allowed: Range) -> np.ndarray:
    """A mask whose total is in `good`; failing that, as near `target` as `allowed` lets it be."""
    taken = _first_fit(sizes, target)
    if good[0] == good[1] == sizes[taken].sum():
        return taken
    pool = _pool(sizes, taken)
    taken[pool] = False
    fixed = int(sizes[taken].sum())
    pool_sizes = sizes[pool].tolist()
    # Bit t of reach[i] says whether some of the groups from i on add up to t.
    ceiling = (2 << (max(good[1], target, allowed[0]) - fixed + max(pool_sizes, default=0))) - 1
    reach = [1]
    for size in reversed(pool_sizes):
        reach.append((reach[-1] | reach[-1] << size) & ceiling)
    reach.reverse()
    goals = reach[0] & _bits(good[0] - fixed, good[1] - fixed)
    if not goals:
        possible = reach[0] & _bits(allowed[0] - fixed, allowed[1] - fixed) or reach[0]
        goals = 1 << _nearest_bit(possible, target - fixed)
    for i, size in enumerate(pool_sizes):
        if goals >> size & reach[i + 1]:
            taken[pool[i]] = True
            goals >>= size
    return taken


def _first_fit(sizes: np.ndarray, room: int) -> np.ndarray:
    taken = np.zeros(len(sizes), bool)
    fitting = np.flatnonzero(sizes <= room)
    while len(fitting):
        count = np.searchsorted(np.cumsum(sizes[fitting]), room, "right")
        taken[fitting[:count]] = True
        room -= sizes[fitting[:count]].sum()
        fitting = fitting[count:][sizes[fitting[count:]] <= room]
    return taken


def _pool(sizes: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """The groups worth reconsidering: of each size, the last few taken and the first few left."""
    if len(sizes) <= 2 * POOL_FOR_EACH_SIZE:
        return np.arange(len(sizes))
    pool = []
    for queue in (np.flatnonzero(taken)[::-1], np.flatnonzero(~taken)):
        queue = queue[np.argsort(sizes[queue], kind="stable")]
        place = np.arange(len(queue)) - np.searchsorted(sizes[queue], sizes[queue])
        pool.append(queue[place < POOL_FOR_EACH_SIZE])
    return np.sort(np.concatenate(pool))


def _bits(low: int, high: int) -> int:
    low = max(low, 0)
    return (2 << high) - (1 << low) if high >= low else 0


def _nearest_bit(bits: int, position: int) -> int:
    below, above = bits & _bits(0, position), bits >> position << position
    options = [part.bit_length() - 1 for part in (below, above & -above) if part]
    return min(options, key=lambda option: abs(option - position))
