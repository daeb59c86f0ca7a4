"""Excel workbooks. Columns are added to the user's own sheet, so types and styles survive."""

import datetime
import io
import math
import warnings
from dataclasses import dataclass
from typing import Any, BinaryIO
from zipfile import BadZipFile

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils.exceptions import InvalidFileException

from molsplit.runtime.errors import MolsplitError, quoted
from molsplit.runtime.feedback import warn
from molsplit.runtime.parallel import SharedContext
from molsplit.tables.grid import ROWS_TO_INSPECT, Layout, find_layout, table_from
from molsplit.tables.table import IsStructure, Table, cell_text

MOST_ROWS, MOST_CHARACTERS = 1_048_575, 32_767

# It warns about styles and extensions that have no bearing on the cells.
_quiet_openpyxl = SharedContext(
    lambda: warnings.catch_warnings(action="ignore", category=UserWarning)
)


@dataclass
class Sheet:
    data: bytes
    title: str
    layout: Layout


def _open(data: bytes, **options: bool) -> Any:
    try:
        with _quiet_openpyxl:
            return openpyxl.load_workbook(io.BytesIO(data), **options)
    except (BadZipFile, InvalidFileException, KeyError, OSError, SyntaxError, ValueError):
        raise MolsplitError("It is not an xlsx workbook. Save it as .xlsx or .csv.") from None


def _rows(sheet: Any, most: int | None = None) -> list[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs declare a size of one cell
    with _quiet_openpyxl:
        return list(sheet.iter_rows(max_row=most, values_only=True))


def read(data: bytes, kind: str, is_structure: IsStructure) -> Table:
    book = _open(data, read_only=True)

    def structures(sheet: Any) -> int:
        cells = (cell for row in _rows(sheet, ROWS_TO_INSPECT) for cell in row)
        return sum(len(cell) > 3 and is_structure(cell) for cell in map(cell_text, cells))

    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    counts = [structures(sheet) for sheet in visible]
    holding = [s for s, n in zip(visible, counts, strict=True) if n and 10 * n >= max(counts)]
    sheet = (holding or book.worksheets)[0]
    if len(holding) > 1:
        warn(f"Several sheets hold structures. Only the first, {quoted(sheet.title)}, is read.")
    rows = _rows(sheet)
    if any(type(cell) is str and cell[:1] == "=" for row in rows for cell in row) or any(
        type(cell).__name__.endswith("Formula") for row in rows for cell in row
    ):
        results = _rows(_open(data, read_only=True, data_only=True)[sheet.title])
        rows = [tuple(map(_result, *pair)) for pair in zip(rows, results, strict=True)]
    layout = find_layout(rows, is_structure)
    return table_from(rows, layout, Sheet(data, sheet.title, layout), None)


def _result(formula: Any, result: Any) -> Any:
    """A formula's stored result; one that was never calculated stays as typed."""
    return getattr(formula, "text", formula) if result is None else result


def write(table: Table, out: BinaryIO, kind: str) -> None:
    if len(table) > MOST_ROWS:
        raise MolsplitError(f"A sheet holds {MOST_ROWS:,} rows at most. Write .csv or .parquet.")
    in_place = isinstance(table.source, Sheet) and table.rows is None
    (_extended_book(table) if in_place else _new_book(table)).save(out)


def _new_book(table: Table) -> Any:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    columns = [[name, *table.values(i)] for i, name in enumerate(table.names)]
    for row in list(zip(*(map(_storable, column) for column in columns), strict=True)):
        risky = (type(value) is str and value[:1] in "=#" for value in row)
        sheet.append(
            [_put(WriteOnlyCell(sheet), v) if r else v for v, r in zip(row, risky, strict=True)]
        )
    return book


def _extended_book(table: Table) -> Any:
    source = table.source
    book = _open(source.data)
    formulas = [
        cell for sheet in book.worksheets for row in sheet.iter_rows() for cell in row
        if cell.data_type == "f"
    ]  # fmt: skip
    if formulas:
        # openpyxl can save a formula or its result, not both, and programs read the result.
        results = _open(source.data, data_only=True)
        for cell in formulas:
            _put(cell, _result(cell.value, results[cell.parent.title][cell.coordinate].value))
    sheet = book[source.title]
    for column in table.changed:
        cells = dict(zip(source.layout.data, table.values(column), strict=True))
        if source.layout.header is not None:
            cells[source.layout.header] = table.names[column]
        for row, value in cells.items():
            _put(sheet.cell(row + 1, column + 1), _storable(value))
    return book


def _put(cell: Any, value: Any) -> Any:
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"  # or =A1 would be a formula, and #N/A an error
    return cell


def _storable(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float) and math.isfinite(value) and abs(value) < 1e15:
        return value
    if isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None):
        return value
    text = cell_text(value)
    if len(text) > MOST_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
        raise MolsplitError(
            f"A workbook cannot hold the cell {quoted(text)}: it has a control character or over "
            f"{MOST_CHARACTERS:,} characters. Write .csv or .parquet."
        )
    return text or None
