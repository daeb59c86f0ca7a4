"""Reading a split that someone else made, from a column in any usual spelling."""

import re
from typing import Any

import numpy as np

from molsplit.chem.parse import MISSING
from molsplit.runtime.errors import MolsplitError, listed, quoted
from molsplit.tables.table import Table, as_list, cell_text

SPELLINGS = {
    "train": ("train", "training", "trn", "tr", "calibration", "cal"),
    "val": ("val", "valid", "validation", "validate", "dev", "va"),
    "test": ("test", "testing", "tst", "te", "holdout", "heldout", "external", "ext"),
    "excluded": ("excluded", "exclude", "removed", "unused", "notselected", "-1", *MISSING),
}
_SIDE_OF = {word: side for side, words in SPELLINGS.items() for word in words}
_FOLD = re.compile(r"(?:fold)?(\d+)(?:\.0*)?")
_YES, _NO = {"true", "1", "1.0", "yes"}, {"false", "0", "0.0", "no"}


def _word(cell: Any) -> str:
    return re.sub(
        r"(?<=\w)[\s_-]+|[\s_]*set$", "", cell_text(cell).strip().casefold()
    ).removesuffix("set")


def split_column(table: Table) -> int:
    """The column named split or fold, or else the one that holds the names of sides."""
    for name in ("split", "fold"):
        if table.matches(name):
            return table.index(name)

    def holds_sides(column: int) -> bool:
        cells = set(map(cell_text, as_list(table.columns[column])))
        return len(cells) < 20 and {"train", "test"} <= {_SIDE_OF.get(_word(c)) for c in cells}

    found = [i for i in range(len(table.names)) if holds_sides(i)]
    if len(found) != 1:
        raise MolsplitError(
            "Say which column holds the split with --column, or give the test set as a second "
            f"file. The columns are {listed(map(table.label, found) if found else table.names)}."
        )
    return found[0]


def read_sides(table: Table, column: int) -> np.ndarray:
    """For each row: "train", "val", "test", "excluded", or a fold's number as text."""
    name, cells = table.names[column], table.texts(column)
    words = {cell: _word(cell) for cell in set(cells)}
    meanings = dict(_SIDE_OF)
    flagged = [side for side in ("train", "test") if side in name.casefold()]
    if len(flagged) == 1 and set(words.values()) <= _YES | _NO:  # such as is_test
        other = "test" if flagged[0] == "train" else "train"
        meanings = dict.fromkeys(_YES, flagged[0]) | dict.fromkeys(_NO, other)
    side_of = {}
    for cell, word in sorted(words.items()):
        fold = _FOLD.fullmatch(word)
        if word not in meanings and not fold:
            raise MolsplitError(
                f"Row {cells.index(cell) + 1} of the column {quoted(name)} has {quoted(cell)}. "
                "A split column holds train, val, test or excluded, or the numbers of folds."
            )
        side_of[cell] = meanings.get(word) or str(int(fold[1] if fold else 0))
    return np.array([side_of[cell] for cell in cells])
