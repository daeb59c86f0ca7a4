"""Finding the table in a grid of cells: titles above it, its header, and rows that describe it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from molsplit.runtime.errors import MolsplitError
from molsplit.tables.table import IsStructure, Table, cell_text

Row = Sequence[Any]

ROWS_TO_INSPECT = 100
STRUCTURE_NAME = re.compile(
    r"smiles?|(?<![a-z])smi(?![a-z])|^(ro)?mol(ecule|block)?$|^structure$", re.I
)
_PUBCHEM_DESCRIPTION = re.compile(r"RESULT_[A-Z_]+")
_DIGITS = re.compile(r"-?\d[\d.,]*")
_MISTYPED_SMILES = re.compile(r"(?=.*(?:CC|cc))\S*[()=\[]\S*")


@dataclass
class Layout:
    """Positions in the grid. Blank rows are in none of the lists."""

    titles: list[int]
    header: int | None
    descriptions: list[int]
    data: list[int]


def is_blank(row: Row) -> bool:
    return not any(cell_text(cell).strip() for cell in row)


def find_layout(rows: Sequence[Row], is_structure: IsStructure) -> Layout:
    # The first test is quick and settles nearly every row.
    filled = [
        i for i, row in enumerate(rows)
        if (row and type(row[0]) is str and row[0].strip()) or not is_blank(row)
    ]  # fmt: skip
    top = [[cell_text(cell).strip() for cell in rows[i]] for i in filled[:ROWS_TO_INSPECT]]
    if not top:
        return Layout([], None, [], [])
    first, is_header = _first_table_row(top, is_structure)
    end = first + is_header
    while is_header and end < len(top) and _PUBCHEM_DESCRIPTION.fullmatch(top[end][0]):
        end += 1
    header = filled[first] if is_header else None
    return Layout(filled[:first], header, filled[first + is_header : end], filled[end:])


def _first_table_row(top: list[list[str]], is_structure: IsStructure) -> tuple[int, bool]:
    """The position of the first row that is no title, and whether it is a header."""
    lengths: Counter[int] = Counter()
    for row in top:
        for column, cell in enumerate(row):
            if is_structure(cell):
                lengths[column] += len(cell)
    widths = [sum(map(bool, row)) for row in top]
    usual = sorted(widths)[len(widths) // 2]
    if not lengths:
        return next(i for i, width in enumerate(widths) if 2 * width > usual), True
    column = lengths.most_common(1)[0][0]
    cells = [row[column] if column < len(row) else "" for row in top]
    first_structure = next(i for i, cell in enumerate(cells) if is_structure(cell))
    above = range(first_structure)
    named = [i for i in above if STRUCTURE_NAME.search(cells[i]) and top[i][0][:7] != "RESULT_"]
    if named:
        return max(named, key=lambda i: (widths[i], i)), True
    wide = [i for i in above if 2 * widths[i] > usual and not top[i][0].startswith("# ")]
    # Above the first structure stands a header, or a row whose structure is missing or mistyped.
    headers = [i for i in wide if not _resembles(top[i], top[first_structure], column)]
    if headers:
        return max(headers, key=lambda i: (widths[i], -i if usual > 1 else i)), True
    return min(wide, default=first_structure), False


def _resembles(row: list[str], data: list[str], structure_column: int) -> bool:
    """Whether a row is data like this one: its IDs or numbers differ only in their digits."""
    if row[-2:] == [str(len(row) - 2), str(len(row) - 1)] or row in (["0"], ["", "0"]):
        return False  # pandas numbers unnamed columns
    own = row[structure_column] if structure_column < len(row) else ""
    alike = [
        _DIGITS.sub("0", ours) == _DIGITS.sub("0", theirs)
        for column, (ours, theirs) in enumerate(zip(row, data, strict=False))
        if column != structure_column and _DIGITS.search(theirs)
    ]
    return 2 * sum(alike) > len(alike) or bool(_MISTYPED_SMILES.fullmatch(own))


def table_from(
    rows: Sequence[Row], layout: Layout, source: Any, too_long: Callable[[int, int], str] | None
) -> Table:
    """Short rows are padded. A long row is an error, worded by `too_long`, or widens the table."""
    data = [rows[i] for i in layout.data]
    header = [] if layout.header is None else [cell_text(cell) for cell in rows[layout.header]]
    lengths = Counter(map(len, data))
    width = len(header) or (lengths.most_common(1)[0][0] if data else 0)
    longest = max(lengths, default=0)
    if longest > width:
        overlong = next((i for i in layout.data if not is_blank(rows[i][width:])), None)
        if overlong is not None and too_long:
            raise MolsplitError(too_long(overlong, width))
        width = width if overlong is None else longest
    if set(lengths) - {width}:
        data = [[*row[:width], *[""] * (width - len(row))] for row in data]
    columns = [[row[i] for row in data] for i in range(width)]
    names = header + [""] * (width - len(header))
    if layout.header is None:
        names = [f"column_{i + 1}" for i in range(width)]
    return Table(names, columns, layout.header is not None, source)
