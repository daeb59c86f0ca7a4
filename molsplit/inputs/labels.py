"""Label columns: numbers or classes, with missing and censored values told apart."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from molsplit.chem.parse import MISSING
from molsplit.runtime.errors import MolsplitError, quoted
from molsplit.runtime.feedback import warn
from molsplit.tables.table import Table

MOST_CLASSES = 100
_NO_VALUE = MISSING | {"nd", "n.d.", "n.a.", "nt", "--", "?", "#value!", "#div/0!", "#num!"}
_CENSORED = re.compile(r"""['"]?\s*[<>≤≥]""")
_NUMBER = re.compile(r"[-+]?(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?")
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DECORATION = re.compile(r"^[=~]|%$|(?<=\d)[\s'’](?=\d{3})")
_RELATION = re.compile(r"relation|qualifier|operator|modifier", re.I)
_ACTIVITY = re.compile(r"value|activity|potency|[iex]c50|(?<![a-z])p?k[id](?![a-z])", re.I)


@dataclass(frozen=True)
class Labels:
    """NaN is a missing or censored value. With `classes`, the values are positions in it."""

    name: str
    values: np.ndarray
    classes: tuple[str, ...] = ()
    n_censored: int = 0

    def __getitem__(self, selection: Any) -> "Labels":
        return replace(self, values=self.values[selection])

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values)


def read_labels(table: Table, column: int, *, numeric: bool = False) -> Labels:
    """Numbers or classes, whichever the cells are. `numeric` insists on numbers."""
    name = table.names[column].strip()
    cells = [cell.strip().replace("−", "-").casefold() for cell in table.texts(column)]
    words = {cell for cell in cells if cell not in _NO_VALUE and not _CENSORED.match(cell)}
    bare = {word: _DECORATION.sub("", word).strip() for word in words}
    numbers = {word: text for word, text in bare.items() if _NUMBER.fullmatch(text)}
    if not numbers and not numeric:
        return _classes(name, cells)
    if strange := words - numbers.keys():
        row = next(i for i, cell in enumerate(cells) if cell in strange)
        raise MolsplitError(
            f"The column {quoted(name)} should hold numbers, but row {row + 1} has "
            f"{quoted(table.texts(column)[row])}. Correct that cell or leave it empty."
        )
    value_of = _read_numbers(name, numbers, getattr(table.source, "separator", ""))
    values = np.array([value_of.get(cell, np.nan) for cell in cells])
    censored = np.array([bool(_CENSORED.match(cell)) for cell in cells])
    distinct = np.unique(values[~np.isnan(values)])
    is_class = _are_classes(distinct, len(values)) and not numeric
    if not is_class and (relation := _relation_column(table, column)) is not None:
        bounds = np.array([bool(_CENSORED.match(cell.strip())) for cell in table.texts(relation)])
        censored |= bounds & ~np.isnan(values)
    if censored.any():
        warn(
            f"{censored.sum():,} values of {quoted(name)} are censored (a bound such as >10000, "
            "not a measurement). They are treated as missing."
        )
    values[censored] = np.nan
    if not is_class:
        return Labels(name, values, n_censored=int(censored.sum()))
    codes = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
    return Labels(name, codes, tuple(f"{value:g}" for value in distinct), int(censored.sum()))


def _are_classes(distinct: np.ndarray, n_rows: int) -> bool:
    whole = bool((distinct == distinct.round()).all())
    return whole and 0 < len(distinct) <= max(2, min(5, n_rows // 10))


def _classes(name: str, cells: list[str]) -> Labels:
    # The last of two classes is the positive one, so "inactive" must sort before "active".
    negative = re.compile(r"in|non|not|un|neg|no\b|decoy|low")
    classes = sorted(set(cells) - _NO_VALUE, key=lambda word: (not negative.match(word), word))
    if not classes or len(classes) > MOST_CLASSES:
        problem = f"{len(classes):,} different texts" if classes else "no values"
        raise MolsplitError(
            f"The column {quoted(name)} has {problem}. A label column holds numbers, or up to "
            f"{MOST_CLASSES} classes."
        )
    code_of = {word: float(code) for code, word in enumerate(classes)}
    return Labels(name, np.array([code_of.get(cell, np.nan) for cell in cells]), tuple(classes))


def _read_numbers(name: str, numbers: dict[str, str], separator: str) -> dict[str, float]:
    """Settle the decimal mark from the cells that can be read only one way."""
    marks, unsure = set(), []
    for text in numbers.values():
        found = re.findall("[.,]", text)
        if _COULD_BE_THOUSANDS.fullmatch(text):
            unsure.append(text)
        elif found:
            repeated = found.count(found[-1]) > 1
            marks.add(".,".replace(found[-1], "") if repeated else found[-1])
    comma = next((text for text in sorted(unsure) if "," in text), None)
    if not marks and comma and separator == ";" and not any("." in text for text in unsure):
        marks = {","}  # spreadsheets use semicolons where the comma is the decimal mark
    if len(marks) > 1 or (comma and not marks):
        example = comma or next(text for text in sorted(numbers.values()) if "," in text)
        raise MolsplitError(
            f"In the column {quoted(name)}, the comma in {quoted(example)} could mark decimals or "
            "thousands. Save the numbers with a decimal point and no thousands separator."
        )
    decimal = marks.pop() if marks else "."
    thousands = ".,".replace(decimal, "")
    try:
        return {
            word: float(text.replace(thousands, "").replace(decimal, "."))
            for word, text in numbers.items()
        }
    except ValueError as error:
        raise MolsplitError(f"The column {quoted(name)} has a bad number: {error}.") from None


def _relation_column(table: Table, column: int) -> int | None:
    """The column of =, < and > that qualifies this one, as ChEMBL and PubChem have."""
    name = table.names[column].casefold()
    stems = {
        i: _RELATION.sub("", other).strip(" _-").casefold()
        for i, other in enumerate(table.names)
        if _RELATION.search(other)
    }
    matching = [i for i, stem in stems.items() if stem and stem in name]
    general = [i for i, stem in stems.items() if not _ACTIVITY.search(stem)]
    return next(iter(matching or (general if _ACTIVITY.search(name) else [])), None)
