"""Finding the column that holds the structures, by its name and its content."""

import re
from typing import NamedTuple

from molsplit.chem.parse import MISSING, as_text, is_molblock, looks_like_smiles, mol_or_none
from molsplit.runtime.errors import MolsplitError, listed, quoted
from molsplit.tables.grid import STRUCTURE_NAME
from molsplit.tables.table import Table, as_list

SAMPLE = 60
# Words, codes and element symbols can parse, but lack branches, bonds, rings and carbon chains.
_TELLING = re.compile(r"[(=#@]|\].|.\[|(\d).+\1|CC[A-Z]|[A-Z]CC")


class Evidence(NamedTuple):
    """Shares of a sample of the filled cells."""

    valid: float
    telling: float


def _sample(table: Table, column: int) -> list[str]:
    cells = table.columns[column]
    step = max(len(cells) // SAMPLE, 1)
    for picked in (getattr(cells, "iloc", cells)[::step], cells):
        texts = (as_text(cell) for cell in as_list(picked))
        filled = [text for text in texts if text.strip().lower() not in MISSING]
        if filled:
            break
    return filled[:: max(len(filled) // SAMPLE, 1)]


def _evidence(table: Table, column: int) -> Evidence:
    cells = _sample(table, column)
    possible = (c for c in set(cells) if is_molblock(c) or looks_like_smiles(c))
    valid = {cell for cell in possible if mol_or_none(cell)}
    telling = {cell for cell in valid if is_molblock(cell) or _TELLING.search(cell)}
    total = max(len(cells), 1)
    return Evidence(*(sum(cell in kind for cell in cells) / total for kind in (valid, telling)))


def candidates(table: Table) -> list[int]:
    """The columns with the best claim to hold the structures."""
    everything = range(len(table.names))
    named = {
        i: _evidence(table, i) for i in everything if STRUCTURE_NAME.search(table.names[i].strip())
    }
    if sure := [i for i, found in named.items() if found.valid >= 0.5 and found.telling]:
        return sure
    found_in = {i: named.get(i) or _evidence(table, i) for i in everything}
    by_content = [i for i, found in found_in.items() if found.valid >= 0.5 and found.telling >= 0.3]
    by_default = everything if len(everything) == 1 else named
    return by_content or [i for i in by_default if found_in[i].valid]


def structure_column(table: Table, asked: str | None) -> int:
    if asked is not None:
        column = table.index(asked)
        found = _evidence(table, column)
        if found.valid >= 0.5 and found.telling:
            return column
        likely = [i for i in candidates(table) if i != column]
        if found.telling or found.valid >= 0.9 or (found.valid and not likely):
            return column
        hint = f" Did you mean {listed(map(table.label, likely))}?" if likely else ""
        raise MolsplitError(f"The column {quoted(asked)} does not hold structures.{hint}")
    if table.structure_column is not None:
        return table.structure_column
    found_columns = candidates(table)
    if len(found_columns) > 1:
        raise MolsplitError(
            f"Several columns hold structures: {listed(map(table.label, found_columns))}. "
            "Choose one with --smiles-column."
        )
    if not found_columns:
        raise MolsplitError(
            f"No column holds structures. The columns are {listed(table.names)}. Add a column "
            "of SMILES, or name it with --smiles-column."
        )
    return found_columns[0]
