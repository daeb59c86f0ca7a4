"""Refusing work that cannot fit in memory, before it starts."""

from molsplit.runtime.errors import MolsplitError

ALWAYS_FITS = 200e6


def require_memory(n_bytes: float, work: str, alternative: str) -> None:
    if n_bytes < ALWAYS_FITS:
        return
    import psutil

    free = psutil.virtual_memory().available
    if n_bytes > free:
        raise MolsplitError(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB "
            f"is free. {alternative}"
        )
