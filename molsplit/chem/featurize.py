"""Many structures to fingerprints and compounds, in worker processes where that pays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from rdkit import Chem, DataStructs

from molsplit.chem.describe import DESCRIBERS
from molsplit.chem.fingerprint import FINGERPRINTS, bit_count
from molsplit.chem.identity import Skeletons, compound_keys
from molsplit.chem.parent import parent_of
from molsplit.chem.parse import Unusable, parse, plain_smiles, quiet_rdkit
from molsplit.runtime.hashing import hash_each
from molsplit.runtime.parallel import map_jobs

T = TypeVar("T")

CHUNK = 500
# Starting workers costs about as much as fingerprinting this much SMILES text.
CHARACTERS_WORTH_WORKERS = 350_000


@dataclass
class Features:
    """One entry for each usable text; `reasons` holds the others, by position."""

    packed: np.ndarray
    skeletons: np.ndarray
    described: dict[str, list[Any]]
    reasons: dict[int, str]


def map_chunks(
    function: Callable[[list[str]], T], texts: list[str], description: str, effort: float = 1
) -> Iterator[T]:
    parts = [texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK)]
    heavy = effort * sum(map(len, texts)) > CHARACTERS_WORTH_WORKERS
    return map_jobs(function, parts, description, prefer="processes" if heavy else None)


def featurize(
    texts: list[str], fingerprint: str, bits: int, standardize: bool, describe: Sequence[str] = ()
) -> Features:
    n_bytes = -(-bit_count(fingerprint, bits) // 8)
    packed, skeletons = np.empty((len(texts), n_bytes), np.uint8), np.empty(len(texts), np.uint64)
    described: dict[str, list[Any]] = {name: [] for name in describe}
    reasons: dict[int, str] = {}
    work = partial(_featurize_chunk, fingerprint, bits, standardize, tuple(describe))
    effort = (1 if fingerprint.startswith("ecfp") else 4) + len(describe)
    filled = 0
    for number, part in enumerate(map_chunks(work, texts, "Fingerprinting", effort)):
        rows = slice(filled, filled + len(part.skeletons))
        packed[rows], skeletons[rows] = part.packed.reshape(-1, n_bytes), part.skeletons
        filled = rows.stop
        reasons |= {number * CHUNK + i: reason for i, reason in part.reasons.items()}
        for name in describe:
            described[name] += part.described[name]
    return Features(packed[:filled], skeletons[:filled], described, reasons)


def _read(text: str, standardize: bool) -> tuple[Chem.Mol, tuple[str, Chem.Mol]]:
    """The molecule to describe, and its parent."""
    smiles = plain_smiles(text)
    mol = parse(smiles)
    parent = parent_of(smiles, mol)
    if standardize:
        return parent[1], parent
    return (Chem.MolFromSmiles(smiles) if "H]" in smiles else mol), parent


def _featurize_chunk(
    fingerprint: str, bits: int, standardize: bool, describe: tuple[str, ...], texts: list[str]
) -> Features:
    to_bits = FINGERPRINTS[fingerprint](bits)
    packed, skeletons, reasons = [], Skeletons(), {}
    described: dict[str, list[Any]] = {name: [] for name in describe}
    with quiet_rdkit:
        for position, text in enumerate(texts):
            try:
                mol, parent = _read(text, standardize)
                packed.append(DataStructs.BitVectToBinaryText(to_bits(mol)))
            except (Unusable, ValueError, RuntimeError) as error:
                reasons[position] = " ".join(str(error).split())[:150]
                continue
            skeletons.add(*parent)
            for name in describe:
                described[name].append(DESCRIBERS[name](mol))
    all_bytes = np.frombuffer(b"".join(packed), np.uint8)
    return Features(all_bytes, skeletons.hashes(), described, reasons)


def _describe_chunk(name: str, standardize: bool, texts: list[str]) -> list[Any]:
    with quiet_rdkit:
        return [DESCRIBERS[name](_read(text, standardize)[0]) for text in texts]


def describe_all(texts: list[str], name: str, standardize: bool) -> list[Any]:
    parts = map_chunks(partial(_describe_chunk, name, standardize), texts, "Describing", 2)
    return [value for part in parts for value in part]


def identify(texts: list[str], skeletons: np.ndarray) -> np.ndarray:
    """A 64-bit key for each text, equal for the texts of one compound."""
    _, skeleton_of, counts = np.unique(skeletons, return_inverse=True, return_counts=True)
    colliding = np.flatnonzero(counts[skeleton_of] > 1)
    parts = map_chunks(compound_keys, [texts[i] for i in colliding], "Matching compounds", 2)
    full = hash_each(key for part in parts for key in part)
    # A skeleton with one compound keeps its hash, so that adding a salt form changes no key.
    some_key = np.zeros(len(counts), np.uint64)
    some_key[skeleton_of[colliding]] = full
    disputed = skeleton_of[colliding][some_key[skeleton_of[colliding]] != full]
    shared = np.isin(skeleton_of[colliding], disputed)
    keys = skeletons.copy()
    keys[colliding[shared]] = full[shared]
    return keys
