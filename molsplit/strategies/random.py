"""The random split."""

from dataclasses import dataclass

from molsplit.inputs.dataset import Dataset
from molsplit.strategies.base import Earlier, Groups, Plan, Request, Strategy


@dataclass(frozen=True)
class Random(Strategy):
    """Compounds at random: the baseline that other splits are measured against."""

    name = "random"

    def plan(self, data: Dataset, request: Request) -> Plan:
        return Groups()

    def extend(self, data: Dataset, earlier: Earlier) -> Plan:
        return Groups()
