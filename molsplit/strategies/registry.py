"""Every strategy by name."""

from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any

from molsplit.inputs.dataset import DATA_OPTIONS
from molsplit.runtime.errors import MolsplitError, check_choice, listed
from molsplit.strategies.base import Strategy
from molsplit.strategies.butina import Butina
from molsplit.strategies.gap import Gap
from molsplit.strategies.group import Group
from molsplit.strategies.kennard_stone import KennardStone
from molsplit.strategies.kmeans import KMeans
from molsplit.strategies.maxmin import MaxMin
from molsplit.strategies.min_leak import MinLeak
from molsplit.strategies.property import Property
from molsplit.strategies.random import Random
from molsplit.strategies.scaffold import Scaffold
from molsplit.strategies.spectral import Spectral
from molsplit.strategies.spxy import SPXY
from molsplit.strategies.time import Time
from molsplit.strategies.umap import UMAP

STRATEGIES: dict[str, type[Strategy]] = {
    kind.name: kind
    for kind in (
        Spectral, Random, KennardStone, Scaffold, Butina, MaxMin, SPXY, KMeans, UMAP, Time,
        Property, Group, MinLeak, Gap,
    )
}  # fmt: skip


def kind_of(strategy: Any) -> type[Strategy]:
    if isinstance(strategy, Strategy):
        return type(strategy)
    name = str(getattr(strategy, "name", strategy)).lower().replace("_", "-")
    check_choice("strategy", name, STRATEGIES)
    return STRATEGIES[name]


def _settings_of(kind: type[Strategy]) -> set[str]:
    return {setting.name for setting in fields(kind)}


def check_settings(strategies: list[Any], settings: dict[str, Any]) -> None:
    """Refuse a setting that none of the strategies has, rather than ignore it."""
    kinds = [kind_of(strategy) for strategy in strategies]
    for name in settings:
        if any(name in _settings_of(kind) for kind in kinds):
            continue
        owners = [kind.name for kind in STRATEGIES.values() if name in _settings_of(kind)]
        if owners:
            raise MolsplitError(
                f"{name} is a setting of {listed(owners)}, not of "
                f"{listed(kind.name for kind in kinds)}. Drop it, or change the strategy."
            )
        known = {*DATA_OPTIONS, "seed", "test_size"}.union(*map(_settings_of, STRATEGIES.values()))
        close = get_close_matches("seed" if name == "random_state" else name, sorted(known))
        hint = f" Did you mean {listed(close)}?" if close else ""
        raise MolsplitError(f"There is no option {name!r}.{hint}")


def resolve(strategy: Any, settings: dict[str, Any]) -> Strategy:
    """A strategy object from a name or an object, with those of the settings that are its own."""
    kind = kind_of(strategy)
    own = {k: v for k, v in settings.items() if k in _settings_of(kind) and v is not None}
    return replace(strategy, **own) if isinstance(strategy, Strategy) else kind(**own)
