"""Date and year columns, as numbers that sort in time order."""

import datetime
import re

import numpy as np

from molsplit.chem.parse import MISSING
from molsplit.runtime.errors import MolsplitError, quoted
from molsplit.tables.table import Table

_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d{2})(?!\d)")
_PLAIN_NUMBER = re.compile(r"\d+(?:[.,]0*)?")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


def read_dates(table: Table, column: int, order: str | None = None) -> np.ndarray:
    """Day numbers, NaN where missing. `order` is "dmy" or "mdy", where the cells leave it open."""
    name = table.names[column]
    cells = [cell.strip() for cell in table.texts(column)]
    distinct = sorted(cell for cell in set(cells) if cell.lower() not in MISSING | {"nat"})
    day_first = order == "dmy" if order else _day_comes_first(name, distinct)
    day_of = {}
    for cell in distinct:
        try:
            day_of[cell] = float(_date(cell, day_first).toordinal())
        except (ValueError, OverflowError):
            raise MolsplitError(
                f"Row {cells.index(cell) + 1} of the column {quoted(name)} has {quoted(cell)}, "
                "which is not a date. Write dates as 2024-01-31, or years as 2024."
            ) from None
    return np.array([day_of.get(cell, np.nan) for cell in cells])


def date_text(day: float) -> str:
    return datetime.date.fromordinal(int(day)).isoformat()


def _day_comes_first(name: str, cells: list[str]) -> bool:
    found = [match for match in map(_DAY_AND_MONTH.match, cells) if match]
    day_first = any(int(match[1]) > 12 for match in found)
    month_first = any(int(match[2]) > 12 for match in found)
    differing = next((match[0] for match in found if int(match[1]) != int(match[2])), None)
    if differing and day_first == month_first:
        raise MolsplitError(
            f"In the column {quoted(name)}, dates such as {quoted(differing)} could have the day "
            "or the month first. Say which with --date-order dmy or --date-order mdy."
        )
    return day_first


def _date(cell: str, day_first: bool) -> datetime.date:
    if _PLAIN_NUMBER.fullmatch(cell):
        digits = re.split("[.,]", cell)[0]
        if len(digits) == 4:
            return datetime.date(int(digits), 1, 1)
        if len(digits) == 5:
            return _SPREADSHEET_EPOCH + datetime.timedelta(int(digits))
        return datetime.date.fromisoformat(digits)
    if match := _DAY_AND_MONTH.match(cell):
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        year = datetime.datetime.strptime(match[3], "%Y" if len(match[3]) == 4 else "%y").year
        return datetime.date(year, int(month), int(day))
    from dateutil import parser

    parsed = parser.parse(cell, default=datetime.datetime(1, 1, 1), ignoretz=True)
    if parsed.year == 1:
        raise ValueError("no year")
    return parsed.date()
