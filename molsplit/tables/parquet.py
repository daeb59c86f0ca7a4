"""Parquet files. Columns stay Arrow arrays, so their types survive."""

from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from molsplit.runtime.errors import MolsplitError
from molsplit.tables.table import IsStructure, Table, as_list, cell_text, unique_names


def read(data: bytes, kind: str, is_structure: IsStructure) -> Table:
    try:
        arrow = pq.ParquetFile(pa.BufferReader(data)).read()
    except (pa.ArrowException, OSError) as error:
        raise MolsplitError(f"It is not a Parquet file: {error}") from None
    return Table(arrow.column_names, arrow.columns, source=arrow.schema)


def write(table: Table, out: BinaryIO, kind: str) -> None:
    arrays = [_array(column) for column in table.columns]
    names = unique_names(table.names)
    fields = [pa.field(name, array.type) for name, array in zip(names, arrays, strict=True)]
    metadata = None
    if isinstance(table.source, pa.Schema):
        metadata = table.source.metadata
        for i, field in enumerate(table.source):
            fields[i] = fields[i] if i in table.changed else field
    arrow = pa.Table.from_arrays(arrays, schema=pa.schema(fields, metadata))
    pq.write_table(arrow if table.rows is None else arrow.take(table.rows), out)


def _array(column: Any) -> Any:
    if isinstance(column, pa.ChunkedArray):
        return column
    values = as_list(column)
    try:
        array = pa.array(values)
    except (pa.ArrowException, OverflowError):  # a sheet's column can mix numbers and text
        array = pa.array([None if cell is None else cell_text(cell) for cell in values])
    return array.cast(pa.string()) if pa.types.is_null(array.type) else array
