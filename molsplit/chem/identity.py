"""Which structures are one compound.

A compound is the first block of the parent's InChIKey. That costs more than parsing and
fingerprinting together, so it is computed only where a cheap hash of the skeleton collides.
"""

import re
import zlib
from functools import cache

import numpy as np
from rdkit import Chem

from molsplit.chem.parent import parent_of
from molsplit.chem.parse import parse, plain_smiles, quiet_rdkit
from molsplit.runtime.hashing import mix

_ATOM = re.compile(r"\[[^\]]*\]|Cl|Br|[A-Za-z*]")
_ELEMENT = re.compile(r"[A-Z][a-z]?|se|as|te|si|[a-z*]")
_NON_METALS = (
    "B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "Ge", "As", "Se", "Br", "Te", "I", "*",
)  # fmt: skip
HYDROGEN, FIRST_METAL = 0, 100


@cache
def _label(token: str) -> int:
    found = _ELEMENT.search(token)
    symbol = found[0].capitalize() if found else "*"
    if symbol == "H":
        return HYDROGEN
    if symbol in _NON_METALS:
        return 1 + _NON_METALS.index(symbol)
    return FIRST_METAL + zlib.crc32(symbol.encode())


class Skeletons:
    """Hashes of heavy atoms and their connections, blind to bond orders, charges and hydrogens."""

    def __init__(self) -> None:
        self._labels: list[int] = []
        self._sizes: list[int] = []
        self._bonds: list[np.ndarray] = []

    def add(self, smiles: str, mol: Chem.Mol) -> None:
        labels = list(map(_label, _ATOM.findall(smiles)))
        self._labels += labels
        self._sizes.append(len(labels))
        self._bonds.append(Chem.GetAdjacencyMatrix(mol).ravel().nonzero()[0])

    def hashes(self) -> np.ndarray:
        if not self._sizes:
            return np.empty(0, np.uint64)
        labels, sizes = np.array(self._labels, np.uint64), np.array(self._sizes)
        starts = np.cumsum(sizes) - sizes
        owner = np.repeat(np.arange(len(sizes)), [len(bonds) for bonds in self._bonds])
        first, second = np.divmod(np.concatenate(self._bonds), sizes[owner]) + starts[owner]
        heavy = labels != HYDROGEN
        # InChI cuts bonds to metals, so a complex is hashed by its elements alone.
        has_metal = np.maximum.reduceat(labels, starts) >= FIRST_METAL
        kept = heavy[first] & heavy[second] & ~has_metal[owner]
        first, second = first[kept], second[kept]
        colours = mix(labels)
        for _ in range(4):
            around = colours * np.uint64(3)
            np.add.at(around, first, colours[second])
            colours = mix(around)
        return np.add.reduceat(colours * heavy, starts)


def compound_keys(texts: list[str]) -> list[str]:
    keys = []
    with quiet_rdkit:
        for text in texts:
            smiles = plain_smiles(text)
            _, parent = parent_of(smiles, parse(smiles))
            key = Chem.MolToInchiKey(parent)[:14]
            keys.append(key or Chem.MolToSmiles(parent, isomericSmiles=False))
    return keys
