"""Structures with 2D coordinates: drawings and molblocks."""

from rdkit import Chem

from molsplit.chem.parse import mol_or_none, plain_smiles, quiet_rdkit


def _with_stereo(text: str) -> Chem.Mol:
    return Chem.MolFromSmiles(plain_smiles(text)) if mol_or_none(text) else Chem.Mol()


def draw_svg(text: str, width: int = 240, height: int = 170) -> str:
    from rdkit.Chem.Draw import rdMolDraw2D

    canvas = rdMolDraw2D.MolDraw2DSVG(width, height)
    with quiet_rdkit:
        rdMolDraw2D.PrepareAndDrawMolecule(canvas, _with_stereo(text))
    canvas.FinishDrawing()
    return canvas.GetDrawingText()


def molblocks(texts: list[str]) -> list[str]:
    """An unusable structure becomes a molblock with no atoms, so that its record survives."""
    with quiet_rdkit:
        return [Chem.MolToMolBlock(_with_stereo(text)) for text in texts]
