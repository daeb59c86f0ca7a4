"""Fingerprints and distances as plain arrays."""

from typing import Any

import numpy as np

from molsplit.geometry.points import Points, chunks, dense
from molsplit.inputs.dataset import Dataset, as_dataset, report_unusable
from molsplit.inputs.source import concatenated, load_source
from molsplit.runtime.memory import require_memory
from molsplit.runtime.parallel import map_threads, workers

ROWS_AT_ONCE = 2048


def _point_for_each_row(data: Any, options: dict[str, Any]) -> Points:
    """An array has no place for a note, so an unusable structure is an error."""
    dataset = as_dataset(data, options if isinstance(data, Dataset) else options | {"strict": True})
    report_unusable(dataset.reasons, dataset.source, strict=True)
    return dataset.points[dataset.by_row(dataset.point_of, -1)]


def fingerprints(molecules: Any, *, jobs: int | None = None, **options: Any) -> np.ndarray:
    """A row of 0 and 1 (uint8) for each molecule, in order. The options are those of `Dataset`.

    By default: Morgan bits of radius 2 (ECFP4), 2,048 of them, on the standardised parent.

    >>> fingerprints(["CCO", "c1ccccc1"], bits=1024).shape
    (2, 1024)
    """
    with workers(jobs):
        rows = _point_for_each_row(molecules, options).coordinates()
    require_memory(rows.shape[0] * rows.shape[1], "The array", "Pass fewer molecules at a time.")
    return dense(rows if isinstance(rows, np.ndarray) else rows.astype(np.uint8))


def pairwise_distances(
    molecules: Any, others: Any = None, *, jobs: int | None = None, **options: Any
) -> np.ndarray:
    """The matrix of distances (by default 1 − Tanimoto) among molecules, or from them to others.

    >>> pairwise_distances(["CCO", "CCCO"]).round(3).tolist()
    [[0.0, 0.444], [0.444, 0.0]]
    """
    with workers(jobs):
        if others is None:
            ours = theirs = _point_for_each_row(molecules, options)
        else:
            column = options.pop("smiles_column", None)
            first, second = load_source(molecules, column), load_source(others, column)
            both = _point_for_each_row(concatenated(first, second), options)
            ours, theirs = both[: len(first.table)], both[len(first.table) :]
        require_memory(
            8 * len(ours) * len(theirs),
            f"A {len(ours):,} × {len(theirs):,} matrix",
            "`split` and `audit` never hold it; or pass part of the molecules as `others`.",
        )
        matrix = np.empty((len(ours), len(theirs)))

        def fill(block: tuple[slice, slice]) -> None:
            matrix[block] = ours[block[0]].distances(theirs[block[1]])

        blocks = [(a, b) for a in chunks(len(ours), ROWS_AT_ONCE) for b in chunks(len(theirs), 512)]
        list(map_threads(fill, blocks))
    if others is None:
        np.fill_diagonal(matrix, 0)
    return matrix
