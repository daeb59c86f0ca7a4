"""Train/test splits of molecule data sets, with measures of their leakage and stability."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from molsplit.estimators.clusterer import SpectralClusterer as SpectralClusterer
    from molsplit.estimators.kfold import MoleculeKFold as MoleculeKFold
    from molsplit.estimators.pieces import train_test_split as train_test_split
    from molsplit.inputs.benchmarks import load_benchmark as load_benchmark
    from molsplit.inputs.dataset import Dataset as Dataset
    from molsplit.measures.agreement import pairwise_agreement as pairwise_agreement
    from molsplit.runtime.errors import MolsplitError as MolsplitError
    from molsplit.runtime.errors import MolsplitWarning as MolsplitWarning
    from molsplit.strategies.butina import Butina as Butina
    from molsplit.strategies.gap import Gap as Gap
    from molsplit.strategies.group import Group as Group
    from molsplit.strategies.kennard_stone import KennardStone as KennardStone
    from molsplit.strategies.kmeans import KMeans as KMeans
    from molsplit.strategies.maxmin import MaxMin as MaxMin
    from molsplit.strategies.min_leak import MinLeak as MinLeak
    from molsplit.strategies.property import Property as Property
    from molsplit.strategies.random import Random as Random
    from molsplit.strategies.scaffold import Scaffold as Scaffold
    from molsplit.strategies.spectral import Spectral as Spectral
    from molsplit.strategies.spxy import SPXY as SPXY
    from molsplit.strategies.time import Time as Time
    from molsplit.strategies.umap import UMAP as UMAP
    from molsplit.workflows.assessing import stability as stability
    from molsplit.workflows.assigning import Assignment as Assignment
    from molsplit.workflows.assigning import SavedSplit as SavedSplit
    from molsplit.workflows.assigning import load_split as load_split
    from molsplit.workflows.auditing import Audit as Audit
    from molsplit.workflows.auditing import audit as audit
    from molsplit.workflows.comparing import compare as compare
    from molsplit.workflows.comparison import Comparison as Comparison
    from molsplit.workflows.features import fingerprints as fingerprints
    from molsplit.workflows.features import pairwise_distances as pairwise_distances
    from molsplit.workflows.split_result import Split as Split
    from molsplit.workflows.splitting import split as split
    from molsplit.workflows.stability_result import Stability as Stability

# Imports are most of a small job, so each name is loaded when it is first used.
_HOMES = {
    "SpectralClusterer": "estimators.clusterer",
    "MoleculeKFold": "estimators.kfold",
    "train_test_split": "estimators.pieces",
    "load_benchmark": "inputs.benchmarks",
    "Dataset": "inputs.dataset",
    "pairwise_agreement": "measures.agreement",
    "MolsplitError": "runtime.errors",
    "MolsplitWarning": "runtime.errors",
    "Butina": "strategies.butina",
    "Gap": "strategies.gap",
    "Group": "strategies.group",
    "KennardStone": "strategies.kennard_stone",
    "KMeans": "strategies.kmeans",
    "MaxMin": "strategies.maxmin",
    "MinLeak": "strategies.min_leak",
    "Property": "strategies.property",
    "Random": "strategies.random",
    "Scaffold": "strategies.scaffold",
    "Spectral": "strategies.spectral",
    "SPXY": "strategies.spxy",
    "Time": "strategies.time",
    "UMAP": "strategies.umap",
    "stability": "workflows.assessing",
    "Assignment": "workflows.assigning",
    "SavedSplit": "workflows.assigning",
    "load_split": "workflows.assigning",
    "Audit": "workflows.auditing",
    "audit": "workflows.auditing",
    "compare": "workflows.comparing",
    "Comparison": "workflows.comparison",
    "fingerprints": "workflows.features",
    "pairwise_distances": "workflows.features",
    "Split": "workflows.split_result",
    "split": "workflows.splitting",
    "Stability": "workflows.stability_result",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("molsplit")
    if name not in _HOMES:
        raise AttributeError(f"module 'molsplit' has no attribute {name!r}")
    return getattr(import_module(f"molsplit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
