"""Tables to and from pandas."""

import sys
from typing import Any

from molsplit.tables.table import Table


def is_frame(value: Any) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def from_frame(frame: Any) -> Table:
    frame = frame.copy()  # the caller may change theirs while a result is still in use
    columns = [frame.iloc[:, i] for i in range(frame.shape[1])]
    return Table([str(name) for name in frame.columns], columns, source=frame)


def to_frame(table: Table) -> Any:
    import pandas as pd

    if is_frame(table.source):
        frame = table.source.copy()
        for i in table.changed:
            replaced = i < table.source.shape[1]
            frame[frame.columns[i] if replaced else table.names[i]] = _array(table.values(i))
        return frame
    columns = [
        column.to_pandas() if hasattr(column, "to_pandas")
        else _array(column) if i in table.changed else column
        for i, column in enumerate(table.columns)
    ]  # fmt: skip
    return pd.DataFrame(dict(enumerate(columns))).set_axis(table.names, axis=1)


def _array(values: list[Any]) -> Any:
    """Whole numbers with gaps stay whole numbers."""
    import pandas as pd

    whole = type(next((value for value in values if value is not None), None)) is int
    return pd.array(values, "Int64") if whole else pd.Series(values).array
