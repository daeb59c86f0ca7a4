"""CSV, TSV and SMILES lists: lines of cells with a separator between them."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from molsplit.runtime.errors import MolsplitError
from molsplit.tables.grid import ROWS_TO_INSPECT, Row, find_layout, table_from
from molsplit.tables.table import IsStructure, Table
from molsplit.tables.text import decode

SPACE = " "
SEPARATORS = {"csv": ",", "tsv": "\t", "smi": "\t"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.I)
# A CXSMILES suffix stands after a space but belongs to its SMILES.
_SPACED_FIELD = re.compile(r"\S+(?: +\|[^|]*\|(?!\S))?")
_PLACEHOLDER = "-"

csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


@dataclass
class Dialect:
    kind: str
    separator: str
    newline: str = "\n"
    byte_order_mark: bool = False
    titles: tuple[Row, ...] = ()
    descriptions: tuple[Row, ...] = ()


def read(data: bytes, kind: str, is_structure: IsStructure) -> Table:
    text, needs_mark = decode(data)
    hint = _EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    separator = hint[1] if hint else _find_separator(text, kind, is_structure)
    rows = _rows(text, separator)
    layout = find_layout(rows, is_structure)
    if separator == SPACE:
        _join_spaced_names(rows, text, layout.header, layout.data)
    dialect = Dialect(
        kind,
        separator,
        "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n",
        needs_mark and kind != "smi",
        tuple(rows[i] for i in layout.titles),
        tuple(rows[i] for i in layout.descriptions),
    )

    def too_long(row: int, width: int) -> str:
        return (
            f"Line {row + 1} has {len(rows[row])} fields where {width} are expected. Put quotes "
            f"around a cell that contains {separator!r}, or give every column a name."
        )

    # Without a header, a tab-separated row can be longer without being shifted.
    ragged_is_safe = layout.header is None and separator == "\t"
    table = table_from(rows, layout, dialect, None if ragged_is_safe else too_long)
    if kind == "smi" and not table.has_header and any(map(is_structure, _first_cells(table))):
        table.names[:2] = ["smiles", "name"][: len(table.names)]
    return table


def _first_cells(table: Table) -> list[str]:
    return table.columns[0][:ROWS_TO_INSPECT] if table.columns else []


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")


def _rows(text: str, separator: str) -> list[list[str]]:
    if separator == SPACE:
        return [
            _SPACED_FIELD.findall(line) if "|" in line else line.split() for line in _lines(text)
        ]
    # People type a space after the separator, and the quote after it still opens a cell.
    spaced = f'{separator} "' in text and f'{separator}"' not in text
    reader = csv.reader(_lines(text), delimiter=separator, strict=True, skipinitialspace=spaced)
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        if separator == "\t":  # most programs write tab-separated text without quoting
            return list(csv.reader(_lines(text), delimiter="\t", quoting=csv.QUOTE_NONE))
        raise MolsplitError(
            f"A quote on line {len(rows) + 1} is not closed where its cell ends ({error}). "
            'Close it, and write a quote inside a quoted cell as "".'
        ) from None
    return rows


def _find_separator(text: str, kind: str, is_structure: IsStructure) -> str:
    """The separator that lays bare the most structures, in the most regular rows."""
    start = "".join(islice(_lines(text[:2_000_000]), ROWS_TO_INSPECT))

    def merit(separator: str) -> tuple[float, ...]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            reader = csv.reader(_lines(start), delimiter=separator)
            rows.extend(filter(None, _rows(start, SPACE) if separator == SPACE else reader))
        if not rows:
            return (0,)
        width, regular = Counter(map(len, rows)).most_common(1)[0]
        bare = sum(any(map(is_structure, row[: 1 if separator == SPACE else None])) for row in rows)
        if separator == SPACE and kind != "smi":
            bare //= 2  # in a CSV, `CCO CCN` is more likely a bad cell than a named molecule
        return bare, width > 1, regular * (width > 1), separator == SEPARATORS[kind]

    return max(["\t", ";", ",", SPACE, "|"], key=merit)


def _join_spaced_names(
    rows: list[list[str]], text: str, header: int | None, data: list[int]
) -> None:
    """In a list of SMILES and names, the name is the rest of the line."""
    widths = {len(rows[i]) for i in data}
    if len(rows[header]) > 2 if header is not None else len(widths - {1}) <= 1:
        return
    lines = list(_lines(text))
    for i in data if header is None else [header, *data]:
        name = lines[i].strip()[len(rows[i][0]) :].strip()
        rows[i] = [rows[i][0], name]


def write(table: Table, out: BinaryIO, kind: str) -> None:
    same = isinstance(table.source, Dialect) and table.source.kind == kind
    dialect = table.source if same else Dialect(kind, SEPARATORS[kind])
    order = list(range(len(table.names)))
    if kind == "smi" and not same:
        order.sort(key=lambda column: column != table.structure_column)
    columns = [table.texts(column) for column in order]
    header = [[table.names[i] for i in order]] if table.has_header or not same else []
    padding = [""] * len(order)
    descriptions = [[*row, *padding[len(row) :]] for row in dialect.descriptions]
    separator = dialect.separator
    if separator == SPACE:
        kept = (columns[i] for i in order[1:] if i not in table.changed)
        if any(SPACE in cell or not cell for column in kept for cell in column):
            separator = "\t"  # or the added fields could not be told from the name
        else:
            for i in table.changed:
                columns[i] = [cell.replace(SPACE, "_") or _PLACEHOLDER for cell in columns[i]]
    encoding = "utf-8-sig" if dialect.byte_order_mark else "utf-8"
    stream = io.TextIOWrapper(out, encoding=encoding, newline="")  # type: ignore[type-var]
    # Before Python 3.13, a lone CR is quoted only if it is part of the line end.
    has_return = any("\r" in "".join(column) for column in columns)
    newline = "\r\n" if has_return else dialect.newline
    for part in (dialect.titles, header, descriptions, zip(*columns, strict=True)):
        if separator == SPACE:
            stream.writelines(SPACE.join(row) + dialect.newline for row in part)
        else:
            csv.writer(stream, delimiter=separator, lineterminator=newline).writerows(part)
    stream.detach()
