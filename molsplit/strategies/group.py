"""The split by a column of groups."""

from dataclasses import dataclass

import numpy as np

from molsplit.inputs.dataset import Dataset
from molsplit.inputs.units import NO_GROUP, group_keys, least_in_group
from molsplit.runtime.errors import MolsplitError
from molsplit.strategies.base import Earlier, Groups, Plan, Request, Strategy


@dataclass(frozen=True)
class Group(Strategy):
    """Whole groups of a column (series, assay, paper) to a side. The column is `group_by`.

    Groups that share a compound become one, since neither may be divided.
    """

    name = "group"

    def plan(self, data: Dataset, request: Request) -> Plan:
        return _groups(data)

    def extend(self, data: Dataset, earlier: Earlier) -> Plan:
        return _groups(data)


def _groups(data: Dataset) -> Groups:
    if data.group_cells is None:
        raise MolsplitError("The group strategy needs groups. Name their column with --group-by.")
    keys = group_keys(data.group_cells)[data.rows]
    keys = np.where(keys == NO_GROUP, data.unit_keys[data.unit_of], keys)
    return Groups(data.unit_of, least_in_group(keys, data.unit_of))
