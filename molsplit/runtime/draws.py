"""Random numbers inside kernels, from a state that the caller owns (xorshift64*)."""

import numpy as np

from molsplit.runtime.compiled import kernel
from molsplit.runtime.hashing import seeded


def new_state(*seeds: int) -> np.ndarray:
    return seeded(np.zeros(1, np.uint64), *seeds) | np.uint64(1)


@kernel(inner=True)
def draw_unit(state: np.ndarray) -> float:
    """Uniform, strictly between 0 and 1."""
    x = state[0]
    x ^= x >> np.uint64(12)
    x ^= x << np.uint64(25)
    x ^= x >> np.uint64(27)
    state[0] = x
    return (np.int64((x * np.uint64(0x2545F4914F6CDD1D)) >> np.uint64(16)) + 0.5) / 2.0**48


@kernel(inner=True)
def draw_below(state: np.ndarray, stop: int) -> int:
    return int(draw_unit(state) * stop)
