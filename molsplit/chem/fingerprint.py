"""The fingerprints on offer, by name."""

from collections.abc import Callable
from typing import Any

from rdkit.Chem import rdFingerprintGenerator as generators
from rdkit.Chem import rdMolDescriptors

MACCS_BITS = 167


def _morgan(radius: int, features: bool = False) -> Callable[[int], Any]:
    def build(bits: int) -> Any:
        invariants = generators.GetMorganFeatureAtomInvGen() if features else None
        return generators.GetMorganGenerator(
            radius=radius, fpSize=bits, atomInvariantsGenerator=invariants
        ).GetFingerprint

    return build


# Each entry takes the number of bits and gives a function from a molecule to a bit vector.
FINGERPRINTS: dict[str, Callable[[int], Any]] = {
    "ecfp4": _morgan(2),
    "ecfp6": _morgan(3),
    "fcfp4": _morgan(2, features=True),
    "fcfp6": _morgan(3, features=True),
    "maccs": lambda bits: rdMolDescriptors.GetMACCSKeysFingerprint,
    "rdkit": lambda bits: generators.GetRDKitFPGenerator(fpSize=bits).GetFingerprint,
    "atom-pair": lambda bits: generators.GetAtomPairGenerator(fpSize=bits).GetFingerprint,
    "torsion": lambda bits: generators.GetTopologicalTorsionGenerator(fpSize=bits).GetFingerprint,
}
ALIASES = {
    "ecfp": "ecfp4", "morgan": "ecfp4", "fcfp": "fcfp4", "atompair": "atom-pair",
    "atom-pairs": "atom-pair", "topological-torsion": "torsion",
}  # fmt: skip


def bit_count(name: str, bits: int) -> int:
    return MACCS_BITS if name == "maccs" else bits
