"""scikit-learn's parameters, as ours."""

from dataclasses import fields
from typing import Any

import numpy as np

from molsplit.inputs.encoding import Representation
from molsplit.runtime.errors import MolsplitError, check_count


def seed_of(random_state: Any) -> int:
    """None is the default seed, 0: a split should not change unless it is asked to."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    check_count("random_state", 0 if random_state is None else random_state, 0)
    return int(random_state or 0)


def representation_of(estimator: Any) -> dict[str, Any]:
    return {field.name: getattr(estimator, field.name) for field in fields(Representation)}


def check_lengths(arrays: Any, n_molecules: int) -> None:
    for array in arrays:
        length = array.shape[0] if hasattr(array, "shape") else len(array)
        if length != n_molecules:
            raise MolsplitError(
                f"An array has {length:,} rows and there are {n_molecules:,} molecules. "
                "Pass one molecule for each row."
            )
