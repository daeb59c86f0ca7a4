"""Hashes that are the same in every process, unlike Python's own."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def mix(values: np.ndarray) -> np.ndarray:
    """Scramble 64-bit integers, one to one (the SplitMix64 finaliser)."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def hash_each(items: Iterable[str | bytes]) -> np.ndarray:
    encoded = (i.encode(errors="replace") if isinstance(i, str) else i for i in items)
    return np.frombuffer(b"".join(blake2b(i, digest_size=8).digest() for i in encoded), "<u8")


def seeded(keys: np.ndarray, *seeds: int) -> np.ndarray:
    """A random number for each key that does not depend on which other keys are present."""
    return mix(keys ^ hash_each([" ".join(str(int(seed)) for seed in seeds)]))
