"""What a strategy is given, and the three kinds of plan that it may yield."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from molsplit.clustering.model import Rule
from molsplit.inputs.dataset import Dataset
from molsplit.partition.sizes import Sizes


@dataclass(frozen=True)
class Request:
    sizes: Sizes
    seed: int
    leak_threshold: float
    strata: np.ndarray | None = None  # label counts to balance, a row for each unit


@dataclass(kw_only=True)
class Plan:
    """Arrays have an entry for each member of the Dataset.

    `details` goes into the summary. `details` and `rule` are saved, for placing new molecules.
    """

    details: dict[str, Any] = field(default_factory=dict)
    rule: Rule | None = None


@dataclass
class Groups(Plan):
    """Each group stays whole. Without `labels`, each unit is a group."""

    labels: np.ndarray | None = None
    keys: np.ndarray | None = None  # for each label, a hash that names it in any data set


@dataclass
class Ranking(Plan):
    """Low ranks fill train, then val, then test; or the other way round."""

    ranks: np.ndarray
    test_first: bool = False
    strict: bool = False  # keep the order rather than the very size


@dataclass
class Cut(Plan):
    """The sides themselves, with a note for each member that needs one."""

    sides: np.ndarray
    clusters: np.ndarray | None = None
    notes: dict[int, str] = field(default_factory=dict)
    lone: np.ndarray | None = None  # members with no neighbour, where the strategy knows them


@dataclass(frozen=True)
class Earlier:
    """A saved split, over a Dataset that holds its molecules and new ones."""

    sides: np.ndarray  # UNPLACED for the new members that are free to go anywhere
    is_new: np.ndarray
    clusters: np.ndarray
    details: dict[str, Any]
    rule: Rule | None
    leak_threshold: float


@dataclass(frozen=True)
class Strategy(ABC):
    """A way to split. Its fields are its settings, named as the command's options are."""

    name: ClassVar[str]
    has_folds: ClassVar[bool] = True
    stratifies: ClassVar[bool] = True

    @property
    def deterministic(self) -> bool:
        return False

    @property
    def describes(self) -> tuple[str, ...]:
        """Scaffolds or properties to compute while the molecules are parsed anyway."""
        return ()

    @abstractmethod
    def plan(self, data: Dataset, request: Request) -> Plan: ...

    def extend(self, data: Dataset, earlier: Earlier) -> Plan | None:
        """Groups or a Cut that places new molecules; None if the strategy has no rule for them."""
        if earlier.rule is None:
            return None
        points, place = data.points_in(earlier.is_new)
        labels = earlier.clusters.clip(0)
        labels[earlier.is_new] = earlier.rule.predict(points).labels[place]
        return Groups(labels)

    def settings(self) -> dict[str, Any]:
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        return {name: _plain(name, value) for name, value in values.items()}


def _plain(name: str, value: Any) -> Any:
    """For JSON. A column given as values is recorded by its name, or else its role."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple) and len(value) < 50 and all(type(v) is str for v in value):
        return list(value)
    if isinstance(value, str | int | float | None):
        return value
    return str(getattr(value, "name", None) or name)
